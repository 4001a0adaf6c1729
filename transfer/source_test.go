package transfer_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/hookstore"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

// plain returns an array whose chunks keep their size whatever is written.
func plain(t *testing.T, s store.Store) *zarr.Array {
	return counting(t, s, "", zarr.ArraySpec{Shape: []int64{6}, ChunkShape: []int64{1}, Compressors: []codec.Config{}})
}

var negated = []int32{-1, -2, -3, -4, -5, -6}

// begun returns a destination in which half of a copy is done.
func begun(t *testing.T, src store.Store, opts transfer.Options) store.Store {
	dst := memstore.New()
	plan := must(transfer.NewPlan(t.Context(), node(t, src, ""), dst, "", opts))
	check(t, plan.Begin(t.Context()))
	check(t, plan.Run(t.Context(), 0, plan.Tasks()/2))
	return dst
}

func eachWayToCopy(t *testing.T, test func(*testing.T, transfer.Options)) {
	for name, opts := range map[string]transfer.Options{"objects": {}, "chunks": {Shards: lengths(2)}, "values": {Chunks: lengths(2)}} {
		opts.Resume = true
		t.Run(name, func(t *testing.T) { test(t, opts) })
	}
}

func TestResumingMixesNoTwoStatesOfTheSource(t *testing.T) {
	eachWayToCopy(t, func(t *testing.T, opts transfer.Options) {
		ctx, src := t.Context(), files(t, t.TempDir())
		a := plain(t, src)
		listed, web, released := begun(t, src, opts), begun(t, unlisted{src}, opts), begun(t, src, opts)
		journal := regexp.MustCompile(`,\s*"source_versions": "\w+"`).ReplaceAllString(testkit.Contents(t, released)[".gozarr-copy"], "")
		put(t, released, ".gozarr-copy", strings.Replace(journal, `"version": 3`, `"version": 1`, 1))
		check(t, zarr.Write(ctx, a, negated))

		wantError(t, transfer.Copy(ctx, node(t, src, ""), listed, "", opts), "its source had other metadata or chunks")
		// Without versions, what was stored is compared, and copied again.
		for dst, from := range map[store.Store]store.Store{web: unlisted{src}, released: src} {
			check(t, transfer.Copy(ctx, node(t, from, ""), dst, "", opts))
			sameBytes(t, dst, copied(t, src, opts))
		}
	})
}

func TestASourceThatChangesIsNotPublished(t *testing.T) {
	eachWayToCopy(t, func(t *testing.T, opts transfer.Options) {
		ctx := t.Context()
		for name, change := range map[string]func(*zarr.Array) error{
			"rewritten":  func(a *zarr.Array) error { return zarr.Write(ctx, a, negated) },
			"cleared":    func(a *zarr.Array) error { return zarr.Write(ctx, a, make([]int32, 6)) },
			"shrunk":     func(a *zarr.Array) error { return a.Resize(ctx, 1) },
			"attributes": func(a *zarr.Array) error { return a.UpdateAttributes(ctx, map[string]any{"scale_factor": 2}) },
		} {
			for _, lists := range []bool{true, false} {
				var src store.Store = memstore.New()
				a, dst := plain(t, src), memstore.New()
				if !lists {
					src = unlisted{src}
				}
				hooked := hookstore.Once(dst, "put c/1", func() { check(t, change(a)) })
				err := transfer.Copy(ctx, must(zarr.OpenNode(ctx, src, "", zarr.WithConcurrency(1))), hooked, "", opts)
				if _, opens := zarr.OpenNode(ctx, dst, ""); err == nil || !strings.Contains(err.Error(), "has changed") || opens == nil {
					t.Errorf("%s, listing %v: got %v", name, lists, err)
				}
			}
		}
	})
}

func TestASourceMayGrowByWholeChunksMeanwhile(t *testing.T) {
	ctx, src, dst := t.Context(), memstore.New(), memstore.New()
	a := plain(t, src)
	want := values(t, src, "")
	hooked := hookstore.Once(dst, "put c/1", func() { must(zarr.Append(ctx, a, 0, []int32{7})) })
	check(t, transfer.Copy(ctx, node(t, src, ""), hooked, "", transfer.Options{}))
	sameValues(t, values(t, dst, ""), want)
}

