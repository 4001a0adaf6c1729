package transfer_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/hookstore"
	"github.com/zarr/zarr/internal/testkit/testserver"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/filestore"
	"github.com/zarr/zarr/store/fsstore"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/store/refstore"
	"github.com/zarr/zarr/store/s3store"
	"github.com/zarr/zarr/transfer"
)

var overwrite, resume = transfer.Options{Overwrite: true}, transfer.Options{Resume: true}

func files(t *testing.T, dir string) store.Store {
	s, err := filestore.Open(dir, filestore.NoSync())
	check(t, err)
	return s
}

func fill(t *testing.T, s store.Store, objects map[string]string) {
	for key, text := range objects {
		put(t, s, key, text)
	}
}

// withoutRecords returns what a store holds beside the records of a copy.
func withoutRecords(t *testing.T, s store.Store) map[string]string {
	all := testkit.Contents(t, s)
	maps.DeleteFunc(all, func(key, _ string) bool { return strings.Contains(key, ".gozarr-copy") })
	return all
}

// A mishap says what becomes of request number n, when the trouble starts at the given one.
type mishap func(n, start int64, do func() error) error

var mishaps = map[string]mishap{
	"killed": func(n, start int64, do func() error) error {
		if n >= start {
			return errCut
		}
		return do()
	},
	"refused": func(n, start int64, do func() error) error {
		if n == start {
			return errCut
		}
		return do()
	},
	"unanswered": func(n, start int64, do func() error) error {
		if err := do(); n != start {
			return err
		}
		return errCut
	},
}

// overwriteAtEachRequest replaces the member "data" of a consolidated group, with a mishap at
// each request in turn. The old node has to be whole, or else resuming has to give the new one.
func overwriteAtEachRequest(t *testing.T, src, old store.Store, m mishap, empty func() store.Store) {
	ctx, before := t.Context(), memstore.New()
	check(t, transfer.Copy(ctx, node(t, old, ""), before, "data", transfer.Options{}))
	check(t, must(zarr.OpenGroup(ctx, before, "")).Consolidate(ctx))
	after := memstore.New()
	check(t, transfer.Copy(ctx, node(t, src, ""), after, "data", transfer.Options{}))
	check(t, must(zarr.OpenGroup(ctx, after, "")).Consolidate(ctx))

	try := func(t *testing.T, start int64) int64 {
		dst := empty()
		fill(t, dst, testkit.Contents(t, before))
		var requests atomic.Int64
		troubled := hookstore.Wrap(dst, func(_ string, do func() error) error { return m(requests.Add(1), start, do) })
		err := transfer.Copy(ctx, must(zarr.OpenNode(ctx, src, "", zarr.WithConcurrency(1))), troubled, "data", overwrite)
		if err != nil && !errors.Is(err, errCut) {
			t.Fatal(err)
		}
		left := withoutRecords(t, dst)
		switch whole := maps.Equal(left, testkit.Contents(t, before)); {
		case err == nil:
		case whole && start%2 == 0 || !whole && start%5 == 0:
			check(t, transfer.Copy(ctx, node(t, src, ""), dst, "data", overwrite))
		case whole:
			if _, begun := testkit.Contents(t, dst)["data/.gozarr-copy"]; !begun {
				return requests.Load()
			}
			check(t, transfer.Copy(ctx, node(t, src, ""), dst, "data", resume))
		default:
			noArrayIsPartial(t, left, testkit.Contents(t, before), testkit.Contents(t, after))
			// The new one is complete, so none of the source's chunks is needed.
			source, unfinished := watch(src, -1), testkit.Contents(t, dst)["data/.gozarr-copy"] != ""
			check(t, transfer.Copy(ctx, node(t, source, ""), dst, "data", resume))
			if unfinished && chunkRequests(source.gets) > 0 {
				t.Fatalf("after request %d the old node is not whole, and the new one needs %v", start, source.gets)
			}
		}
		got := testkit.Contents(t, dst)
		for key, text := range got {
			got[key] = strings.Replace(text, "}\n\n", "}\n", 1) // which sets a document apart from one like it
		}
		if !maps.Equal(got, testkit.Contents(t, after)) {
			sameBytes(t, dst, after)
		}
		return requests.Load()
	}
	var runs errgroup.Group
	runs.SetLimit(16) // much of the time in a bucket is spent waiting
	for start := range try(t, math.MaxInt64) {
		runs.Go(func() error {
			t.Run(fmt.Sprint(start+1), func(t *testing.T) { try(t, start+1) })
			return nil
		})
	}
	check(t, runs.Wait())
}

