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
	return a.ReadRegions(ctx, One(sel, dst))
}

// ReadRegions is Read for any number of selections. It fetches and decodes each chunk once.
func (a *Array) ReadRegions(ctx context.Context, rs Regions) error {
	if a.Cache.keepsChunks() {
		if done, err := a.readCached(ctx, rs); done {
			return err
		}
	}
	return (&reader{walk: walk{Array: a, ctx: ctx}}).run(rs)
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

// objects reads from all objects of the regions, or only from some.
func (r *reader) objects(rs Regions, only []int) error {
	return r.eachObject(rs, false, only, func(c *chain.Chain, part *cell, i int) error {
		key := r.Key(part.coords)
		attempts := 0
		err := lock.Retry(r.ctx, func() error {
			attempts++
			if attempts > 1 {
				r.forget(key)
			}
			return r.object(c, key, part.regions, attempts > maxRestarts || r.wantsAll(c, part))
		})
		if !errors.Is(err, errAbsent) {
			return err
		}
		if r.Stale != nil {
			r.mu.Lock()
			r.missing = append(r.missing, i)
			r.mu.Unlock()
		}
		return r.absent(c, part.regions)
	})
}

// wantsAll reports whether one request for the whole object is the cheapest.
func (r *reader) wantsAll(c *chain.Chain, part *cell) bool {
	if r.locating || !c.Partial() || c.Bytes() > r.Budget.Bytes.Size()/2 {
		return false
	}
	shape := r.Grid.Clip(nil, part.coords, r.Shape)
	if c.Divided() && (r.visit != nil || !c.Leaf().Partial()) { // its chunks are taken whole
		return part.regions.cover(shape) || part.regions.touchAll(c, shape)
	}
	return part.regions.amountTo(c, shape)
}

// object reads from an object, and does so again if an index from the cache may have misled it.
func (r *reader) object(c *chain.Chain, key string, rs Regions, whole bool) error {
	o := &object{key: key, chain: c, size: -1, done: func() {}}
	err := r.attempt(o, rs, whole)
	if !o.misled(err) {
		return err
	}
	r.Cache.indexes.drop(r.cacheName(key))
	return r.attempt(&object{key: key, chain: c, size: -1, done: func() {}, noGuess: true}, rs, whole)
}

// attempt reads from one version of an object.
func (r *reader) attempt(o *object, rs Regions, whole bool) error {
	defer func() { o.done() }()
	src := source{object: o, length: -1}
	if whole {
		if _, _, err := r.open(src); err != nil { // the object keeps it
			return err
		}
	}
	return r.unit(o.chain, rs, src.settled())
}

func (r *reader) absent(c *chain.Chain, rs Regions) error {
	if r.visit == nil {
		for _, region := range rs {
			if !region.cached {
				r.sawFill.Store(true)
				nd.Copy(region.InBuffer(region.Values), nd.Repeat(c.In().Fill), c.Steps[0].Size)
			}
		}
		return nil
	}
	r.sawFill.Store(true)
	// An earlier attempt may have found these chunks.
	for _, part := range rs[0].Split(nd.Regular(c.ChunkShape())).All() {
		if err := r.visit(part.First(), nil); err != nil {
			return err
		}
	}
	return nil
}

// unit reads from one object or cell, wherever its bytes are.
func (r *reader) unit(c *chain.Chain, rs Regions, src source) error {
	visited := r.visit != nil && !c.Divided()
	if visited && r.locating {
		return r.visit(rs[0].First(), &src)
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
		return r.visit(rs[0].First(), &src)
	case c.Cells == nil && !c.Partial():
		return r.Budget.Compute(r.ctx, r.scratchFor(c), func() error { return r.step(c, 0, rs, src) })
	}
	return r.step(c, 0, rs, src)
}

// step reads regions of what step i of the chain receives.
func (r *reader) step(c *chain.Chain, i int, rs Regions, src source) error {
	s := &c.Steps[i]
	switch {
	case i == c.Core && c.Cells != nil:
		return r.container(c, rs, src)
	case i == c.Core && c.Partial() && src.mem == nil:
		return r.uncompressed(s, rs, src)
	case i == c.Core:
		if err := decode(c, rs, src.mem); err != nil {
			return r.corrupt(src.key, err)
		}
		return r.count(s, rs[0].Selection, rs[0].Values) // a read that counts has one region
	case s.Order != nil:
		return r.step(c, i+1, rs.permuted(s.Order), src)
	case r.visit != nil:
		return r.step(c, i+1, rs, src)
	case s.Elementwise:
		return r.convertSelected(c, i, rs, src)
	}
	return r.convertAll(c, i, rs, src)
}

// convertSelected is step for an element-wise codec.
func (r *reader) convertSelected(c *chain.Chain, i int, rs Regions, src source) error {
	s := &c.Steps[i]
	encoded := rs.packed(c.Steps[i+1].Size)
	defer encoded.release()
	if err := r.step(c, i+1, encoded, src); err != nil {
		return err
	}
	for j, region := range rs {
		if region.cached {
			continue
		}
		values := scratch(s.Size, region.Len())
		if err := s.DecodeValues(values, encoded[j].Values); err != nil {
			return r.corrupt(src.key, err)
		}
		nd.Copy(region.InBuffer(region.Values), encoded[j].InBuffer(values), s.Size)
		release(values)
	}
	return nil
}

// convertAll is step for an array codec that needs all of its values.
func (r *reader) convertAll(c *chain.Chain, i int, rs Regions, src source) error {
	s, next := &c.Steps[i], &c.Steps[i+1]
	encoded := scratch(next.Size, next.Len)
	defer release(encoded)
	if err := r.step(c, i+1, One(nd.All(s.Output.Shape), encoded), src); err != nil {
		return err
	}
	values := scratch(s.Size, s.Len)
	defer release(values)
	if err := s.DecodeValues(values, encoded); err != nil {
		return r.corrupt(src.key, err)
	}
	rs.takeFrom(values, s.Strides, 0, s.Size)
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

func (r *reader) container(c *chain.Chain, rs Regions, src source) error {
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
	parts := rs.split(c.Cells.Grid)

	// Cells are fetched whole, with their neighbours, unless part of their bytes will do.
	whole := make([]piece, 0, parts.len())
	var partly []piece
	var part cell
	for i := range parts.len() {
		parts.at(i, &part)
		p := piece{extents[nd.Offset(part.coords, c.Cells.Strides)], i, part.regions.allCached()}
		switch {
		case p.Extent == absentCell:
			err = r.absent(inner, part.regions)
		case src.mem == nil && r.narrows(inner, part.regions, p.Extent, parts.len()):
			partly = append(partly, p)
			err = r.corrupt(src.key, checkStored(inner, p.Length))
		default:
			whole = append(whole, p)
			err = r.corrupt(src.key, checkStored(inner, p.Length))
		}
		if err != nil {
			return err
		}
	}
	cells := func(batch []piece, data source, read func(Regions, source) error) error {
		var part cell
		for _, p := range batch {
			parts.at(p.cell, &part)
			if err := read(part.regions, data.cut(p.Extent)); err != nil {
				return err
			}
		}
		return nil
	}
	unit := func(rs Regions, src source) error { return r.unit(inner, rs, src) }
	leaf := func(rs Regions, src source) error { return r.step(inner, 0, rs, src) }
	err = r.fetch(src, whole, inner.Bytes(), func(batch []piece, data source) error {
		if inner.Cells != nil || r.visit != nil {
			return cells(batch, data, unit)
		}
		return r.Budget.Compute(r.ctx, r.scratchFor(inner), func() error { return cells(batch, data, leaf) })
	})
	if err != nil {
		return err
	}
	partly = withoutCached(partly)
	return r.Budget.Each(r.ctx, len(partly), func(i int) error { return cells(partly[i:i+1], src, unit) })
}

// narrows reports whether a cell is better read in parts than fetched whole.
func (r *reader) narrows(c *chain.Chain, rs Regions, e codec.Extent, selected int) bool {
	switch {
	case r.locating:
		return true
	case !c.Partial() || r.visit != nil && !c.Divided():
		return false
	case selected > 1 && e.Length <= r.caps.JoinGap:
		return false
	}
	return e.Length > maxRequest || !rs.amountTo(c, c.In().Shape)
}
