package transfer_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/hookstore"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/httpstore"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

// published returns s through a web server whose clock stands still, at the time of each object.
func published(t *testing.T, s store.Store, missing http.HandlerFunc) store.Store {
	now := time.Now()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text, found := contents(t, s)[r.URL.Path[1:]]
		if !found {
			missing(w, r)
			return
		}
		w.Header().Set("Date", now.UTC().Format(http.TimeFormat))
		http.ServeContent(w, r, "", now, strings.NewReader(text))
	}))
	t.Cleanup(server.Close)
	return must(httpstore.Open(server.URL))
}

func TestAChangeWithinAServersSecondIsNotPublished(t *testing.T) {
	eachWayToCopy(t, func(t *testing.T, opts transfer.Options) {
		ctx, src := t.Context(), memstore.New()
		a, web := plain(t, src), published(t, src, http.NotFound)
		sameBytes(t, copied(t, web, opts), copied(t, src, opts))
		dst := hookstore.Once(memstore.New(), "put c/1", func() { check(t, zarr.Write(ctx, a, negated)) })
		wantError(t, transfer.Copy(ctx, must(zarr.OpenNode(ctx, web, "", zarr.WithConcurrency(1))), dst, "", opts), "has changed")
	})
}

func TestV3IsCopiedWhateverAServerSaysOfV2sNames(t *testing.T) {
	src := dataset(t, 3)
	for _, status := range []int{http.StatusOK, http.StatusBadRequest, http.StatusForbidden, http.StatusNotAcceptable} {
		web := published(t, src, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			_, _ = io.WriteString(w, "<!doctype html>")
		})
		sameBytes(t, copied(t, web, transfer.Options{}), src)
	}
}
