package scan

import (
	"context"
	"iter"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
)

// Past this many decodings of each chunk, a pass through a temporary file is cheaper.
const maxRereads = 6

// Blocks gives use every element once, in tiles that decode no chunk twice. They come in
// one order, on the caller's goroutine, and last until use returns.
func (r *Reader) Blocks(ctx context.Context, use func(Tile) error) error {
	memory := r.job.Memory.Size()
	err := r.job.Memory.With(ctx, memory, func() error {
		return r.pipeline(ctx, memory, func(p *pipeline) error {
			return p.read(r.tiling.Box(), r.tiling.Blocks, func(t Tile) error {
				defer r.count(t.Len())
				return use(t)
			})
		})
	})
	return r.finish(ctx, err)
}

// Stream gives use every element in C order, on the caller's goroutine. The values last until it
// returns. It takes the least memory, or more of the job's if that saves decoding chunks twice.
func (r *Reader) Stream(ctx context.Context, least int64, use func(dtype.Values) error) error {
	all := r.tiling.Box()
	rows := 2 * r.tiling.row(all) * float64(r.tiling.ElementBytes)
	memory := int64(min(max(rows, float64(least)), float64(r.job.Memory.Size())))
	held := memory
	if r.Type().Size() > 0 {
		held = min(memory, 2*bytesOf(all, r.tiling.ElementBytes))
	}
	err := r.job.Memory.With(ctx, held, func() error {
		return r.stream(ctx, all, memory, func(values dtype.Values) error {
			defer r.count(element.Len(r.Type(), values))
			return use(values)
		})
	})
	return r.finish(ctx, err)
}

func (r *Reader) stream(ctx context.Context, b nd.Box, memory int64, use func(dtype.Values) error) error {
	t, shortest := r.tiling, int64(1)
	if r.Type().Size() == 0 {
		shortest = r.chunkLen // since to decode a chunk takes as much
	}
	// What slabs would decode too often is cut only into rows of chunks, which are spilled.
	cut := func(b nd.Box, limit int64) iter.Seq[nd.Box] {
		limit = max(limit, shortest)
		if t.rereads(b, limit) > maxRereads {
			limit = int64(t.row(b))
		}
		return t.Slabs(b, limit)
	}
	return r.pipeline(ctx, memory, func(p *pipeline) error {
		// A guess is no reason to spill.
		if !r.measured.Load() && t.rereads(b, max(p.tileBytes/t.ElementBytes, shortest)) > maxRereads {
			if err := p.read(first(t.Blocks(b, 1)), t.Blocks, func(Tile) error { return nil }); err != nil {
				return err
			}
		}
		return fit([]*Reader{r}, b, p.tileBytes, cut, func(a attempt) error {
			if !nd.Fits(a.Shape, max(p.tileBytes/a.size, shortest)) {
				return p.spill(a.Box, use)
			}
			return p.readTile(a, func(t Tile) error { return use(t.Values) })
		})
	})
}

// A pipeline reads each tile while the one before is being used.
type pipeline struct {
	reader    *Reader
	ctx       context.Context
	tileBytes int64
	buffers   [2]element.Buffer
	tiles     int
	// steps is unbuffered, so a buffer is free once the step after its own has been taken.
	steps chan func() error
	file  *Spill
}

// pipeline runs produce on another goroutine, and the steps that it hands over on this one.
func (r *Reader) pipeline(ctx context.Context, memory int64, produce func(*pipeline) error) error {
	if err := r.tiling.Picks.CheckCount(); err != nil || r.tiling.Box().Empty() {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	p := &pipeline{reader: r, ctx: ctx, tileBytes: memory / 2, steps: make(chan func() error)}
	produced := make(chan error, 1)
	go func() {
		defer close(p.steps)
		produced <- produce(p)
	}()
	defer func() {
		cancel()
		for range p.steps { //nolint:revive // until produce has ended
		}
		p.file.Close()
	}()
	for step := range p.steps {
		if err := step(); err != nil {
			return err
		}
	}
	return <-produced
}

func (p *pipeline) then(step func() error) error {
	select {
	case p.steps <- step:
		return nil
	case <-p.ctx.Done():
		return context.Cause(p.ctx)
	}
}

func (p *pipeline) read(b nd.Box, cut cutter, use func(Tile) error) error {
	return fit([]*Reader{p.reader}, b, p.tileBytes, cut, func(a attempt) error { return p.readTile(a, use) })
}

func (p *pipeline) readTile(a attempt, use func(Tile) error) error {
	values := p.buffers[p.tiles%2].Take(p.reader.Type(), a.Len())
	if err := p.reader.read(p.ctx, a, values); err != nil {
		return err
	}
	p.tiles++
	return p.then(func() error { return use(Tile{Box: a.Box, Values: values}) })
}

// spill puts a row of chunks into the temporary file, and takes it out in C order.
func (p *pipeline) spill(row nd.Box, use func(dtype.Values) error) (err error) {
	if p.file == nil {
		if p.file, err = NewSpill(p.reader.Type()); err != nil {
			return err
		}
	}
	if err := p.read(row, p.reader.tiling.Blocks, func(t Tile) error { return p.file.Write(row, t.Box, t.Values) }); err != nil {
		return err
	}
	return p.then(func() error { return p.file.drain(p.ctx, row.Len(), min(p.tileBytes, 4<<20), use) })
}