// noArrayIsPartial fails if an array has a document, but not all of its old or its new objects.
func noArrayIsPartial(t *testing.T, left, before, after map[string]string) {
	s := memstore.New()
	fill(t, s, left)
	for key := range left {
		folder := path.Dir(key)
		a, err := zarr.OpenArray(t.Context(), s, folder)
		if err != nil {
			continue
		}
		got := must(a.ReadValues(t.Context()))
		if !slices.ContainsFunc([]map[string]string{before, after}, func(state map[string]string) bool {
			s := memstore.New()
			fill(t, s, state)
			a, err := zarr.OpenArray(t.Context(), s, folder)
			return err == nil && bytes.Equal(must(a.ReadValues(t.Context())).Bytes, got.Bytes)
		}) {
			t.Fatalf("%s is neither old nor new: %v", folder, got)
		}
	}
}

func small(t *testing.T, format int, length int64) store.Store {
	s := memstore.New()
	counting(t, s, "", zarr.ArraySpec{Format: format, Shape: []int64{length}, ChunkShape: []int64{2}, Attributes: map[string]any{"n": length}})
	return s
}

func TestAnOverwriteLeavesTheOldNodeOrTheNew(t *testing.T) {
	for name, m := range mishaps {
		t.Run(name, func(t *testing.T) {
			onFiles := func() store.Store { return files(t, t.TempDir()) }
			overwriteAtEachRequest(t, small(t, 3, 3), dataset(t, 3), m, onFiles)
			overwriteAtEachRequest(t, dataset(t, 2), small(t, 2, 5), m, onFiles)
			// A store of one's own may have neither locks nor moves.
			overwriteAtEachRequest(t, dataset(t, 3), dataset(t, 3), m, func() store.Store { return streamed{memstore.New()} })
		})
	}
}

func TestAnOverwriteOnMinIOLeavesTheOldNodeOrTheNew(t *testing.T) {
	bucket := minio(t)
	for _, name := range []string{"killed", "unanswered"} {
		overwriteAtEachRequest(t, small(t, 3, 3), small(t, 3, 5), mishaps[name], func() store.Store {
			return store.Sub(bucket, rand.Text())
		})
	}
}

func minio(t *testing.T) store.Store {
	server := testserver.S3(t)
	server.Setenv(t)
	return must(s3store.Open(t.Context(), server.Bucket))
}

func TestAHopelessOverwriteLeavesNoTrace(t *testing.T) {
	damaged, tall := small(t, 3, 9), memstore.New()
	put(t, damaged, "c/4", "short")
	counting(t, tall, "", zarr.ArraySpec{Shape: []int64{200, 200}, ChunkShape: []int64{1, 200}})
	notAFolder := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(notAFolder, nil, 0o600))
	for want, c := range map[string]struct {
		src  store.Store
		opts transfer.Options
	}{
		"c/4 is damaged":  {damaged, transfer.Options{Chunks: lengths(1)}},
		"temporary store": {tall, transfer.Options{Chunks: lengths(200, 1), Memory: 64 << 10, TempDir: notAFolder}},
	} {
		dst := dataset(t, 3)
		c.opts.Overwrite = true
		wantError(t, transfer.Copy(t.Context(), node(t, c.src, ""), dst, "", c.opts), want)
		sameBytes(t, dst, dataset(t, 3))
	}
}

func TestTheOldNodeIsInUseUntilTheNewIsComplete(t *testing.T) {
	ctx, src, dst := t.Context(), small(t, 3, 9), dataset(t, 3)
	plan := must(transfer.NewPlan(ctx, node(t, src, ""), dst, "", overwrite))
	check(t, plan.Begin(ctx))
	check(t, plan.Run(ctx, 0, plan.Tasks()))
	check(t, must(zarr.OpenGroup(ctx, dst, "")).Consolidate(ctx))
	sameBytes(t, copied(t, dst, transfer.Options{}), dataset(t, 3))
	check(t, plan.Publish(ctx))
	sameBytes(t, dst, src)
}