func TestACopyTakesEachNodesOwnDocuments(t *testing.T) {
	for _, format := range []int{2, 3} {
		ctx, src := t.Context(), dataset(t, format)
		// The wrapper hides the groups above, as they are hidden from other tools.
		alone := func(path string) store.Store { return streamed{store.Sub(src, path)} }
		must(zarr.Append(ctx, must(zarr.OpenArray(ctx, alone("time"), "")), 0, []int32{7, 8}))
		for _, path := range []string{"air", "air/t"} {
			check(t, node(t, alone(path), "").UpdateAttributes(ctx, map[string]any{"scale_factor": 0.01}))
		}
		check(t, zarr.Delete(ctx, alone("x"), ""))
		floats := must(zarr.CreateArray(ctx, alone("x"), "", zarr.ArraySpec{Format: format, Shape: []int64{4}, ChunkShape: []int64{3}, DataType: dtype.Float32}))
		check(t, zarr.Write(ctx, floats, []float32{1, 2, 3, 4}))

		copies := []store.Store{copied(t, src, transfer.Options{}), copied(t, unlisted{src}, transfer.Options{})}
		counting(t, alone("y"), "", zarr.ArraySpec{Format: format, Shape: []int64{1}})
		wantError(t, transfer.Copy(ctx, node(t, src, ""), memstore.New(), "", transfer.Options{}), "is not in it")
		check(t, zarr.Delete(ctx, src, "y"))
		check(t, must(zarr.OpenGroup(ctx, src, "")).Consolidate(ctx))
		for _, dst := range copies {
			sameBytes(t, dst, src)
		}
	}
}

func TestWhatCannotBeReachedIsNotCopiedAsFill(t *testing.T) {
	for _, lost := range []string{"air/t/c/1", "air/t/c", "air/t/c/1/0", "air/t", "air"} {
		for _, mode := range []zarr.ConsolidatedMode{zarr.ConsolidatedAuto, zarr.ConsolidatedIgnore} {
			dir := t.TempDir()
			fill(t, files(t, dir), testkit.Contents(t, dataset(t, 3)))
			check(t, os.RemoveAll(filepath.Join(dir, lost)))
			symlink(t, filepath.Join(t.TempDir(), "not mounted"), filepath.Join(dir, lost))
			src := must(zarr.OpenNode(t.Context(), files(t, dir), "", zarr.WithConsolidated(mode)))
			wantError(t, transfer.Copy(t.Context(), src, memstore.New(), "", transfer.Options{}), "symbolic link")
		}
	}
}

func TestALinkedChunkIsCopiedOnlyIfItDecodes(t *testing.T) {
	eachWayToCopy(t, func(t *testing.T, opts transfer.Options) {
		for _, link := range []string{"c/1", "c"} {
			dir, elsewhere := t.TempDir(), t.TempDir()
			src := files(t, dir)
			plain(t, src)
			want := copied(t, src, opts)
			check(t, os.Mkdir(filepath.Join(elsewhere, "c"), 0o700))
			check(t, os.RemoveAll(filepath.Join(elsewhere, link)))
			check(t, os.Rename(filepath.Join(dir, link), filepath.Join(elsewhere, link)))
			symlink(t, filepath.Join(elsewhere, link), filepath.Join(dir, link))
			sameBytes(t, copied(t, src, opts), want)

			put(t, files(t, elsewhere), "c/1", "PRIVATE")
			dst := memstore.New()
			wantError(t, transfer.Copy(t.Context(), node(t, src, ""), dst, "", opts), "c/1 is damaged")
			if strings.Contains(fmt.Sprint(testkit.Contents(t, dst)), "PRIVATE") {
				t.Fatal("the file has been copied")
			}
		}
	})
}

