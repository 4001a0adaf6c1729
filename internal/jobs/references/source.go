package references

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/foreign"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/internal/scan"
	"github.com/zarr/zarr/internal/stores/reference"
	"github.com/zarr/zarr/store"
)

// A chunk lies in a file, or else is data.
type chunk struct {
	number int64 // among those of its part, in C order

	file           *target
	whole          bool
	offset, length int64

	data []byte
}

// A source is a part that has been opened.
type source struct {
	*core.Array
	name string

	// Of an array in a file of another format.
	file  reference.Place
	index foreign.Index
	blank bool          // it is known to store no chunk
	rows  *foreign.Rows // the index, if the values lie in C order
}

func (s *source) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", s.name, err)
}

func open(ctx context.Context, p Part) (*source, error) {
	a, err := p.Open(ctx)
	if err != nil {
		return nil, err
	}
	s := &source{Array: a, name: p.Name}
	return s, s.blame(s.findIndex(ctx))
}

func (s *source) findIndex(ctx context.Context) error {
	holder, key := foreign.Holder(s.Folder())
	if holder == nil {
		return nil
	}
	found, err := foreign.SourceOf(ctx, s.Folder(), "")
	if err != nil {
		return err
	}
	s.index = found.Index
	errStored := errors.New("it has a chunk")
	err = s.index.Each(ctx, func([]int64, foreign.Chunk) error { return errStored })
	if s.blank = err == nil; !s.blank && !errors.Is(err, errStored) {
		return err
	}
	if rows, ok := found.Chunks.(foreign.Rows); ok && s.FirstChain(false).Core == 0 { // and so not transposed
		s.rows = &rows
	}
	s.file, err = reference.Locate(ctx, holder, key)
	return err
}

// hasRecords reports whether other bytes lie between the rows.
func (s *source) hasRecords() bool {
	return s.rows != nil && len(s.Shape) > 0 && s.rows.Stride > s.rows.RowBytes()
}

// divide gives rows the chunks of a shape, each of which is one range of the file.
func (s *source) divide(shape []int64) {
	rows := *s.rows
	rows.ChunkShape = shape
	s.index = foreign.IndexOf(rows)
}

// A finder collects the chunks of a source. It is safe for concurrent use.
type finder struct {
	*source
	strides []int64
	made    *atomic.Int64

	mu      sync.Mutex
	targets targets
	found   []chunk
}

// chunks returns the stored chunks among the cells, in order. It adds the bytes that it reads to made.
func (s *source) chunks(ctx context.Context, cells nd.Box, made *atomic.Int64) ([]chunk, error) {
	if !nd.Fits(cells.Shape, layout.MaxLength) || s.rows != nil && !nd.Fits(cells.Shape, maxChunks) {
		return nil, s.blame(errTooMany)
	}
	f := &finder{source: s, strides: nd.Strides(cells.Shape), made: made}
	find := f.findObjects
	if s.index != nil {
		find = f.findInFile
	}
	if err := find(ctx); err != nil {
		return nil, s.blame(err)
	}
	slices.SortFunc(f.found, func(a, b chunk) int { return cmp.Compare(a.number, b.number) })
	return f.found, nil
}

func (f *finder) findInFile(ctx context.Context) error {
	var last *foreign.File
	file := f.file
	return f.index.Each(ctx, func(coords []int64, c foreign.Chunk) (err error) {
		if c.Err != nil {
			return c.Err
		} else if c.File != nil && c.File != last {
			if file, err = reference.Locate(ctx, c.File.Holder(), c.File.Key()); err != nil {
				return err
			}
			last = c.File
		}
		place, key := file.Part(c.Offset, c.Length), ""
		if c.Made() || place.Store == nil {
			place, key = reference.Place{}, f.Keys.Key(coords)
		}
		return cmp.Or(ctx.Err(), f.add(ctx, coords, place, key, store.Range{}))
	})
}

func (f *finder) findObjects(ctx context.Context) error {
	all, pool := index.Box(nil, f.Shape), budget.NewPool(int(f.Budget().Requests.Size()))
	var unlisted error
	objects := func(yield func(core.Object, error) bool) {
		for o, err := range f.Objects(ctx, all) {
			if unlisted = err; (err != nil || o.Picked) && !yield(o, err) {
				return
			}
		}
	}
	if err := budget.Range2(ctx, pool, objects, f.addObject); !scan.Unlisted(unlisted) {
		return err
	}
	if !nd.Fits(nd.Whole(f.Shape).Cells(f.Grid).Shape, maxChunks) {
		return errTooMany
	}
	f.found = nil
	return f.Probe(ctx, pool, all, f.addObject)
}

// addObject adds a chunk, or those in a shard.
func (f *finder) addObject(ctx context.Context, o core.Object) error {
	if err := cmp.Or(o.Failure, o.Err); err != nil {
		return err
	}
	key := f.Keys.Key(o.Coords)
	place, err := reference.Locate(ctx, f.Folder(), o.Key)
	if err != nil {
		return err
	} else if !f.Sharded() {
		return f.add(ctx, o.Coords, place, key, store.Range{})
	}
	inner, err := f.ChunksIn(ctx, o)
	for _, c := range inner {
		coords := nd.Box{Origin: c.Origin, Shape: c.Shape}.Cells(f.ChunkGrid()).Origin
		if err := f.add(ctx, coords, place.Part(c.Offset, c.Length), key, store.Range{Offset: c.Offset, Length: c.Length}); err != nil {
			return err
		}
	}
	return err
}

// add adds the chunk at a place. If no file has its bytes, they are read from a range of the array's key.
func (f *finder) add(ctx context.Context, coords []int64, place reference.Place, key string, r store.Range) (err error) {
	c := chunk{number: nd.Offset(coords, f.strides), whole: place.Whole, offset: place.Offset, length: place.Length}
	if place.Store == nil {
		if c.data, err = f.read(ctx, key, r); err != nil {
			return err
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.found) == maxChunks {
		return errTooMany
	} else if place.Store != nil {
		c.file, err = f.targets.of(place)
	}
	f.found = append(f.found, c)
	return err
}

func (f *finder) read(ctx context.Context, key string, r store.Range) ([]byte, error) {
	got, err := f.Store.Get(ctx, key, store.GetOptions{Range: r})
	if err != nil {
		return nil, err
	}
	defer got.Body.Close()
	if f.made.Add(got.Length) > maxArrayInline {
		return nil, misfit{error: fmt.Errorf("its chunks are not ranges of any file, and %w", errTooLarge)}
	}
	data := make([]byte, got.Length)
	_, err = io.ReadFull(got.Body, data)
	return data, err
}
