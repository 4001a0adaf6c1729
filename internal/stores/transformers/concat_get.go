package transformers

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// probe asks for an object's size and version at the least cost.
func probe() store.Range { return store.Range{Length: 1} }

func (c *concat) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	if err := storekit.Check(ctx, key); err != nil {
		return nil, storekit.Error("get", key, err)
	}
	var bodies closers
	obj, err := c.get(ctx, key, opts, &bodies)
	if err != nil {
		bodies.Close()
	}
	return obj, err
}

func (c *concat) get(ctx context.Context, key string, opts store.GetOptions, bodies *closers) (*store.Object, error) {
	ask := opts
	ask.Range = c.anchorRange(opts.Range)
	anchor, err := c.open(ctx, key, c.anchor, ask, bodies)
	if errors.Is(err, fs.ErrNotExist) && opts.Version == "" {
		return nil, c.absent(ctx, key)
	} else if err != nil {
		return nil, err
	}
	if _, asked := ask.Range.Clip(anchor.Size); anchor.Length > asked {
		opts.Range = store.Range{} // all of the anchor came, so the caller may as well have the rest
	}
	obj := &store.Object{Size: c.fixed, Version: anchor.Version, Recent: anchor.Recent}
	if c.parts[c.anchor].size == unsized {
		obj.Size += anchor.Size
	}
	obj.Offset, obj.Length = opts.Range.Clip(obj.Size)

	var pieces []io.Reader
	others := false
	for i, s := range c.spans(obj.Size) {
		from, to := max(obj.Offset, s.start), min(obj.Offset+obj.Length, s.start+s.size)
		if from >= to {
			continue
		}
		piece := anchor
		if i != c.anchor {
			others = true
			piece, err = c.open(ctx, key, i, store.GetOptions{Range: store.Range{Offset: from - s.start, Length: to - from}}, bodies)
			if errors.Is(err, fs.ErrNotExist) {
				if err = c.unchanged(ctx, key, anchor.Version); err == nil {
					err = c.lacks(key, i)
				}
			}
			if err != nil {
				return nil, err
			}
		}
		pieces = append(pieces, piece.Body)
	}
	if others && (len(pieces) > 1 || opts.Version != "") {
		if err := c.unchanged(ctx, key, anchor.Version); err != nil {
			return nil, err
		}
	}
	obj.Body = storekit.Exactly(io.MultiReader(pieces...), bodies, obj.Length)
	return obj, nil
}

// anchorRange returns the part of the anchor that r covers, before its size is known.
func (c *concat) anchorRange(r store.Range) store.Range {
	s := c.spans(c.fixed)[c.anchor]
	before, after := s.start, c.fixed-s.start-s.size
	switch {
	case r.Offset < -after:
		return store.Range{Offset: r.Offset + after}
	case r.Offset < 0:
		return probe()
	}
	from := max(r.Offset, before)
	switch {
	case r.Length == 0 || r.Length > math.MaxInt64-r.Offset:
		return store.Range{Offset: from - before}
	case r.Offset+r.Length <= from:
		return probe()
	}
	return store.Range{Offset: from - before, Length: r.Offset + r.Length - from}
}

// open gets one part and checks its size.
func (c *concat) open(ctx context.Context, key string, i int, opts store.GetOptions, bodies *closers) (*store.Object, error) {
	p := c.parts[i]
	obj, err := c.next.Get(ctx, key+p.suffix, opts)
	if err != nil {
		return nil, err
	}
	*bodies = append(*bodies, obj.Body)
	if p.size != unsized && obj.Size != p.size || obj.Size > math.MaxInt64-c.fixed {
		return nil, &fault.Corrupt{Key: key, Err: fmt.Errorf("its part %s has %d bytes instead of %d", key+p.suffix, obj.Size, p.size)}
	}
	return obj, nil
}

// unchanged checks that the anchor is still at version.
func (c *concat) unchanged(ctx context.Context, key string, version store.Version) error {
	if version == "" {
		return nil
	}
	obj, err := c.next.Get(ctx, key+c.parts[c.anchor].suffix, store.GetOptions{Range: probe(), Version: version})
	if errors.Is(err, fs.ErrNotExist) {
		return storekit.Error("get", key, store.ErrChanged)
	} else if err != nil {
		return err
	}
	return obj.Body.Close()
}

// absent returns the error for a value without an anchor. It is "not found" only
// if the other parts are missing too.
func (c *concat) absent(ctx context.Context, key string) error {
	for i, p := range c.parts {
		if i == c.anchor {
			continue
		}
		_, err := storekit.Stat(ctx, c.next, key+p.suffix)
		if err == nil {
			return c.lacks(key, c.anchor)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return storekit.Error("get", key, fs.ErrNotExist)
}

func (c *concat) lacks(key string, i int) error {
	return &fault.Corrupt{Key: key, Err: fmt.Errorf("its part %s is missing, or is still being written", key+c.parts[i].suffix)}
}

type closers []io.Closer

func (all closers) Close() (err error) {
	for _, c := range all {
		err = errors.Join(err, c.Close())
	}
	return err
}
