package extend_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/inspect"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/hookstore"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

// These tests run on synctest's clock, where waiting for a lease takes no time.

var errKilled = errors.New("killed")

func isChange(request string) bool {
	return strings.HasPrefix(request, "put ") || strings.HasPrefix(request, "delete ")
}

// killedAfter lets some changes through, and then no request at all.
func killedAfter(s store.Store, changes int64) store.Store {
	var seen atomic.Int64
	return hookstore.Wrap(s, func(request string, do func() error) error {
		if isChange(request) && seen.Add(1) > changes || seen.Load() > changes {
			return errKilled
		}
		return do()
	})
}

// small is days without the arrays that only make a test longer.
func small(numbers ...float64) dataset {
	return days(numbers...).with("edges", array{}).with("x", array{}).with("time", array{
		dimensions: fmt.Sprint("time=", len(numbers)), values: numbers, attributes: `"units": "days since 2000-01-01"`,
	})
}

// versions returns a dataset in v2, in v3, and with the documents of both.
func versions(t *testing.T, d dataset) map[string]map[string]string {
	both := d.consolidated(t, 2)
	must(transfer.Migrate(t.Context(), must(zarr.OpenNode(t.Context(), both, "")), transfer.MigrateOptions{}))
	return map[string]map[string]string{"v2": testkit.Contents(t, d.consolidated(t, 2)), "v3": testkit.Contents(t, d.consolidated(t, 3)), "both": testkit.Contents(t, both)}
}

// shown returns which of the datasets a reader of the consolidated metadata finds.
func shown(t *testing.T, s store.Store, states ...dataset) int {
	t.Helper()
	i := slices.IndexFunc(states, func(d dataset) bool { return d.differs(t.Context(), s, zarr.ConsolidatedRequire) == "" })
	if i < 0 {
		t.Fatalf("the dataset is torn: %s", states[0].differs(t.Context(), s, zarr.ConsolidatedRequire))
	}
	return i
}

// expectSound allows for warnings, as of chunks past the end.
func expectSound(t *testing.T, s store.Store) {
	t.Helper()
	must(inspect.Verify(t.Context(), s, "", inspect.VerifyOptions{Report: func(f inspect.Finding) {
		if f.Kind.IsError() {
			t.Errorf("%s: %v", f.Key, f.Err)
		}
	}}))
}

func TestAfterAKillAtAnyChangeARerunOrTheNextAppendWorks(t *testing.T) {
	before, after := small(1, 2), small(1, 2, 3, 4)
	killed, next := small(3, 4).store(t, 3), small(5).store(t, 3)
	for version, start := range versions(t, before) {
		t.Run(version, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				for changes := int64(0); !t.Failed(); changes++ {
					s := bucket{testkit.Holding(t, start)}
					if _, _, err := add(t.Context(), killedAfter(s, changes), transfer.AppendOptions{}, killed); err == nil {
						return
					}
					shown(t, s, before, after)
					left := testkit.Contents(t, s)
					// Once the coordinate has grown, the append counts.
					counts := small(1, 2, 3, 4).with("v", array{}).with("deep/w", array{}).differs(t.Context(), s, zarr.ConsolidatedIgnore) == ""

					began := time.Now()
					mustAdd(t, s, killed)
					if took := time.Since(began); took > 6*time.Second {
						t.Errorf("after %d changes the rerun took %v", changes, took)
					}
					after.expect(t, s)
					expectSound(t, s)

					s = bucket{testkit.Holding(t, left)}
					mustAdd(t, s, next)
					map[bool]dataset{false: small(1, 2, 5), true: small(1, 2, 3, 4, 5)}[counts].expect(t, s)
					expectSound(t, s)
				}
			})
		})
	}
}

// tornAt returns the store of an append that was killed just before it stored the coordinate's shape.
func tornAt(t *testing.T, s store.Store, source store.Store) store.Store {
	var dead atomic.Bool
	_, _, err := add(t.Context(), hookstore.Wrap(s, func(request string, do func() error) error {
		if request == "put time/zarr.json" || dead.Load() {
			dead.Store(true)
			return errKilled
		}
		return do()
	}), transfer.AppendOptions{}, source)
	if !errors.Is(err, errKilled) {
		t.Fatal(err)
	}
	return s
}

