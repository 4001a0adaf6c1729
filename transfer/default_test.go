package transfer_test

import (
	"strings"
	"testing"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/foreign/npy"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

func TestACopyThatWasBegunWithTheFormerDefaultGoesOnWithThat(t *testing.T) {
	ctx, src, dst, want := t.Context(), memstore.New(), memstore.New(), memstore.New()
	put(t, src, "a.npy", string(must(npy.AppendHeader(nil, dtype.Int16, []int64{4})))+"abcdefgh")
	source, opts := must(transfer.OpenNPY(ctx, src, "a.npy")), transfer.Options{Chunks: lengths(1), Resume: true}
	former := opts
	former.Compressors = []codec.Config{codec.Zstd(3)}
	check(t, transfer.Copy(ctx, source, want, "", former))
	plan := must(transfer.NewPlan(ctx, source, dst, "", former))
	check(t, plan.Begin(ctx))
	check(t, plan.Run(ctx, 0, plan.Tasks()))
	wantError(t, transfer.Copy(ctx, source, dst, "", opts), "another layout")

	put(t, dst, ".gozarr-copy", strings.Replace(testkit.Contents(t, dst)[".gozarr-copy"], `"version": 3`, `"version": 2`, 1))
	wantError(t, transfer.Copy(ctx, source, dst, "", opts), "zstd:3")
	check(t, transfer.Copy(ctx, source, dst, "", former))
	sameBytes(t, dst, want)
}
