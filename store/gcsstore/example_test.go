package gcsstore_test

import (
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"time"

	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/gcsstore"
)

// Without STORAGE_EMULATOR_HOST, requests go to Google Cloud Storage itself.
func Example() {
	ctx := context.Background()
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader("cells|index"))
	}))
	defer service.Close()

	os.Setenv("STORAGE_EMULATOR_HOST", service.URL)
	defer os.Unsetenv("STORAGE_EMULATOR_HOST")
	bucket, err := gcsstore.Open(ctx, "climate", gcsstore.Anonymous())
	if err != nil {
		log.Fatal(err)
	}
	s := store.Sub(bucket, "era5.zarr")

	tail, err := s.Get(ctx, "c/0", store.GetOptions{Range: store.Range{Offset: -5}})
	if err != nil {
		log.Fatal(err)
	}
	defer tail.Body.Close()
	if _, err := io.Copy(os.Stdout, tail.Body); err != nil {
		log.Fatal(err)
	}
	// Output: index
}
