package zarr_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/hookstore"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/filestore"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

var requireConsolidated = zarr.WithConsolidated(zarr.ConsolidatedRequire)

// isCurrent fails unless consolidating the groups anew would change nothing.
func isCurrent(t *testing.T, s store.Store, groups ...string) {
	t.Helper()
	rebuilt := storeOf(t, testkit.Contents(t, s))
	for _, path := range groups {
		check(t, ok(zarr.OpenGroup(t.Context(), rebuilt, path))(t).Consolidate(t.Context()))
	}
	sameContents(t, testkit.Contents(t, s), testkit.Contents(t, rebuilt))
}

func consolidatedRoot(t testing.TB, s store.Store, format int) {
	check(t, ok(zarr.CreateGroup(t.Context(), s, "", zarr.GroupSpec{Format: format}))(t).Consolidate(t.Context()))
}

// populate creates arrays in nested groups from several goroutines, and gives each values and attributes.
func populate(ctx context.Context, s store.Store, name string, arrays int) error {
	return zarr.Batch(ctx, func(ctx context.Context) error {
		return budget.NewPool(4).Each(ctx, arrays, func(i int) error {
			path := fmt.Sprintf("%s%05d", name, i)
			if i%2 == 1 {
				path = fmt.Sprintf("%s-group%04d/inner/%05d", name, i/20, i)
			}
			a, err := zarr.CreateArray(ctx, s, path, pairs(0))
			if err != nil {
				return err
			}
			return errors.Join(zarr.Write(ctx, a, count(2), zarr.Span(0, 2)), a.UpdateAttributes(ctx, map[string]any{"unit": "K"}))
		})
	})
}

// A traffic is a store that counts its requests, and the bytes that are asked for or put.
type traffic struct {
	store.Store
	requests, bytes atomic.Int64
}

func (s *traffic) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	s.requests.Add(1)
	got, err := s.Store.Get(ctx, key, opts)
	if err == nil {
		s.bytes.Add(got.Length)
	}
	return got, err
}

func (s *traffic) Put(ctx context.Context, key string, value store.Value, cond store.Condition) error {
	s.requests.Add(1)
	s.bytes.Add(value.Size())
	return s.Store.Put(ctx, key, value, cond)
}

func TestTheCostOfABatchFollowsItsSize(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		// The root holds as many arrays already as the batch adds.
		cost := func(arrays int) (requests, bytes int64) {
			s := memstore.New()
			consolidatedRoot(t, s, format)
			check(t, populate(t.Context(), s, "old", arrays))
			counted := &traffic{Store: spyOn(s)}
			check(t, populate(t.Context(), counted, "new", arrays))
			isCurrent(t, s, "")
			return counted.requests.Load(), counted.bytes.Load()
		}
		fewRequests, fewBytes := cost(40)
		requests, bytes := cost(400)
		// Each goroutine may or may not read the root before the first has kept it.
		if requests > 11*fewRequests || bytes > 20*fewBytes {
			t.Errorf("40 arrays take %d requests and %d bytes, but 400 take %d and %d", fewRequests, fewBytes, requests, bytes)
		}
	})
}

func TestABatchWritesEachConsolidatedDocumentOnce(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		name := map[int]string{2: ".zmetadata", 3: "zarr.json"}[format]
		for _, outside := range []bool{false, true} {
			spied := spyOn(dataset(t, format))
			var s store.Store = spied
			folder := "g/"
			if outside {
				s, folder = store.Sub(s, "g"), ""
			}
			check(t, zarr.Batch(t.Context(), func(ctx context.Context) error {
				a := ok(zarr.OpenArray(ctx, s, folder+"a"))(t)
				ok(zarr.Append(ctx, a, 0, count(1)))(t)
				check(t, a.Resize(ctx, 9))
				check(t, a.UpdateAttributes(ctx, map[string]any{"unit": "K"}))
				ok(zarr.CreateArray(ctx, s, folder+"b", pairs(0)))(t)
				return zarr.Batch(ctx, func(ctx context.Context) error { return second(zarr.CreateArray(ctx, s, folder+"h/c", pairs(0))) })
			}))
			equal(t, slices.DeleteFunc(spied.take(), func(r string) bool { return r != "put "+name && r != "put g/"+name }),
				slices.Sorted(slices.Values([]string{"put " + name, "put g/" + name})))
			isCurrent(t, spied, "g", "")
		}
	})
}