func TestOtherFilesAreKeptOrNamed(t *testing.T) {
	ctx, dir, private := t.Context(), t.TempDir(), t.TempDir()
	src := files(t, dir)
	fill(t, src, testkit.Contents(t, dataset(t, 2)))
	kept := map[string]string{"README.md": "read me", "air/points.parquet/part.0.parquet": "rows", "x/notes.txt": "notes"}
	for key, text := range testkit.Contents(t, small(t, 2, 3)) {
		kept["x/below/"+key] = text
	}
	fill(t, src, kept)
	fill(t, src, map[string]string{".env": "PRIVATE", "air/.git/config": "PRIVATE", "air/points.parquet/.crc": "PRIVATE", "x/c/0": "PRIVATE"})
	fill(t, files(t, private), map[string]string{"key": "PRIVATE", "home/diary": "PRIVATE", "home/work/.zgroup": "{}"})
	symlink(t, private+"/key", dir+"/key")
	symlink(t, private+"/home", dir+"/home")
	symlink(t, "README.md", dir+"/alias.md")
	symlink(t, ".env", dir+"/settings")
	fill(t, src, map[string]string{"begun/.gozarr-copy": "{}", "begun/c/0": "PRIVATE"})
	kept["alias.md"] = "read me"
	check(t, must(zarr.OpenGroup(ctx, src, "")).RemoveConsolidated(ctx))
	symlink(t, private+"/key", dir+"/air/points.parquet/more")

	for _, opts := range []transfer.Options{{}, {Format: 3, Chunks: lengths(1)}} {
		dst := memstore.New()
		notes := strings.Join(must(transfer.NewPlan(ctx, node(t, src, ""), dst, "", opts)).Notes(), "\n")
		for _, left := range []string{`".env"`, `".git"`, `"points.parquet/.crc"`, `"c/0"`, `"key"`, `"points.parquet/more"`, `"diary"`, `"settings"`, `"begun"`} {
			if !strings.Contains(notes, left) {
				t.Errorf("the notes do not name %s:\n%s", left, notes)
			}
		}
		check(t, transfer.Copy(ctx, node(t, src, ""), dst, "", opts))
		got := testkit.Contents(t, dst)
		for key, text := range kept {
			if got[key] != text {
				t.Errorf("%s holds %q, want %q", key, got[key], text)
			}
		}
		if strings.Contains(fmt.Sprint(got), "PRIVATE") {
			t.Errorf("a file that should be left is among %s", keys(t, dst))
		}
		opts.Resume = true
		check(t, transfer.Copy(ctx, node(t, src, ""), dst, "", opts))
		put(t, dst, "README.md", "read it")
		wantError(t, transfer.Copy(ctx, node(t, src, ""), dst, "", opts), "README.md")
	}
}

func TestOtherVersionsOfTheSameValuesAreNoChange(t *testing.T) {
	src := dataset(t, 3)
	sameBytes(t, copied(t, hookstore.Mirrors(src), transfer.Options{}), src)
}

func TestOtherFilesOfAnEmptyOrAHugeArray(t *testing.T) {
	ctx, src := t.Context(), memstore.New()
	a := must(zarr.CreateArray(ctx, src, "", zarr.ArraySpec{Shape: []int64{0}, ChunkShape: []int64{1}, DataType: dtype.Int8}))
	put(t, src, "README", "read me")
	sameBytes(t, copied(t, src, transfer.Options{}), src)
	check(t, a.Resize(ctx, 1e6))
	plan := must(transfer.NewPlan(ctx, node(t, src, ""), memstore.New(), "", transfer.Options{Select: ":3"}))
	if notes := fmt.Sprint(plan.Notes()); !strings.Contains(notes, "none of the other files") {
		t.Errorf("the notes are %s", notes)
	}
}

func TestWhatHasBecomeFillSinceAPartIsNotKept(t *testing.T) {
	eachWayToCopy(t, func(t *testing.T, opts transfer.Options) {
		src := memstore.New()
		a := plain(t, src)
		dst := begun(t, unlisted{src}, opts)
		check(t, zarr.Write(t.Context(), a, []int32{0, 0, 0, 4, 5, 6}))
		check(t, transfer.Copy(t.Context(), node(t, unlisted{src}, ""), dst, "", opts))
		sameBytes(t, dst, copied(t, src, opts))
	})
}

func TestACopyFromAnOldHandleHasWhatTheArrayHasNow(t *testing.T) {
	for _, format := range []int{2, 3} {
		ctx, src, dst := t.Context(), small(t, format, 4), memstore.New()
		old, a := node(t, src, ""), must(zarr.OpenArray(ctx, src, ""))
		must(zarr.Append(ctx, a, 0, []int32{5, 6}))
		check(t, a.UpdateAttributes(ctx, map[string]any{"unit": "K"}))
		check(t, transfer.Copy(ctx, old, dst, "", transfer.Options{}))
		sameBytes(t, dst, src)
	}
}

func TestFilesThatKeepTheirTimeAndSizeAreSeenToChange(t *testing.T) {
	if runtime.GOOS != "linux" && runtime.GOOS != "darwin" {
		t.Skip("the system does not say when a file was changed")
	}
	dir := t.TempDir()
	src, chunk := files(t, dir), filepath.Join(dir, "c", "0")
	plain(t, src)
	unpack := func(bytes string) {
		check(t, os.WriteFile(chunk, []byte(bytes), 0o600))
		check(t, os.Chtimes(chunk, time.Unix(1, 0), time.Unix(1, 0)))
	}
	unpack("old!")
	dst := begun(t, src, resume)
	time.Sleep(20 * time.Millisecond) // a tick of the kernel's clock
	unpack("new!")
	wantError(t, transfer.Copy(t.Context(), node(t, src, ""), dst, "", resume), "its source had other metadata or chunks")
}