func TestOnlyZarrIsOverwritten(t *testing.T) {
	home := memstore.New()
	put(t, home, "thesis.tex", "")
	put(t, home, "data/zarr.json", `{"zarr_format": 3, "node_type": "group"}`)
	wantError(t, transfer.Copy(t.Context(), node(t, small(t, 3, 1), ""), home, "", overwrite), "no Zarr array or group")
	if got := keys(t, home); got != "data/zarr.json thesis.tex" {
		t.Fatal(got)
	}
}

func symlink(t *testing.T, target, name string) {
	check(t, os.MkdirAll(filepath.Dir(name), 0o700))
	if err := os.Symlink(target, name); err != nil {
		t.Skip(err)
	}
}

func TestACopyNeverOverlapsItsSource(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	whole := files(t, dir)
	fill(t, store.Sub(whole, "g"), testkit.Contents(t, dataset(t, 3)))
	symlink(t, dir+"/g", dir+"/alias")
	fill(t, whole, map[string]string{"view/zarr.json": testkit.Contents(t, whole)["g/x/zarr.json"]})
	symlink(t, dir+"/g/x/c", dir+"/view/c")
	put(t, whole, "refs.json", `{"zarr.json": `+strconv.Quote(testkit.Contents(t, whole)["g/x/zarr.json"])+`, "c/0": ["g/x/c/0"]}`)
	memory := dataset(t, 3)
	before := testkit.Contents(t, whole)
	for name, c := range map[string]struct {
		src  *zarr.Node
		dst  store.Store
		path string
	}{
		"one folder twice":   {node(t, files(t, dir), "g/x"), files(t, dir), "g/x"},
		"into a parent":      {node(t, files(t, dir+"/g/air/t"), ""), files(t, dir+"/g"), ""},
		"into a child":       {node(t, files(t, dir), "g"), files(t, dir+"/g/air"), "t"},
		"through a link":     {node(t, whole, "g/x"), files(t, dir+"/alias"), "x"},
		"a file system":      {node(t, fsstore.New(os.DirFS(dir)), "g/x"), files(t, dir), "g"},
		"linked chunks":      {node(t, files(t, dir+"/view"), ""), files(t, dir+"/g"), "x"},
		"references":         {node(t, must(refstore.Open(ctx, whole, "refs.json")), ""), files(t, dir+"/g"), ""},
		"two folders of one": {node(t, store.Sub(memory, "air"), "t"), store.Sub(memory, "air/t"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			wantError(t, transfer.Copy(ctx, c.src, c.dst, c.path, overwrite), "overlaps the source")
		})
	}
	sameBytes(t, memory, dataset(t, 3))
	if !maps.Equal(testkit.Contents(t, whole), before) {
		t.Error("the source has changed")
	}
	wantError(t, transfer.Copy(ctx, node(t, whole, "g"), memstore.New(), "", transfer.Options{TempDir: dir + "/g/tmp"}), "lies in the source")
}

// lockless moves objects and folders but has no locks, like some file systems.
type lockless struct {
	store.Store
	store.Mover
}

func TestTwoProcessesThatFinishAnOverwriteWithoutLocksLoseNothing(t *testing.T) {
	finishTogether(t, func() store.Store { return streamed{small(t, 3, 5)} })
	finishTogether(t, func() store.Store {
		s := must(filestore.Open(t.TempDir(), filestore.NoSync()))
		check(t, transfer.Copy(t.Context(), node(t, small(t, 3, 5), ""), s, "", transfer.Options{}))
		return lockless{s, s}
	})
}

func cutAt(s store.Store, request string) store.Store {
	return hookstore.Wrap(s, func(r string, do func() error) error {
		if r == request {
			return errCut
		}
		return do()
	})
}

func finishTogether(t *testing.T, old func() store.Store) {
	ctx, src := t.Context(), dataset(t, 3)
	for turn := int64(1); ; turn++ {
		dst := old()
		wantError(t, transfer.Copy(ctx, node(t, src, ""), cutAt(dst, "delete zarr.json"), "", overwrite), "not yet in place")
		// The other process does it all while this one waits to ask for something.
		var requests atomic.Int64
		slow := hookstore.Wrap(dst, func(request string, do func() error) error {
			if asks := strings.HasPrefix(request, "get") || strings.HasPrefix(request, "list"); asks && requests.Add(1) == turn {
				check(t, transfer.Copy(ctx, node(t, src, ""), dst, "", resume))
			}
			return do()
		})
		if err := transfer.Copy(ctx, must(zarr.OpenNode(ctx, src, "", zarr.WithConcurrency(1))), slow, "", resume); err != nil {
			wantError(t, err, "the destination")
		}
		sameBytes(t, dst, src)
		if requests.Load() < turn {
			return
		}
	}
}

