package rechunk

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/store"
)

// A pass holds the values that it has read for the next, in the temporary store. It has an
// object for each piece that a box of the one shares with a box of the other, unless the
// source stores nothing there.
//
// An object is the values in C order, strings after their lengths, and a checksum. One of
// only the fill value has no values. It never outlives its run, so the form may change.
type pass struct {
	*run
	name     int
	from, to nd.Grid
	around   nd.Box
}

func (p *pass) key(piece nd.Box) string {
	key := fmt.Appendf(nil, "%d/", p.name)
	for i, at := range piece.Origin {
		key = fmt.Appendf(key, "%d.", p.to[i].Find(at))
	}
	key = append(key, "tile/"...)
	for i, at := range piece.Origin {
		key = fmt.Appendf(key, "%d.", p.from[i].Find(at))
	}
	return string(key) + "piece"
}

func checksum(b []byte) uint32 { return crc32.Checksum(b, crc32.MakeTable(crc32.Castagnoli)) }

// write stores a box of the first grid.
func (p *pass) write(ctx context.Context, b nd.Box, values dtype.Values) error {
	pieces, size := slices.Collect(b.Split(p.to)), p.To.Type.Size()
	return p.run.to.Budget().Each(ctx, len(pieces), func(i int) error {
		piece := pieces[i]
		if !p.Survey.Holds(piece) {
			return nil
		}
		scratch := buffer.Get(piece.Len()*size + crc32.Size)
		defer buffer.Put(scratch)
		packed := dtype.Values{Bytes: scratch[:piece.Len()*size]}
		if size == 0 {
			packed.Strings = make([]string, piece.Len())
		}
		nd.Copy(piece.Selection().InBuffer(packed), piece.Within(b).InBuffer(values), size)
		data := packed.Bytes
		if nd.IsFill(packed, p.From.Fill()) {
			data, packed.Strings = data[:0], nil
		}
		for _, text := range packed.Strings {
			data = append(binary.AppendUvarint(data, uint64(len(text))), text...)
		}
		data = binary.LittleEndian.AppendUint32(data, checksum(data))
		return temporary(p.Temp.Put(ctx, p.key(piece), bytes.NewReader(data), store.Condition{}))
	})
}

// read sets the values of b, which lies in one box of the second grid.
func (p *pass) read(ctx context.Context, b frame, dst dtype.Values) error {
	pieces, size := slices.Collect(b.Split(p.from)), p.To.Type.Size()
	return p.reading.Each(ctx, len(pieces), func(i int) error {
		// b may be less than the box that the piece was stored for.
		wanted, stored := pieces[i], p.around
		for _, grid := range []nd.Grid{p.from, p.to} {
			for coords := range wanted.Cells(grid).Positions() {
				stored = stored.Intersect(grid.Cell(coords))
			}
		}
		from := nd.Repeat(p.From.Fill())
		if p.Survey.Holds(stored) {
			values, scratch, err := p.load(ctx, stored)
			defer buffer.Put(scratch)
			if err != nil {
				return temporary(err)
			} else if len(values.Bytes)+len(values.Strings) > 0 {
				from = wanted.Within(stored).InBuffer(values)
			}
		}
		nd.Copy(b.places(wanted).InBuffer(dst), from, size)
		return nil
	})
}

func (p *pass) load(ctx context.Context, piece nd.Box) (values dtype.Values, scratch []byte, err error) {
	key := p.key(piece)
	got, err := p.Temp.Get(ctx, key, store.GetOptions{})
	if err != nil {
		return values, nil, err
	}
	defer got.Body.Close()
	scratch = buffer.Get(int(got.Length))
	if _, err := io.ReadFull(got.Body, scratch); err != nil {
		return values, scratch, err
	}
	n := len(scratch) - crc32.Size
	if n < 0 || checksum(scratch[:n]) != binary.LittleEndian.Uint32(scratch[n:]) {
		return values, scratch, fmt.Errorf("%s is damaged", key)
	}
	if p.To.Type.Size() > 0 || n == 0 {
		return dtype.Values{Bytes: scratch[:n]}, scratch, nil
	}
	values.Strings = make([]string, piece.Len())
	text, at := string(scratch[:n]), 0
	for i := range values.Strings {
		length, width := binary.Uvarint(scratch[at:])
		at += width + int(length)
		values.Strings[i] = text[at-int(length) : at]
	}
	return values, scratch, nil
}

// clear removes what the pass holds. A nil pass holds nothing.
func (p *pass) clear(ctx context.Context) error {
	if p == nil {
		return nil
	}
	return temporary(hierarchy.Clear(ctx, p.run.to.Budget(), p.Temp, fmt.Sprint(p.name)))
}

// temporary does not wrap its error, since a piece that is missing is no absent node.
func temporary(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return errors.New("the temporary store (Options.TempDir or TempStore): " + err.Error())
}
