package gcsstore

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"testing"

	"github.com/zarr/zarr/internal/stores/remote"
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
		Open: func(ctx context.Context, bucket string, tune func(*remote.Config)) (store.Store, error) {
			return Open(ctx, bucket, func(o *options) { tune(&o.config) })
		},
		Commits: func(r *http.Request) bool {
			var first, last, size int
			_, _ = fmt.Sscanf(r.Header.Get("Content-Range"), "bytes %d-%d/%d", &first, &last, &size)
			return r.URL.Query().Get("uploadType") == "multipart" || last+1 == size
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
		data := bytes.Repeat([]byte("0123456789"), 100)
		var packed bytes.Buffer
		z := gzip.NewWriter(&packed)
		_, err := z.Write(data)
		must(t, errors.Join(err, z.Close()))
		resp, err := http.Post(server.Endpoint+"/upload/storage/v1/b/bucket/o?uploadType=media&name=gzip&contentEncoding=gzip", "text/plain", &packed)
		must(t, err)
		resp.Body.Close()

		s, err := Open(t.Context(), server.Bucket, Client(http.DefaultClient))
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

var must = testkit.Must