func TestMendingSurvivesAKillToo(t *testing.T) {
	before, after := small(1, 2), small(1, 2, 5)
	torn, next := testkit.Contents(t, tornAt(t, before.consolidated(t, 3), small(3, 4).store(t, 3))), small(5).store(t, 3)
	for changes := int64(0); ; changes++ {
		s := testkit.Holding(t, torn)
		if _, _, err := add(t.Context(), killedAfter(s, changes), transfer.AppendOptions{}, next); err == nil {
			return
		}
		shown(t, s, before, after)
		mustAdd(t, s, next)
		after.expect(t, s)
	}
}

func TestOneRequestThatFailsNeverShowsAPart(t *testing.T) {
	before, after := small(1, 2), small(1, 2, 3)
	start, source := testkit.Contents(t, before.consolidated(t, 3)), small(3).store(t, 3)
	for failing := int64(1); ; failing++ {
		s := testkit.Holding(t, start)
		var seen atomic.Int64
		flaky := hookstore.Wrap(s, func(_ string, do func() error) error {
			if err := do(); seen.Add(1) != failing {
				return err
			}
			return errKilled // after it has arrived
		})
		// A batch of the caller's would refresh the consolidated metadata after a failure.
		err := zarr.Batch(t.Context(), func(ctx context.Context) error {
			_, _, err := add(ctx, flaky, transfer.AppendOptions{}, source)
			return err
		})
		if state := shown(t, s, before, after); err == nil && state == 0 {
			t.Fatalf("request %d failed unnoticed", failing)
		} else if seen.Load() < failing {
			return
		}
	}
}

func TestOtherJobsAreNotMisledByAKilledAppend(t *testing.T) {
	ctx, before := t.Context(), small(1, 2)
	s := tornAt(t, before.consolidated(t, 3), small(3, 4).store(t, 3))

	copied := memstore.New()
	testkit.Must(t, transfer.Copy(ctx, must(zarr.OpenNode(ctx, s, "")), copied, "", transfer.Options{}))
	before.expect(t, copied)

	var found string
	must(inspect.Verify(ctx, s, "", inspect.VerifyOptions{Report: func(f inspect.Finding) { found += fmt.Sprintln(f.Kind, f.Err) }}))
	for _, want := range []string{"unfinished the record of an append that takes time from 2 to 4", "inconsistent the dimension time has the length 2 in time but 4 in v"} {
		if !strings.Contains(found, want) {
			t.Errorf("verify does not say %q:\n%s", want, found)
		}
	}

	testkit.Must(t, must(zarr.OpenGroup(ctx, s, "")).Consolidate(ctx))
	before.expect(t, s)
	expectSound(t, s)
}

func TestOtherChangesShowNoPartOfAKilledAppend(t *testing.T) {
	ctx, before := t.Context(), small(1, 2)
	inside := dataset{}
	for path, a := range before {
		inside["sub/"+path] = a
	}
	root := inside.consolidated(t, 3)
	s := tornAt(t, store.Sub(root, "sub"), small(3, 4).store(t, 3))
	for _, change := range []func() error{
		func() error {
			return must(zarr.OpenArray(ctx, root, "sub/v")).UpdateAttributes(ctx, map[string]any{"long_name": "heat"})
		},
		func() error { return must(zarr.OpenGroup(ctx, root, "")).Consolidate(ctx) },
	} {
		testkit.Must(t, change())
		shown(t, root, inside)
		shown(t, s, before)
	}
	mustAdd(t, s, small(3, 4).store(t, 3))
	small(1, 2, 3, 4).expect(t, s)
	if !strings.Contains(testkit.Contents(t, s)["zarr.json"], "heat") {
		t.Error("the attribute is lost")
	}
}