func TestAnOverwriteWithTheSameDocumentShowsToAReaderOnMinIO(t *testing.T) {
	ctx, bucket, src := t.Context(), minio(t), small(t, 3, 5)
	check(t, transfer.Copy(ctx, node(t, src, ""), bucket, "a", transfer.Options{}))
	var once sync.Once
	reader := hookstore.Wrap(bucket, func(request string, do func() error) (err error) {
		if request == "get a/c/1" {
			once.Do(func() {
				away := hookstore.Once(bucket, "move a/c/1", func() { err = do() })
				check(t, transfer.Copy(ctx, node(t, src, ""), away, "a", overwrite))
			})
		}
		if err != nil {
			return err
		}
		return do()
	})
	sameValues(t, values(t, reader, "a"), values(t, src, ""))
}

func TestAnOverwriteIsFinishedWithoutItsSourceAndOverAnEmptyGroup(t *testing.T) {
	for _, format := range []int{2, 3} {
		for _, src := range []store.Store{small(t, format, 3), dataset(t, format)} {
			ctx, dst := t.Context(), files(t, t.TempDir())
			fill(t, dst, testkit.Contents(t, small(t, 3, 5)))
			if found, err := transfer.FinishOverwrite(ctx, dst, ""); found || err != nil {
				t.Fatal(found, err)
			}
			stopped := hookstore.Wrap(dst, func(request string, do func() error) error {
				if key, ok := strings.CutPrefix(request, "move "); ok && meta.IsDocument(key) {
					return errCut
				}
				return do()
			})
			wantError(t, transfer.Copy(ctx, node(t, src, ""), stopped, "", overwrite), "not yet in place")
			_, err := zarr.OpenNode(ctx, dst, "")
			wantError(t, err, "unfinished copy")
			put(t, dst, "zarr.json", `{"zarr_format": 3, "node_type": "group", "attributes": {}}`) // as zarr.open does
			if found, err := transfer.FinishOverwrite(ctx, dst, ""); !found || err != nil {
				t.Fatal(found, err)
			}
			sameBytes(t, dst, src)
		}
	}
}

func TestACopyThatIsOvertakenStopsAndLeavesNothing(t *testing.T) {
	for _, overwrites := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			ctx, first, second, dst := t.Context(), memstore.New(), memstore.New(), memstore.New()
			plain(t, first)
			counting(t, second, "", zarr.ArraySpec{Shape: []int64{6}, ChunkShape: []int64{3}, Compressors: []codec.Config{}})
			if overwrites {
				plain(t, dst)
			}
			rival := make(chan error, 1)
			paused := hookstore.Wrap(dst, func(request string, do func() error) error {
				if strings.HasPrefix(request, "put") && strings.HasSuffix(request, "c/1") {
					go func() { rival <- transfer.Copy(ctx, node(t, second, ""), dst, "", overwrite) }()
					time.Sleep(time.Minute)
				}
				return do()
			})
			err := transfer.Copy(ctx, must(zarr.OpenNode(ctx, first, "", zarr.WithConcurrency(1))), paused, "", transfer.Options{Overwrite: overwrites})
			wantError(t, err, "has taken over")
			check(t, <-rival)
			sameBytes(t, dst, second)
		})
	}
}

// stuck is a store in which the lock of one member cannot be had.
type stuck struct{ store.Store }

func (stuck) Lock(_ context.Context, key string) (func(), error) {
	if strings.HasPrefix(key, "time/") {
		return nil, errCut
	}
	return func() {}, nil
}

func TestAnOverwriteThatCouldNotBeginToRemoveIsNotFinishedByTheNext(t *testing.T) {
	ctx, dst, damaged := t.Context(), dataset(t, 3), small(t, 3, 9)
	put(t, damaged, "c/4", "short")
	wantError(t, transfer.Copy(ctx, node(t, small(t, 3, 3), ""), stuck{dst}, "", overwrite), "nothing has been replaced")
	wantError(t, transfer.Copy(ctx, node(t, damaged, ""), dst, "", transfer.Options{Overwrite: true, Chunks: lengths(1)}), "nothing has been replaced")
	sameBytes(t, dst, dataset(t, 3))
}
