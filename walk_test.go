package zarr_test

import (
	"context"
	"errors"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/store/memstore"
)

func TestWalkGoesDepthFirstAndPastDamage(t *testing.T) {
	s := memstore.New()
	for _, path := range []string{"top/b/y", "top/b/x/deep", "top/b-2", "top/a", "top/c/z", "beside"} {
		ok(zarr.CreateArray(t.Context(), s, path, pairs(3)))(t)
	}
	put(t, s, "top/b/y/zarr.json", "{")
	top := ok(zarr.OpenGroup(t.Context(), s, "top"))(t)
	var seen []string
	for n, err := range top.Walk(t.Context()) {
		if damage, is := errors.AsType[*zarr.CorruptError](err); is {
			seen = append(seen, "damaged "+damage.Key)
		} else {
			seen = append(seen, ok(n, err)(t).Path())
		}
	}
	equal(t, seen, []string{"top/a", "top/b", "top/b/x", "top/b/x/deep", "damaged top/b/y/zarr.json", "top/b-2", "top/c", "top/c/z"})

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last error
	for _, last = range top.Walk(ctx) {
		cancel()
	}
	if !errors.Is(last, context.Canceled) {
		t.Errorf("an interrupted walk ends with %v", last)
	}
}

func TestWalkTakesNoRequestWithConsolidatedMetadata(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		s := spyOn(dataset(t, format))
		root := ok(zarr.OpenGroup(t.Context(), s, ""))(t)
		s.take()
		var seen []string
		for n, err := range root.Walk(t.Context()) {
			seen = append(seen, ok(n, err)(t).Path())
		}
		equal(t, seen, []string{"g", "g/a"})
		equal(t, s.take(), nil)
	})
}

func TestWalkEndsWithTheErrorOfItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s := memstore.New()
	for _, path := range []string{"a", "b", "c"} {
		ok(zarr.CreateGroup(ctx, s, path, zarr.GroupSpec{}))(t)
	}
	var errs []error
	for _, err := range ok(zarr.OpenGroup(ctx, s, ""))(t).Walk(ctx) {
		errs = append(errs, err)
		cancel()
	}
	if len(errs) != 2 || !errors.Is(errs[1], context.Canceled) {
		t.Errorf("got %v", errs)
	}
}
