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
	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// A spool holds values between two passes. It has an object for each piece that a box of
// the one shares with a box of the other, unless the source stores nothing there.
//
// An object is the values in C order, strings after their lengths, and a checksum. One of
// only the fill value has no values. It never outlives its run, so the form may change.
type spool struct {
	*run
	name     int
	from, to nd.Grid
	around   box
}

func (s *spool) key(piece box) string {
	key := fmt.Appendf(nil, "%d/", s.name)
	for i, at := range piece.origin {
		key = fmt.Appendf(key, "%d.", s.to[i].Find(at))
	}
	key = append(key, "tile/"...)
	for i, at := range piece.origin {
		key = fmt.Appendf(key, "%d.", s.from[i].Find(at))
	}
	return string(key) + "piece"
}

func checksum(b []byte) uint32 { return crc32.Checksum(b, crc32.MakeTable(crc32.Castagnoli)) }

// write stores a box of the first grid.
func (s *spool) write(ctx context.Context, b frame, values dtype.Values) error {
	pieces, size := slices.Collect(b.split(s.to)), s.To.Type.Size()
	return s.run.to.Budget.Each(ctx, len(pieces), func(i int) error {
		piece := pieces[i]
		if !s.From.holds(piece) {
			return nil
		}
		scratch := buffer.Get(piece.len()*size + crc32.Size)
		defer buffer.Put(scratch)
		packed := dtype.Values{Bytes: scratch[:piece.len()*size]}
		if size == 0 {
			packed.Strings = make([]string, piece.len())
		}
		nd.Copy(piece.within(piece.packed()).InBuffer(packed), piece.within(b).InBuffer(values), size)
		data := packed.Bytes
		if nd.IsFill(packed, s.From.Fill) {
			data, packed.Strings = data[:0], nil
		}
		for _, text := range packed.Strings {
			data = append(binary.AppendUvarint(data, uint64(len(text))), text...)
		}
		data = binary.LittleEndian.AppendUint32(data, checksum(data))
		return temporary(s.Temp.Put(ctx, s.key(piece), bytes.NewReader(data), store.Condition{}))
	})
}

// read sets the values of b, which lies in one box of the second grid.
func (s *spool) read(ctx context.Context, b frame, dst dtype.Values) error {
	pieces, size := slices.Collect(b.split(s.from)), s.To.Type.Size()
	return s.run.from.Budget.Each(ctx, len(pieces), func(i int) error {
		// b may be less than the box that the piece was stored for.
		wanted, stored := pieces[i], s.around
		for _, grid := range []nd.Grid{s.from, s.to} {
			for coords := range wanted.cells(grid) {
				stored = stored.cut(grid, coords)
			}
		}
		from := nd.Repeat(s.From.Fill)
		if s.From.holds(stored) {
			values, scratch, err := s.load(ctx, stored)
			defer buffer.Put(scratch)
			if err != nil {
				return temporary(err)
			} else if len(values.Bytes)+len(values.Strings) > 0 {
				from = wanted.within(stored.packed()).InBuffer(values)
			}
		}
		nd.Copy(wanted.within(b).InBuffer(dst), from, size)
		return nil
	})
}

func (s *spool) load(ctx context.Context, piece box) (values dtype.Values, scratch []byte, err error) {
	key := s.key(piece)
	got, err := s.Temp.Get(ctx, key, store.GetOptions{})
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
	if s.To.Type.Size() > 0 || n == 0 {
		return dtype.Values{Bytes: scratch[:n]}, scratch, nil
	}
	values.Strings = make([]string, piece.len())
	text, at := string(scratch[:n]), 0
	for i := range values.Strings {
		length, width := binary.Uvarint(scratch[at:])
		at += width + int(length)
		values.Strings[i] = text[at-int(length) : at]
	}
	return values, scratch, nil
}

// clear removes what the spool holds. A nil spool holds nothing.
func (s *spool) clear(ctx context.Context) error {
	if s == nil {
		return nil
	}
	return temporary(Clear(ctx, store.Sub(s.Temp, fmt.Sprint(s.name)), s.run.to.Budget))
}

// temporary does not wrap its error, since a piece that is missing is no absent node.
func temporary(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return errors.New("the intermediate store (--temp): " + err.Error())
}

// Clear deletes all objects of an intermediate store.
func Clear(ctx context.Context, s store.Store, b *budget.Budget) error {
	return storekit.EachObject(ctx, b, s, "", func(e store.Entry) error { return s.Delete(ctx, e.Key, store.Condition{}) })
}
