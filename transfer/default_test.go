package transfer_test

import (
	"strings"
	"testing"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/foreign/npy"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

func TestACopyThatWasBegunWithTheFormerDefaultStartsAgain(t *testing.T) {
	ctx, src, dst, want := t.Context(), memstore.New(), memstore.New(), memstore.New()
	put(t, src, "a.npy", string(must(npy.AppendHeader(nil, dtype.Int16, []int64{4})))+"abcdefgh")
	source, opts := must(transfer.OpenNPY(ctx, src, "a.npy")), transfer.Options{Chunks: lengths(1), Resume: true}
	check(t, transfer.Copy(ctx, source, want, "", opts))

	former := opts
	former.Compressors = []codec.Config{codec.Zstd(3)}
	plan := must(transfer.NewPlan(ctx, source, dst, "", former))
	check(t, plan.Begin(ctx))
	check(t, plan.Run(ctx, 0, plan.Tasks()))
	wantError(t, transfer.Copy(ctx, source, dst, "", opts), "another layout")

	put(t, dst, ".gozarr-copy", strings.Replace(contents(t, dst)[".gozarr-copy"], `"version": 3`, `"version": 2`, 1))
	other := opts
	other.Compressors = []codec.Config{codec.Gzip(1)}
	wantError(t, transfer.Copy(ctx, source, dst, "", other), "another layout")
	check(t, transfer.Copy(ctx, source, dst, "", opts))
	sameBytes(t, dst, want)
}
