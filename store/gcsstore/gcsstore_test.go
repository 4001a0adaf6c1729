package gcsstore

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"cloud.google.com/go/storage"

	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/cloudtest"
	"github.com/zarr/zarr/internal/testkit/testserver"
	"github.com/zarr/zarr/store"
)

func quick(o *options) { cloudtest.Quick(&o.config) }

func TestFakeGCS(t *testing.T) {
	server := testserver.GCS(t)
	cloudtest.Service{
		Server: server,
		Env:    testserver.GCSEnv,
		Open:   func(ctx context.Context, bucket string) (store.Store, error) { return Open(ctx, bucket, quick) },
		Commits: func(r *http.Request) bool {
			sent := r.Header.Get("Content-Range")
			return r.URL.Query().Get("uploadType") == "multipart" || sent != "" && !strings.HasSuffix(sent, "/*")
		},
	}.Run(t)

	t.Run("Anonymous", func(t *testing.T) {
		server.Setenv(t)
		s, err := Open(t.Context(), server.Bucket, Anonymous())
		must(t, err)
		cloudtest.Public(t, s, s) // the emulator lets anyone write
	})
	t.Run("StoredAsGzip", func(t *testing.T) {
		server.Setenv(t)
		client, err := storage.NewClient(t.Context(), storage.WithJSONReads())
		must(t, err)
		defer client.Close()
		data := bytes.Repeat([]byte("0123456789"), 100)
		w := client.Bucket(server.Bucket).Object("gzip").NewWriter(t.Context())
		w.ContentEncoding = "gzip"
		z := gzip.NewWriter(w)
		_, err = z.Write(data)
		must(t, err)
		must(t, z.Close())
		must(t, w.Close())

		s, err := Open(t.Context(), server.Bucket, Client(client))
		must(t, err)
		for _, r := range []store.Range{{}, {Offset: 2, Length: 3}, {Offset: 900, Length: 3}, {Offset: -4}} {
			obj, err := s.Get(t.Context(), "gzip", store.GetOptions{Range: r})
			must(t, err)
			got, err := io.ReadAll(obj.Body)
			must(t, obj.Body.Close())
			if offset, length := r.Clip(1000); err != nil || obj.Size != 1000 || !bytes.Equal(got, data[offset:offset+length]) {
				t.Errorf("bytes %v give %.20q of %d, and %v", r, got, obj.Size, err)
			}
		}
	})
}

// The emulator ignores the condition of a delete, so a mock answers as the service does.
func TestConditionalDelete(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if wanted := r.URL.Query().Get("ifGenerationMatch"); wanted != "" && wanted != "7" {
			w.WriteHeader(http.StatusPreconditionFailed)
		}
	}))
	defer server.Close()
	t.Setenv("STORAGE_EMULATOR_HOST", server.URL)
	client, err := storage.NewClient(t.Context())
	must(t, err)
	defer client.Close()

	t.Setenv("STORAGE_EMULATOR_HOST", "") // the client keeps its endpoint
	s, err := Open(t.Context(), "bucket", Client(client))
	must(t, err)
	for version, want := range map[store.Version]error{"7": nil, "6": store.ErrChanged, "other": store.ErrChanged} {
		if err := s.Delete(t.Context(), "k", store.Condition{Version: version}); !errors.Is(err, want) {
			t.Errorf("Delete at version %s gives %v, want %v", version, err, want)
		}
	}
}

var must = testkit.Must
