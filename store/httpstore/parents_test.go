package httpstore_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/httpstore"
)

func TestParentsLeadUpToTheServersRoot(t *testing.T) {
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, "%q", r.URL.RequestURI()+" "+r.Header.Get("X-Key"))
	}))
	defer echo.Close()
	s, err := httpstore.Open(echo.URL+"/a%20b/c%3Fd/?token=1", httpstore.Header("X-Key", "2"))
	testkit.Must(t, err)
	var got []string
	for parents := s.Parents(); parents != nil; parents = parents[0].Store.(store.Nested).Parents() {
		text, err := testkit.Read(t, parents[0].Store, "k")
		testkit.Must(t, err)
		got = append(got, parents[0].Name, text)
	}
	if want := []string{"c?d", `"/a%20b/k?token=1 2"`, "a b", `"/k?token=1 2"`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
