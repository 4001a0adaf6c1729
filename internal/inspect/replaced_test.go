package inspect

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/hookstore"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
)

// column makes an array of nine times one value, in five chunks.
func column(ctx context.Context, s store.Store, value int8) (*zarr.Array, error) {
	a, err := zarr.CreateArray(ctx, s, "", zarr.ArraySpec{Shape: []int64{9}, ChunkShape: []int64{2}, DataType: dtype.Int8})
	if err != nil {
		return nil, err
	}
	return a, zarr.Write(ctx, a, slices.Repeat([]int8{value}, 9))
}

func TestAnArrayThatIsReplacedByOneLikeItGivesNoMix(t *testing.T) {
	ctx := t.Context()
	jobs := map[string]func(*zarr.Array) error{
		"digest": func(a *zarr.Array) error {
			return Digests(ctx, (*core.Node)(&a.Node), Options{}, func(d Digest) error { return d.Err })
		},
		"stats": func(a *zarr.Array) error {
			return Summarize(ctx, (*core.Node)(&a.Node), nil, Options{}, func(s *Stats) error { return s.Err })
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
					switch gets++; {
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
