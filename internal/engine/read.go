package engine

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/lock"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/nd"
)

// Read sets the places of the selected elements in dst.
func (a *Array) Read(ctx context.Context, sel nd.Selection, dst dtype.Values) error {
	if a.Cache != nil {
		if cached, err := a.readCached(ctx, sel, dst); cached {
			return err
		}
	}
	return (&reader{walk: walk{Array: a, ctx: ctx}}).run(sel, dst)
}

// A reader is the read walk.
type reader struct {
	walk

	// visit, if set, takes the place of decoding: it is given the bytes of each
	// chunk, or nil. The selection then has one element in each chunk.
	visit func(place int64, src *source) error

	// locating says that visit needs no bytes, only where they lie.
	locating bool

	room int64 // bounds the memory of the strings that are kept, unless it is 0
	kept atomic.Int64

	sawFill atomic.Bool // a chunk was absent
	mu      sync.Mutex
	missing []int // the numbers of the objects that were
}

// Past this many restarts a reader takes an object in one request, which no writer can disturb.
const maxRestarts = 3

// objects reads from all objects of a selection, or only from some.
func (r *reader) objects(sel nd.Selection, dst dtype.Values, only []int) error {
	return r.eachObject(sel, false, only, func(c *chain.Chain, part *nd.Part, i int) error {
		key := r.Key(part.Coords)
		attempts := 0
		err := lock.Retry(r.ctx, func() error {
			attempts++
			if attempts > 1 {
				r.Cache.drop(r.Path + key)
			}
			return r.object(c, key, part, dst, attempts > maxRestarts || r.wantsAll(c, part))
		})
		if !errors.Is(err, errAbsent) {
			return err
		}
		if r.Stale != nil {
			r.mu.Lock()
			r.missing = append(r.missing, i)
			r.mu.Unlock()
		}
		return r.absent(c, part.Selection, dst)
	})
}

// wantsAll reports whether one request for the whole object is the cheapest.
func (r *reader) wantsAll(c *chain.Chain, part *nd.Part) bool {
	if r.locating || !c.Partial() || c.Bytes() > r.Budget.Bytes.Size()/2 {
		return false
	}
	if r.covers(part) {
		return true
	}
	return c.Divided() && (r.visit != nil || !c.Leaf().Partial()) &&
		chunksIn(c, part.Selection) == chunksIn(c, nd.All(r.Grid.Clip(nil, part.Coords, r.Shape)))
}

func (r *reader) object(c *chain.Chain, key string, part *nd.Part, dst dtype.Values, whole bool) (err error) {
	src := source{object: &object{key: key, chain: c, size: -1, done: func() {}}, length: -1}
	defer func() { src.done() }()
	if whole {
		_, _, err = r.open(src) // the object keeps it
	}
	if err == nil {
		err = r.unit(c, part.Selection, dst, src.settled())
	}
	return err
}

func (r *reader) absent(c *chain.Chain, sel nd.Selection, dst dtype.Values) error {
	r.sawFill.Store(true)
	if r.visit == nil {
		nd.Copy(sel.InBuffer(dst), nd.Repeat(c.In().Fill), c.Steps[0].Size)
		return nil
	}
	// An earlier attempt may have found these chunks.
	for _, part := range sel.Split(nd.Regular(c.ChunkShape())).All() {
		if err := r.visit(part.First(), nil); err != nil {
			return err
		}
	}
	return nil
}

// unit reads from one object or cell, wherever its bytes are.
func (r *reader) unit(c *chain.Chain, sel nd.Selection, dst dtype.Values, src source) error {
	visited := r.visit != nil && !c.Divided()
	if visited && r.locating {
		return r.visit(sel.First(), &src)
	}
	if visited || !c.Partial() {
		var done func()
		var err error
		if src, done, err = r.load(src); err != nil {
			return err
		}
		defer done()
	}
	switch {
	case visited:
		return r.visit(sel.First(), &src)
	case c.Cells == nil && !c.Partial():
		return r.Budget.Compute(r.ctx, r.scratchFor(c), func() error { return r.step(c, 0, sel, dst, src) })
	}
	return r.step(c, 0, sel, dst, src)
}

