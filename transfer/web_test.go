package transfer_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/hookstore"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/httpstore"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

// published returns s through a web server that counts whole seconds from its start, and dates
// an object's bytes by when it first sends them.
func published(t *testing.T, s store.Store, missing http.HandlerFunc) store.Store {
	start := time.Now()
	var dates sync.Map
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text, found := testkit.Contents(t, s)[r.URL.Path[1:]]
		if !found {
			missing(w, r)
			return
		}
		now := time.Unix(1e9, 0).Add(time.Since(start))
		modified, _ := dates.LoadOrStore(text, now)
		w.Header().Set("Date", now.UTC().Format(http.TimeFormat))
		http.ServeContent(w, r, "", modified.(time.Time), strings.NewReader(text))
	}))
	t.Cleanup(server.Close)
	return must(httpstore.Open(server.URL))
}

func TestAChangeWithinAServersSecondIsNotPublished(t *testing.T) {
	eachWayToCopy(t, func(t *testing.T, opts transfer.Options) {
		t.Parallel()
		ctx, src := t.Context(), memstore.New()
		a, web := plain(t, src), published(t, src, http.NotFound)
		dst := hookstore.Once(memstore.New(), "put c/1", func() { check(t, zarr.Write(ctx, a, negated)) })
		wantError(t, transfer.Copy(ctx, node(t, web, ""), dst, "", opts), "has changed")
	})
}

func TestWhatHasJustBeenPublishedCanBeRounded(t *testing.T) {
	t.Parallel()
	ctx, src := t.Context(), memstore.New()
	check(t, zarr.Write(ctx, must(zarr.CreateArray(ctx, src, "", zarr.ArraySpec{Shape: []int64{2}, DataType: dtype.Float32})), []float32{0.1, 0.7}))
	opts := transfer.Options{Codecs: []byte(`[{"name": "numcodecs.bitround", "configuration": {"keepbits": 2}}, {"name": "bytes", "configuration": {"endian": "little"}}]`)}
	sameBytes(t, copied(t, published(t, src, http.NotFound), opts), copied(t, src, opts))
}

func TestV3IsCopiedWhateverAServerSaysOfV2sNames(t *testing.T) {
	for _, status := range []int{http.StatusOK, http.StatusBadRequest, http.StatusForbidden, http.StatusNotAcceptable} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			t.Parallel()
			want, src := dataset(t, 3), dataset(t, 3)
			check(t, src.Delete(t.Context(), "x/zarr.json", store.Condition{})) // which leaves its consolidated copy
			web := published(t, src, func(w http.ResponseWriter, r *http.Request) {
				if !strings.Contains(r.URL.Path, "/.") {
					http.NotFound(w, r)
					return
				}
				w.WriteHeader(status)
				_, _ = io.WriteString(w, "<!doctype html>")
			})
			sameBytes(t, copied(t, web, transfer.Options{}), want)
		})
	}
}

func TestADeniedDocumentIsNotTakenToBeGone(t *testing.T) {
	ctx, src := t.Context(), small(t, 3, 3)
	a := must(zarr.OpenArray(ctx, published(t, src, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/zarr.json" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		http.NotFound(w, r)
	}), ""))
	check(t, zarr.Delete(ctx, src, ""))
	_, err := a.ReadValues(ctx)
	wantError(t, err, "403")
}