func TestABatchRefreshesBothVersions(t *testing.T) {
	s := spyOn(inBothVersions(t))
	check(t, zarr.Batch(t.Context(), func(ctx context.Context) error {
		a := ok(zarr.OpenArray(ctx, s, "g/a"))(t)
		return errors.Join(a.UpdateAttributes(ctx, map[string]any{"unit": "K"}), a.Resize(ctx, 7))
	}))
	equal(t, slices.DeleteFunc(s.take(), func(r string) bool { return !strings.HasPrefix(r, "put ") || strings.Contains(r, "g/a/") }),
		[]string{"put .zmetadata", "put g/.zmetadata", "put g/zarr.json", "put zarr.json"})
	isCurrent(t, s, "g", "")
}

// inBothVersions returns the dataset with the documents that a migration adds.
func inBothVersions(t *testing.T) *memstore.Store {
	s := dataset(t, 2)
	ok(transfer.Migrate(t.Context(), &ok(zarr.OpenGroup(t.Context(), s, ""))(t).Node, transfer.MigrateOptions{}))(t)
	return s
}

func TestABatchSeesItsOwnChanges(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		for _, mode := range []zarr.ConsolidatedMode{zarr.ConsolidatedAuto, zarr.ConsolidatedRequire, zarr.ConsolidatedIgnore} {
			s, option := dataset(t, format), zarr.WithConsolidated(mode)
			roots := []*zarr.Group{ok(zarr.OpenGroup(t.Context(), s, "", option))(t)}
			sees := func(ctx context.Context) {
				for _, root := range roots {
					var paths []string
					for n, err := range root.Walk(ctx) {
						check(t, err)
						paths = append(paths, n.Path())
					}
					equal(t, paths, []string{"g", "g/a", "g/h", "g/h/b"})
					equal(t, ok(root.OpenArray(ctx, "g/a"))(t).Shape(), []int64{8})
					equal(t, ok(zarr.Read[int32](ctx, ok(root.OpenArray(ctx, "g/h/b"))(t)))(t), count(5))
				}
				ok(zarr.OpenArray(ctx, s, "g/h/b", option))(t)
			}
			check(t, zarr.Batch(t.Context(), func(ctx context.Context) error {
				check(t, zarr.Write(ctx, ok(zarr.CreateArray(ctx, s, "g/h/b", pairs(0)))(t), count(5)))
				check(t, ok(zarr.OpenArray(ctx, s, "g/a"))(t).Resize(ctx, 8))
				roots = append(roots, ok(zarr.OpenGroup(ctx, s, "", option))(t))
				sees(ctx)
				equal(t, throughRoot(t, s, requireConsolidated).Shape(), []int64{5}) // others do not, yet
				return nil
			}))
			sees(t.Context())
		}
	})
}

func TestABatchIsFinishedHoweverItEnds(t *testing.T) {
	failure := errors.New("failure")
	for name, end := range map[string]func(cancel func()) error{
		"error":  func(func()) error { return failure },
		"cancel": func(cancel func()) error { cancel(); return failure },
		"panic":  func(func()) error { panic(failure) },
		"exit":   func(func()) error { runtime.Goexit(); return nil },
	} {
		t.Run(name, func(t *testing.T) {
			bothFormats(t, func(t *testing.T, format int) {
				s := dataset(t, format)
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				outcome := make(chan error)
				go func() {
					err := failure
					defer func() {
						if panicked := recover(); (panicked != nil) != (name == "panic") {
							err = fmt.Errorf("the panic is %v", panicked)
						}
						outcome <- err
					}()
					err = zarr.Batch(ctx, func(ctx context.Context) error {
						if _, err := zarr.CreateArray(ctx, s, "g/b", pairs(0)); err != nil {
							return err
						}
						return end(cancel)
					})
				}()
				if err := <-outcome; !errors.Is(err, failure) {
					t.Fatal(err)
				}
				ok(zarr.OpenArray(t.Context(), s, "g/b", requireConsolidated))(t)
				isCurrent(t, s, "g", "")
			})
		})
	}
}

func TestABatchListsWhatAFailedChangeLeft(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		s := spyOn(dataset(t, format))
		s.before = func(request string) error {
			if strings.HasPrefix(request, "put g/h/b/") {
				return io.ErrClosedPipe
			}
			return nil
		}
		mentions(t, zarr.Batch(t.Context(), func(ctx context.Context) error { return second(zarr.CreateArray(ctx, s, "g/h/b", pairs(0))) }), "closed pipe")
		isCurrent(t, s, "g", "")
	})
}

func TestABatchReportsAFailedRefresh(t *testing.T) {
	s := spyOn(dataset(t, 3))
	s.before = func(request string) error {
		if request == "put zarr.json" {
			return io.ErrClosedPipe
		}
		return nil
	}
	err := zarr.Batch(t.Context(), func(ctx context.Context) error {
		return errors.Join(second(zarr.CreateArray(ctx, s, "b", pairs(0))), io.EOF)
	})
	mentions(t, err, "EOF", "zarr.json is not current", "closed pipe")
}

