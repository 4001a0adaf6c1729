package transfer_test

import (
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/peers"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

// eachNetCDF runs a test on a store that netCDF wrote, in each form of its records.
func eachNetCDF(t *testing.T, test func(t *testing.T, dir string)) {
	for _, form := range []string{"present", "former"} {
		t.Run(form, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "in.zarr")
			peers.Run(t, peers.Zarr(t), "testdata/nczarr.py", form, dir)
			test(t, dir)
		})
	}
}

// netCDFShows fails unless netCDF opens a store, and finds the dimensions and variables that
// want lists. It returns all that it finds. A plus marks an unlimited dimension.
func netCDFShows(t *testing.T, dir, want string) string {
	t.Helper()
	got := " " + string(peers.Run(t, peers.Zarr(t), "testdata/nczarr.py", "show", dir))
	for item := range strings.FieldsSeq(want) {
		if !strings.Contains(got, " "+item+" ") {
			t.Errorf("netCDF finds no %s in%s", item, got)
		}
	}
	return got
}

func TestNetCDFOpensCopies(t *testing.T) {
	eachNetCDF(t, func(t *testing.T, dir string) {
		all := netCDFShows(t, dir, `s()=7 name(x)=["ab","",""] letter(x)=["p","q","r"]`)
		for _, tt := range []struct {
			path string
			opts transfer.Options
			want string
		}{
			{"", transfer.Options{}, all},
			{"", transfer.Options{Chunks: lengths(2)}, all},
			{"", transfer.Options{Chunks: lengths(2, 2)}, all},
			{"", transfer.Options{Chunks: lengths(5), Compressors: []codec.Config{{Name: "zlib"}}}, all},
			{"", transfer.Options{Select: "x=1:3,t=1:"}, `/t=1+ /x=2 f(t,x)=[[5.0,6.0]] h(t,y)=[[3,4]] name(x)=["",""] s()=7`},
			{"", transfer.Options{Select: "t=1,y=0"}, "f(x)=[4.0,5.0,6.0] t()=20.0 h()=3 k()=8"},
			{"", transfer.Options{Select: "t=1,y=0", Compressors: []codec.Config{codec.Blosc("lz4", 5, codec.ByteShuffle)}}, "s()=7 t()=20.0 k()=8"},
			{"g", transfer.Options{}, "/y=2 /t=2 h(t,y)=[[1,2],[3,4]] k(y)=[8,9]"},
			{"g", transfer.Options{Select: "y=1:"}, "/y=1 h(t,y)=[[2],[4]] k(y)=[9]"},
			{"g/deep", transfer.Options{}, "/y=2 k(y)=[8,9]"},
		} {
			out := filepath.Join(t.TempDir(), "out.zarr")
			check(t, transfer.Copy(t.Context(), node(t, onDisk(dir, tt.path), ""), onDisk(out), "", tt.opts))
			netCDFShows(t, out, tt.want)
			tt.opts.Resume = true
			check(t, transfer.Copy(t.Context(), node(t, onDisk(dir), tt.path), onDisk(out), "", tt.opts))
		}
	})
}

func TestNetCDFOpensItsStoreAfterAMemberIsReplaced(t *testing.T) {
	eachNetCDF(t, func(t *testing.T, dir string) {
		replace := func(path string, from store.Store, opts transfer.Options) {
			opts.Overwrite = true
			check(t, transfer.Copy(t.Context(), node(t, from, ""), onDisk(dir), path, opts))
		}
		replace("g", copied(t, onDisk(dir, "g"), transfer.Options{}), transfer.Options{Select: "y=1:"})
		replace("f", copied(t, onDisk(dir, "f"), transfer.Options{}), transfer.Options{Select: "t=1"})
		ours := memstore.New()
		counting(t, ours, "", zarr.ArraySpec{Shape: []int64{2}, Format: 2, DimensionNames: []string{"t"}})
		replace("t", ours, transfer.Options{})
		netCDFShows(t, dir, "/t=2+ /g/y=1 f(x)=[4.0,5.0,6.0] t(t)=[1,2] h(t,y)=[[2],[4]] k(y)=[9]")
	})
}

