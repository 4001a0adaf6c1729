package refstore

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/stores/parquet"
	"github.com/zarr/zarr/internal/stores/reference"
)

// A partition is the references in one Parquet file. In one that has no rows, all are null.
type partition struct {
	key            string // of its file
	rows           int64
	paths, raws    parquet.Column[string]
	offsets, sizes parquet.Column[int64]
}

// decode reads a file that has to hold the given number of rows. The
// last of an array may be padded up to recordSize, as newer writers do.
func (p *partition) decode(data []byte, rows, recordSize, limit int64) error {
	f, err := parquet.Open(data, limit)
	if err != nil {
		return err
	}
	if f.Rows() < rows || f.Rows() > recordSize {
		return fmt.Errorf("it has %d rows for %d chunks, where record_size is %d", f.Rows(), rows, recordSize)
	}
	// Older writers leave out the raw data, or all else, where no row needs it.
	hasPaths := f.Has("path")
	if !hasPaths && !f.Has("raw") || f.Has("offset") != hasPaths || f.Has("size") != hasPaths {
		return errors.New(`it lacks some of the columns "path", "offset", "size" and "raw"`)
	}
	p.rows = rows
	if p.paths, err = f.Strings("path"); err != nil {
		return err
	}
	if p.offsets, err = f.Ints("offset"); err != nil {
		return err
	}
	if p.sizes, err = f.Ints("size"); err != nil {
		return err
	}
	p.raws, err = f.Strings("raw")
	return err
}

func (p *partition) size() int64 {
	const own = 256
	return own + 2*int64(len(p.key)) + p.paths.Size() + p.raws.Size() + p.offsets.Size() + p.sizes.Size()
}

// target returns the reference in a row, or fs.ErrNotExist.
func (p *partition) target(row int64) (target reference.Target, err error) {
	raw, hasRaw := p.raws.At(row)
	path, hasPath := p.paths.At(row)
	offset, hasOffset := p.offsets.At(row)
	size, hasSize := p.sizes.At(row)
	// The table keeps the paths that it has resolved, and would keep their pages with them.
	path = strings.Clone(path)
	switch {
	case hasRaw:
		raw, err = decodeInline(raw)
		target = reference.Inline(raw)
	case !hasPath && size == 0:
		return target, fs.ErrNotExist
	case !hasPath:
		err = errors.New("it has a size, but no path")
	case hasOffset != hasSize:
		err = errors.New("it has only one of an offset and a size")
	case offset == 0 && size == 0:
		target = reference.Whole(path)
	default:
		target, err = reference.Span(path, offset, size)
	}
	if err != nil {
		return target, &fault.Corrupt{Key: p.key, Err: fmt.Errorf("row %d: %w", row, err)}
	}
	return target, nil
}
