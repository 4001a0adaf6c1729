package engine

import (
	"bufio"
	"cmp"
	"io"
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// Parts supplies the values of a write to one shard that is too large for memory. The
// shard's chain has to be Divided, and not Wrapped.
type Parts struct {
	// Each gives use all of the selected elements, in parts that share no chunk. It is
	// called again if the write has to be repeated.
	Each func(use func(nd.Selection, dtype.Values) error) error

	// File is scratch space for the encoded chunks.
	File interface {
		io.ReaderAt
		io.WriterAt
	}
}

// inParts replaces an object whose old bytes, if they count, are in body. Each part is written
// over what the parts before have made of the shard, which lies in the file in pieces.
func (w *writer) inParts(c *chain.Chain, whole *cell, old source, body io.ReadCloser, cond store.Condition) error {
	file := &pieces{out: bufio.NewWriterSize(io.NewOffsetWriter(w.Parts.File, 0), 256<<10)}
	var shard rope
	if body != nil {
		_, err := io.CopyN(file.out, body, old.size)
		if err := cmp.Or(err, file.out.Flush()); err != nil {
			return storekit.Early(err)
		}
		body.Close()
		file.size, shard = old.size, rope{{old: codec.Extent{Length: old.size}}}
	}
	err := w.Parts.Each(func(sel nd.Selection, values dtype.Values) error {
		var part cell
		objects := One(sel, values).split(w.Grid)
		objects.at(0, &part)
		sofar := shard.value(w.Parts.File)
		before := source{object: old.object}
		if shard != nil {
			before.file, before.length = sofar, sofar.Size()
		}
		return w.Budget.Bytes.With(w.ctx, part.regions.chunks(c)*c.Leaf().Bytes(), func() error {
			encoded, err := w.unit(c, part.regions, before, w.keeps(cond), w.inside(c, whole))
			defer encoded.release()
			if err == nil {
				shard, err = file.add(encoded, sofar)
			}
			return err
		})
	})
	if err != nil {
		return err
	}
	old.file = w.Parts.File
	return w.commit(shard, old, cond)
}

// pieces is the end of a file that holds the strands of a shard, in any order.
type pieces struct {
	out  *bufio.Writer
	size int64
}

// add returns a rope that was encoded over old as runs of the file alone, which old is already.
func (p *pieces) add(encoded rope, old *value) (runs rope, _ error) {
	for _, s := range encoded.value(old).strands {
		if s.old.Length > 0 {
			runs = append(runs, old.runs(s.old)...)
			continue
		}
		_, _ = p.out.Write(s.Bytes) // Flush repeats the error
		runs = append(runs, strand{old: codec.Extent{Offset: p.size, Length: s.size()}})
		p.size += s.size()
	}
	return runs, p.out.Flush()
}

// runs returns where part of v lies in its file, which holds all of it.
func (v *value) runs(e codec.Extent) (runs rope) {
	i, _ := slices.BinarySearch(v.starts, e.Offset+1)
	for i--; e.Length > 0; i++ {
		within := e.Offset - v.starts[i]
		n := min(e.Length, v.strands[i].old.Length-within)
		runs = append(runs, strand{old: codec.Extent{Offset: v.strands[i].old.Offset + within, Length: n}})
		e.Offset, e.Length = e.Offset+n, e.Length-n
	}
	return runs
}
