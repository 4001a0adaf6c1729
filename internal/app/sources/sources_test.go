package sources_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/app/sources"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/testserver"
	"github.com/zarr/zarr/location"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

func TestAPatternInABucketIsJoined(t *testing.T) {
	ctx, server := t.Context(), testserver.S3(t)
	for _, setting := range server.Env {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
	bucket, err := location.Open(ctx, server.URL)
	testkit.Must(t, err)
	defer bucket.Close()
	for _, n := range []int32{10, 9, 100, 11} {
		a, err := zarr.CreateArray(ctx, bucket.Store, fmt.Sprintf("run%d/z.zarr", n), zarr.ArraySpec{Shape: []int64{1}, DataType: dtype.Int32})
		testkit.Must(t, err)
		testkit.Must(t, zarr.Write(ctx, a, []int32{n}))
	}
	set, err := sources.Find(ctx, []string{server.URL + "/run1?/z.zarr", server.URL + "/run[0-9]/*.zarr"}, sources.Options{})
	testkit.Must(t, err)
	defer set.Close()
	dst := memstore.New()
	testkit.Must(t, transfer.Join(ctx, set.Sources, dst, "", transfer.Options{Concat: "0"}))
	a, err := zarr.OpenArray(ctx, dst, "")
	testkit.Must(t, err)
	if got, err := zarr.Read[int32](ctx, a); err != nil || !slices.Equal(got, []int32{9, 10, 11}) {
		t.Errorf("got %v, %v", got, err)
	}
}