func TestHandlesAndTheContextOutliveABatch(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		s := dataset(t, format)
		root := ok(zarr.OpenGroup(t.Context(), s, ""))(t)
		old := ok(root.OpenArray(t.Context(), "g/a"))(t)
		var made *zarr.Array
		var kept context.Context
		check(t, zarr.Batch(t.Context(), func(ctx context.Context) error {
			made = ok(zarr.CreateArray(ctx, s, "g/b", pairs(0)))(t)
			kept = ctx //nolint:fatcontext // the misuse that is tested
			return old.Resize(ctx, 6)
		}))
		equal(t, ok(root.OpenArray(t.Context(), "g/a"))(t).Shape(), []int64{6})
		for i, ctx := range []context.Context{t.Context(), kept} {
			check(t, made.Resize(ctx, int64(7+i)))
			isCurrent(t, s, "g", "")
		}
		check(t, zarr.Batch(kept, func(ctx context.Context) error { return made.Resize(ctx, 9) }))
		isCurrent(t, s, "g", "")
	})
}

func TestABatchRemovesNoChunkThatConsolidatedMetadataPromises(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		for name, change := range map[string]func(context.Context, store.Store) error{
			"delete": func(ctx context.Context, s store.Store) error { return zarr.Delete(ctx, s, "g/a") },
			"shrink": func(ctx context.Context, s store.Store) error {
				a := ok(zarr.OpenArray(ctx, s, "g/a"))(t)
				return errors.Join(a.Resize(ctx, 9), a.Resize(ctx, 1))
			},
		} {
			s := dataset(t, format)
			watched := hookstore.Wrap(s, func(request string, do func() error) error {
				err := do()
				if a, _ := zarr.OpenArray(t.Context(), s, "g/a", requireConsolidated); a != nil {
					if values, _ := zarr.Read[int32](t.Context(), a); !slices.Equal(values, count(int(a.Shape()[0]))) {
						t.Errorf("%s: after %q a reader gets %v", name, request, values)
					}
				}
				return err
			})
			check(t, zarr.Batch(t.Context(), func(ctx context.Context) error { return change(ctx, watched) }))
			isCurrent(t, s, "g", "")
		}
	})
}

func TestABatchKeepsWhatOthersChange(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		s := dataset(t, format)
		rivals := []func() error{
			func() error { return second(zarr.CreateArray(t.Context(), s, "rival", pairs(0))) },
			func() error { return zarr.Delete(t.Context(), s, "n0") },
			func() error { return ok(zarr.OpenArray(t.Context(), s, "n1"))(t).Resize(t.Context(), 2) },
		}
		var reads atomic.Int64
		raced := hookstore.Wrap(s, func(request string, do func() error) error {
			if (request == "put zarr.json" || request == "put .zmetadata") && len(rivals) > 0 {
				check(t, rivals[0]())
				rivals = rivals[1:]
			} else if request == "get n2/zarr.json" || request == "get n2/.zarray" {
				reads.Add(1)
			}
			return do()
		})
		check(t, zarr.Batch(t.Context(), func(ctx context.Context) error {
			for i := range 3 {
				ok(zarr.CreateArray(ctx, raced, fmt.Sprint("n", i), pairs(0)))(t)
			}
			reads.Store(0)
			return nil
		}))
		if len(rivals) > 0 || reads.Load() != 2 {
			t.Errorf("%d rivals did not run, and a node that none touched was read %d times", len(rivals), reads.Load())
		}
		isCurrent(t, s, "g", "")
	})
}

func TestABatchNoticesThatItsGroupIsGone(t *testing.T) {
	s := dataset(t, 3)
	check(t, zarr.Batch(t.Context(), func(ctx context.Context) error {
		ok(zarr.CreateArray(ctx, s, "g/b", pairs(0)))(t)
		check(t, zarr.Delete(t.Context(), s, "g"))
		ok(zarr.CreateArray(t.Context(), s, "g", pairs(0)))(t)
		mentions(t, second(zarr.CreateArray(ctx, s, "g/c", pairs(0))), "is an array")
		return nil
	}))
	isCurrent(t, s, "")
}

func BenchmarkBatch(b *testing.B) {
	for _, format := range []int{2, 3} {
		for _, place := range []string{"memory", "files"} {
			for _, arrays := range []int{1000, 10000} {
				b.Run(fmt.Sprintf("v%d/%s/%d", format, place, arrays), func(b *testing.B) {
					for b.Loop() {
						var s store.Store = memstore.New()
						if place == "files" {
							s = ok(filestore.Open(b.TempDir(), filestore.NoSync()))(b)
						}
						consolidatedRoot(b, s, format)
						check(b, populate(b.Context(), s, "a", arrays))
					}
				})
			}
		}
	}
}
