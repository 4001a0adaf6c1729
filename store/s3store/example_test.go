package s3store_test

import (
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/s3store"
)

// Without the Client option, Open takes the endpoint, region and credentials from the environment.
func Example() {
	ctx := context.Background()
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader("cells|index"))
	}))
	defer service.Close()

	client := s3.New(s3.Options{BaseEndpoint: &service.URL, UsePathStyle: true, Region: "us-east-1"})
	bucket, err := s3store.Open(ctx, "climate", s3store.Client(client))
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
