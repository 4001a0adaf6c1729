package inspect

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/scan"
	"github.com/zarr/zarr/internal/testkit/hookstore"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
)

// column makes an array of nine times one value, in five chunks. They are not compressed, since
// a pooled decoder must not leave the bubble of a test.
func column(ctx context.Context, s store.Store, value int8) (*zarr.Array, error) {
	a, err := zarr.CreateArray(ctx, s, "", zarr.ArraySpec{Shape: []int64{9}, ChunkShape: []int64{2}, DataType: dtype.Int8, Compressors: []codec.Config{}})
	if err != nil {
		return nil, err
	}
	return a, zarr.Write(ctx, a, slices.Repeat([]int8{value}, 9))
}

func TestAnArrayThatIsReplacedByOneLikeItGivesNoMix(t *testing.T) {
	ctx := t.Context()
	jobs := map[string]func(*zarr.Array) error{
		"digest": func(a *zarr.Array) error {
			_, err := last(Digests(ctx, &a.Node, Options{}))
			return err
		},
		"stats": func(a *zarr.Array) error {
			_, err := last(Summarize(ctx, &a.Node, "", Options{}))
			return err
		},
		"read": func(a *zarr.Array) error {
			got, err := zarr.Read[int8](ctx, a)
			if len(slices.Compact(got)) != 1 {
				t.Errorf("read %v and %v", got, err)
			}
			return err
		},
	}
	for job, run := range jobs {
		for _, replaced := range []bool{true, false} {
			s := memstore.New()
			a, err := column(ctx, s, 1)
			gets := 0
			meanwhile := hookstore.Wrap(s, func(request string, do func() error) error {
				if strings.HasPrefix(request, "get c/") {
					gets++
					switch {
					case gets == 5 && replaced:
						err = errors.Join(err, zarr.Delete(ctx, s, ""))
						_, failed := column(ctx, s, 2)
						err = errors.Join(err, failed)
					case gets == 5:
						_, failed := zarr.Append(ctx, a, 0, []int8{3})
						err = errors.Join(err, failed, a.UpdateAttributes(ctx, map[string]any{"unit": "K"}))
					}
				}
				return do()
			})
			reader, opened := zarr.OpenArray(ctx, meanwhile, "", zarr.WithConcurrency(1))
			if opened != nil {
				t.Fatal(opened)
			}
			got := run(reader)
			if stale := replaced && job != "read"; err != nil || stale != errors.Is(got, zarr.ErrStale) || !stale && got != nil {
				t.Errorf("%s, replaced %v: got %v and %v", job, replaced, got, err)
			}
		}
	}
}

func TestWhatBetweenTwoReadsCountsAsAReplacement(t *testing.T) {
	ctx := context.Background() // the test's own belongs to no bubble
	for name, c := range map[string]struct {
		first   int8 // 0 is the fill value
		web     bool
		between func(*zarr.Array, store.Store) error
		stale   bool
	}{
		"nothing, on mirrors":     {1, true, func(*zarr.Array, store.Store) error { return nil }, false},
		"a shrink past the reads": {1, false, func(a *zarr.Array, _ store.Store) error { return a.Resize(ctx, 5) }, false},
		"values in place of fill": {0, false, func(_ *zarr.Array, s store.Store) error {
			deleted := zarr.Delete(ctx, s, "")
			_, err := column(ctx, s, 2)
			return errors.Join(deleted, err)
		}, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			var s store.Store = memstore.New()
			a, err := column(ctx, s, c.first)
			seen := s
			if c.web {
				seen = hookstore.Mirrors(s)
			}
			whole, unreadable := core.Of(open(t, seen)).Readable()
			view := scan.Whole(whole)
			part := func(start, length int64) error {
				return view.Read(ctx, scan.Tile{Box: nd.Box{Origin: []int64{start}, Shape: []int64{length}}, Values: dtype.Values{Bytes: make([]byte, length)}})
			}
			err = errors.Join(err, unreadable, part(4, 1), c.between(a, s))
			time.Sleep(2 * time.Second)
			if err = errors.Join(err, part(0, 4)); err != nil {
				t.Fatal(err)
			}
			if err = view.Confirm(ctx); c.stale != errors.Is(err, zarr.ErrStale) || !c.stale && err != nil {
				t.Errorf("%s: got %v", name, err)
			}
		})
	}
}