func TestTheOrderOfChanges(t *testing.T) {
	want := map[string]string{
		"v3": `put deep/w/c/0/0, put deep/w/c/1/0, put time/c/0, put v/c/0/0, put v/c/0/1, put .gozarr-append.json, put v/zarr.json,
			put deep/w/zarr.json, put v/zarr.json, put time/zarr.json, put zarr.json, delete .gozarr-append.json`,
		"v2": `put deep/w/0.0, put deep/w/1.0, put time/0, put v/0.0, put v/0.1, put .gozarr-append.json, put v/.zattrs,
			put deep/w/.zarray, put v/.zarray, put time/.zarray, put .zmetadata, delete .gozarr-append.json`,
		"both": `put deep/w/0.0, put deep/w/1.0, put time/0, put v/0.0, put v/0.1, put .gozarr-append.json, put v/.zattrs, put v/zarr.json,
			put deep/w/.zarray, put deep/w/zarr.json, put v/.zarray, put v/zarr.json, put time/.zarray, put time/zarr.json,
			put zarr.json, put .zmetadata, delete .gozarr-append.json`,
	}
	for version, start := range versions(t, small(1, 2)) {
		var mu sync.Mutex
		var changes []string
		s := hookstore.Wrap(testkit.Holding(t, start), func(request string, do func() error) error {
			mu.Lock()
			defer mu.Unlock()
			if isChange(request) {
				changes = append(changes, request)
			}
			return do()
		})
		mustAdd(t, s, small(3).store(t, 3))
		// The chunks of an array are stored side by side.
		slices.Sort(changes[:5])
		if got := strings.Join(changes, ", "); got != strings.Join(strings.Fields(want[version]), " ") {
			t.Errorf("%s: got\n%s", version, got)
		}
	}
}

func TestOfTwoAppendersOneWaits(t *testing.T) {
	for _, wrap := range []func(store.Store) store.Store{func(s store.Store) store.Store { return s }, func(s store.Store) store.Store { return bucket{s} }} {
		synctest.Test(t, func(t *testing.T) {
			s := wrap(small(1).consolidated(t, 3))
			var rival sync.WaitGroup
			slow := hookstore.Once(s, "put v/c/0/0", func() {
				rival.Go(func() {
					done, _, err := add(t.Context(), s, transfer.AppendOptions{}, small(2, 3).store(t, 3))
					if expectResult(t, done, 3, 1, 1, 0); err != nil {
						t.Error(err)
					}
				})
				time.Sleep(10 * time.Minute)
			})
			mustAdd(t, slow, small(2).store(t, 3))
			rival.Wait()
			small(1, 2, 3).expect(t, s)
		})
	}
}

func TestAPausedAppenderSpoilsNothingOfItsSuccessor(t *testing.T) {
	start := testkit.Contents(t, small(1).consolidated(t, 3))
	first, second, third := small(2).store(t, 3), small(3, 4).store(t, 3), small(5).store(t, 3)
	synctest.Test(t, func(t *testing.T) {
		for changes := int64(0); ; changes++ {
			s := bucket{testkit.Holding(t, start)}
			var seen atomic.Int64
			awake, ended := make(chan struct{}), make(chan error)
			paused := hookstore.Wrap(s, func(request string, do func() error) error {
				if isChange(request) && seen.Add(1) > changes || seen.Load() > changes {
					<-awake
				}
				return do()
			})
			go func() {
				_, _, err := add(t.Context(), paused, transfer.AppendOptions{}, first)
				ended <- err
			}()
			synctest.Wait()
			overtaken := seen.Load() > changes
			mustAdd(t, s, second)
			state := shown(t, s, small(1, 3, 4), small(1, 2, 3, 4))
			close(awake)
			// It clashes, or finds that its day is past.
			if err := <-ended; err == nil && state == 0 {
				t.Errorf("paused after %d changes, it has not noticed", changes)
			}
			[]dataset{small(1, 3, 4), small(1, 2, 3, 4)}[state].expect(t, s)
			mustAdd(t, s, third)
			[]dataset{small(1, 3, 4, 5), small(1, 2, 3, 4, 5)}[state].expect(t, s)
			if !overtaken {
				return
			}
		}
	})
}
