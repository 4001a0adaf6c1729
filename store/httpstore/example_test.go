package httpstore_test

import (
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"testing/fstest"

	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/httpstore"
)

func Example() {
	site := httptest.NewServer(http.FileServerFS(fstest.MapFS{"era5.zarr/c/0": {Data: []byte("cells|index")}}))
	defer site.Close()

	// The token goes with every request, and into no message.
	s, err := httpstore.Open(site.URL + "/era5.zarr?token=abc")
	if err != nil {
		log.Fatal(err)
	}
	tail, err := s.Get(context.Background(), "c/0", store.GetOptions{Range: store.Range{Offset: -5}})
	if err != nil {
		log.Fatal(err)
	}
	defer tail.Body.Close()
	if _, err := io.Copy(os.Stdout, tail.Body); err != nil {
		log.Fatal(err)
	}
	// Output: index
}