// step reads the selection of what step i of the chain receives.
func (r *reader) step(c *chain.Chain, i int, sel nd.Selection, dst dtype.Values, src source) error {
	s := &c.Steps[i]
	switch {
	case i == c.Core && c.Cells != nil:
		return r.container(c, sel, dst, src)
	case i == c.Core && c.Partial() && src.mem == nil:
		return r.uncompressed(s, sel, dst, src)
	case i == c.Core:
		if err := decode(c, sel, dst, src.mem); err != nil {
			return r.corrupt(src.key, err)
		}
		return r.count(s, sel, dst)
	case s.Order != nil:
		return r.step(c, i+1, sel.Permuted(s.Order), dst, src)
	case r.visit != nil:
		return r.step(c, i+1, sel, dst, src)
	}
	// An element-wise codec converts the selection; any other needs all of its values.
	inner, count := sel.Packed(), sel.Len()
	if !s.Elementwise {
		inner, count = nd.All(s.Output.Shape), s.Len
	}
	encoded := scratch(c.Steps[i+1].Size, inner.Len())
	defer release(encoded)
	if err := r.step(c, i+1, inner, encoded, src); err != nil {
		return err
	}
	values := scratch(s.Size, count)
	defer release(values)
	if err := s.DecodeValues(values, encoded); err != nil {
		return r.corrupt(src.key, err)
	}
	if s.Elementwise {
		nd.Copy(sel.InBuffer(dst), inner.InBuffer(values), s.Size)
	} else {
		nd.Copy(sel.InBuffer(dst), sel.InArray(values, s.Strides, 0), s.Size)
	}
	return nil
}

// unwrap undoes the bytes codecs around a container. src is in memory if there are any.
func (w *walk) unwrap(c *chain.Chain, src source) (_ source, data chain.Data, err error) {
	if !c.Wrapped() {
		return src, data, nil
	}
	err = w.Budget.Compute(w.ctx, 0, func() error {
		data, err = c.Unwrap(src.mem, nil, nil)
		return w.corrupt(src.key, err)
	})
	return src.decoded(data.Bytes), data, err
}

func (r *reader) container(c *chain.Chain, sel nd.Selection, dst dtype.Values, src source) error {
	src, data, err := r.unwrap(c, src)
	if err != nil {
		return err
	}
	defer data.Release()
	extents, err := r.index(c.Cells, src)
	if err != nil {
		return err
	}
	src = src.settled()
	inner := c.Cells.Chain
	parts := sel.Split(c.Cells.Grid)

	// Cells are fetched whole, with their neighbours, unless part of their bytes will do.
	whole := make([]piece, 0, parts.Len())
	var partly []piece
	for i, part := range parts.All() {
		e := extents[nd.Offset(part.Coords, c.Cells.Strides)]
		switch {
		case e == absentCell:
			err = r.absent(inner, part.Selection, dst)
		case src.mem == nil && r.narrows(inner, part, e, parts.Len()):
			partly = append(partly, piece{e, i})
			err = r.corrupt(src.key, checkStored(inner, e.Length))
		default:
			whole = append(whole, piece{e, i})
			err = r.corrupt(src.key, checkStored(inner, e.Length))
		}
		if err != nil {
			return err
		}
	}
	cells := func(batch []piece, data source, read func(*nd.Part, source) error) error {
		var part nd.Part
		for _, p := range batch {
			parts.At(p.part, &part)
			if err := read(&part, data.cut(p.Extent)); err != nil {
				return err
			}
		}
		return nil
	}
	unit := func(part *nd.Part, cell source) error { return r.unit(inner, part.Selection, dst, cell) }
	leaf := func(part *nd.Part, cell source) error { return r.step(inner, 0, part.Selection, dst, cell) }
	err = r.fetch(src, whole, inner.Bytes(), func(batch []piece, data source) error {
		if inner.Cells != nil || r.visit != nil {
			return cells(batch, data, unit)
		}
		return r.Budget.Compute(r.ctx, r.scratchFor(inner), func() error { return cells(batch, data, leaf) })
	})
	if err != nil {
		return err
	}
	return r.Budget.Each(r.ctx, len(partly), func(i int) error { return cells(partly[i:i+1], src, unit) })
}

// narrows reports whether a cell is better read in parts than fetched whole.
func (r *reader) narrows(c *chain.Chain, part *nd.Part, e codec.Extent, selected int) bool {
	switch {
	case r.locating:
		return true
	case !c.Partial() || r.visit != nil && !c.Divided():
		return false
	case selected > 1 && e.Length <= r.caps.JoinGap:
		return false
	}
	return e.Length > maxRequest || !part.Covers(c.In().Shape)
}
