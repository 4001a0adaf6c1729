package azurestore_test

import (
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob"

	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/azurestore"
)

// Without the Client option, Open takes the account and its credentials from the environment.
func Example() {
	ctx := context.Background()
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader("cells|index"))
	}))
	defer service.Close()

	client, err := azblob.NewClientWithNoCredential(service.URL+"/account", nil)
	if err != nil {
		log.Fatal(err)
	}
	container, err := azurestore.Open(ctx, "climate", azurestore.Client(client))
	if err != nil {
		log.Fatal(err)
	}
	s := store.Sub(container, "era5.zarr")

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