func TestNetCDFOpensItsStoreAfterEachAppend(t *testing.T) {
	eachNetCDF(t, func(t *testing.T, dir string) {
		ctx, s := t.Context(), onDisk(dir)
		array := func(path string) *zarr.Array { return must(zarr.OpenArray(ctx, s, path)) }
		check(t, must(zarr.OpenGroup(ctx, s, "")).Consolidate(ctx))
		must(zarr.Append(ctx, array("f"), 0, []float32{7, 8, 9}))
		netCDFShows(t, dir, "/t=2+ f(t__len3,x)=[[1.0,2.0,3.0],[4.0,5.0,6.0],[7.0,8.0,9.0]] t(t)=[10.0,20.0]")
		must(zarr.Append(ctx, array("t"), 0, []float64{30}))
		netCDFShows(t, dir, "t(t__len3)=[10.0,20.0,30.0] h(t,y)=[[1,2],[3,4]]")
		must(zarr.Append(ctx, array("g/h"), 0, []int16{5, 6}))
		if got := netCDFShows(t, dir, "/t=3+ t(t)=[10.0,20.0,30.0] h(t,y)=[[1,2],[3,4],[5,6]]"); strings.Contains(got, "__len") {
			t.Errorf("a stand-in is left in%s", got)
		}
		check(t, array("g/deep/k").Resize(ctx, 1))
		check(t, array("g/h").Resize(ctx, 3, 1))
		netCDFShows(t, dir, "/g/y=1 h(t,y)=[[1],[3],[5]] k(y)=[8]")

		consolidated := testkit.Contents(t, s)[".zmetadata"]
		check(t, must(zarr.OpenGroup(ctx, s, "")).Consolidate(ctx))
		if got := testkit.Contents(t, s)[".zmetadata"]; got != consolidated {
			t.Errorf("the consolidated metadata was\n%s\nand should be\n%s", consolidated, got)
		}
	})
}

func TestNetCDFOpensItsStoreAfterRacingAppends(t *testing.T) {
	eachNetCDF(t, func(t *testing.T, dir string) {
		var group errgroup.Group
		for path, row := range map[string][]int16{"f": {1, 2, 3}, "t": {0}, "g/h": {1, 2}} {
			a := must(zarr.OpenArray(t.Context(), onDisk(dir), path))
			group.Go(func() (err error) {
				for i := 0; i < 20 && err == nil; i++ {
					_, err = zarr.Append(t.Context(), a, 0, row)
				}
				return err
			})
		}
		check(t, group.Wait())
		if got := netCDFShows(t, dir, "/t=22+"); strings.Contains(got, "__len") {
			t.Errorf("a stand-in is left in%s", got)
		}
	})
}

func TestNetCDFOpensItsStoreAfterAMigration(t *testing.T) {
	eachNetCDF(t, func(t *testing.T, dir string) {
		ctx, s := t.Context(), onDisk(dir)
		check(t, migrate(t, s, "", transfer.MigrateOptions{}))
		must(zarr.Append(ctx, must(zarr.OpenArray(ctx, s, "g/deep/k")), 0, []int16{10}))
		netCDFShows(t, dir, "k(y__len3)=[8,9,10]")
		check(t, must(zarr.OpenArray(ctx, s, "g/h")).Resize(ctx, 2, 3))
		netCDFShows(t, dir, "/g/y=3 k(y)=[8,9,10]")
		check(t, migrate(t, s, "", transfer.MigrateOptions{RemoveV2: true})) // which needs the versions to agree
	})
}

func TestNetCDFsRootOutsideTheStore(t *testing.T) {
	eachNetCDF(t, func(t *testing.T, dir string) {
		ctx, root := t.Context(), onDisk(dir)
		nested := onDisk(dir, "t")
		check(t, must(zarr.OpenArray(ctx, nested, "")).Resize(ctx, 1))
		netCDFShows(t, dir, "t(t__len1)=[10.0]")

		var warning error
		alone := struct{ store.Store }{nested}
		check(t, must(zarr.OpenArray(ctx, alone, "", zarr.WithWarnings(func(err error) { warning = err }))).Resize(ctx, 2))
		wantError(t, warning, "does not reach the root")
		check(t, must(zarr.OpenArray(ctx, root, "t")).Resize(ctx, 2))
		if got := netCDFShows(t, dir, "/t=2+"); strings.Contains(got, "__len") {
			t.Errorf("a stand-in is left in%s", got)
		}
	})
}

func TestNetCDFOpensItsStoreAfterADeleteAndAnEdit(t *testing.T) {
	eachNetCDF(t, func(t *testing.T, dir string) {
		ctx, s := t.Context(), onDisk(dir)
		check(t, zarr.Delete(ctx, s, "letter"))
		check(t, zarr.Delete(ctx, s, "g/deep"))
		check(t, node(t, s, "f").UpdateAttributes(ctx, map[string]any{"valid_max": "none"}))
		netCDFShows(t, dir, "s()=7 h(t,y)=[[1,2],[3,4]]")
	})
}
