package netcdf

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/foreign"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/store"
)

// classicNames has the forms by the fourth byte of a file.
var classicNames = map[byte]string{1: "a netCDF classic file", 2: "a netCDF 64-bit offset file", 5: "a netCDF CDF-5 file"}

const (
	// A record variable has a chunk for each record, unless that is smaller than
	// smallRecord. Then records are gathered, up to gatheredBytes.
	smallRecord, gatheredBytes = 16 << 10, 1 << 20
	// maxExtent keeps sums of sizes and offsets from overflowing.
	maxExtent = 1 << 60
)

var errTooLarge = errors.New("its header describes more values than a file can hold")

func openClassic(ctx context.Context, f *foreign.File, version byte) (store.Store, error) {
	h, err := readHeader(bufio.NewReader(&headerSource{ctx: ctx, file: f}), f.Size(), version)
	if err != nil {
		return nil, err
	}
	recordSize, err := h.settleRecords(f.Size())
	if err != nil {
		return nil, err
	}
	members := make([]foreign.Member, len(h.variables))
	for i, v := range h.variables {
		members[i] = foreign.Member{Name: v.name, Node: foreign.Known(h.node(v, recordSize))}
	}
	root := foreign.Group(classicAttributes(h.attributes), foreign.Known(members, nil))
	return foreign.Present(foreign.Kind{Name: classicNames[version]}, f, root), nil
}

// A headerSource reads a file from its start in requests that grow, since a header does not tell its length.
type headerSource struct {
	ctx    context.Context
	file   *foreign.File
	next   int64
	unread []byte
}

func (s *headerSource) Read(p []byte) (int, error) {
	if len(s.unread) == 0 {
		r := store.Range{Offset: s.next, Length: min(max(3*s.next, 16<<10), s.file.Size()-s.next)}
		if r.Length == 0 {
			return 0, io.EOF
		}
		got, err := s.file.Structure().Get(s.ctx, s.file.Key(), store.GetOptions{Range: r})
		if err != nil {
			return 0, err
		}
		defer got.Body.Close()
		data := make([]byte, r.Length)
		if _, err := io.ReadFull(got.Body, data); err != nil {
			return 0, err
		}
		s.next, s.unread = s.next+r.Length, data
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

func (h *header) hasRecords(v variable) bool {
	return len(v.dimensions) > 0 && h.dimensions[v.dimensions[0]].length == 0
}

// settleRecords checks the variables' dimensions, and returns the distance between
// two records. It counts the records of a file that was streamed.
func (h *header) settleRecords(fileSize int64) (recordSize int64, _ error) {
	var count, first, lastPadding int64
	for _, v := range h.variables {
		factors := []int64{int64(v.typ.Size())}
		for axis, id := range v.dimensions {
			switch {
			case id >= int64(len(h.dimensions)):
				return 0, fmt.Errorf("its header is damaged: %q has the dimension %d of %d", v.name, id, len(h.dimensions))
			case h.dimensions[id].length > 0:
				factors = append(factors, h.dimensions[id].length)
			case axis > 0:
				return 0, fmt.Errorf("its header is damaged: the unlimited dimension is not the first of %q", v.name)
			}
		}
		size, ok := nd.Product(maxExtent-recordSize, factors...)
		if !ok {
			return 0, errTooLarge
		}
		if h.hasRecords(v) {
			if count++; count == 1 || v.begin < first {
				first = v.begin
			}
			recordSize, lastPadding = recordSize+roundUp(size), roundUp(size)-size
		}
	}
	if count == 1 { // the one case in which records are not padded
		recordSize, lastPadding = recordSize-lastPadding, 0
	}
	if h.records < 0 && count > 0 {
		h.records = max(fileSize+lastPadding-first, 0) / recordSize
	}
	if _, ok := nd.Product(maxExtent, max(h.records, 0), recordSize); !ok {
		return 0, errTooLarge
	}
	return recordSize, nil
}

func (h *header) node(v variable, recordSize int64) (*foreign.Node, error) {
	if len(v.dimensions) > maxRank {
		return nil, fault.FixedLimit(fmt.Sprintf("the rank %d", len(v.dimensions)), maxRank)
	} else if v.begin < h.size {
		return nil, fmt.Errorf("the file's header is damaged: it puts the values at byte %d, which is within it", v.begin)
	}
	a := foreign.Array{Type: v.typ, BigEndian: true, Fill: defaultFill(v.typ), Attributes: classicAttributes(v.attributes)}
	for _, id := range v.dimensions {
		a.Shape = append(a.Shape, h.dimensions[id].length)
		a.Dimensions = append(a.Dimensions, validText([]byte(h.dimensions[id].name)))
	}
	rows := foreign.Rows{Offset: v.begin, Shape: a.Shape, ElementSize: int64(v.typ.Size())}
	elements := slabBytes / rows.ElementSize
	if h.hasRecords(v) {
		a.Shape[0], rows.Stride = h.records, recordSize
		if record := rows.RowBytes(); record < smallRecord {
			elements = gatheredBytes / rows.ElementSize
		} else {
			elements = min(elements, record/rows.ElementSize)
		}
	}
	rows.ChunkShape = foreign.Slab(a.Shape, elements)
	a.ChunkShape = rows.ChunkShape

	if i := slices.IndexFunc(v.attributes, func(a attribute) bool { return a.name == fillAttribute }); i >= 0 && v.typ == char {
		copy(a.Fill.Bytes, v.attributes[i].data)
	}
	if marker := markMissing(&a); marker != nil {
		a.Fill = *marker
	}
	return a.Node(foreign.Known[foreign.Chunks](rows, nil))
}

func classicAttributes(list []attribute) (attributes jsondoc.Object) {
	for _, a := range list {
		m := jsondoc.Member{Name: validText([]byte(a.name))}
		if a.typ == char {
			m.Value = charText(a.data)
		} else {
			values := dtype.Values{Bytes: slices.Clone(a.data)}
			element.BigEndian(a.typ).Swap(values.Bytes, a.data)
			m.Value = nested(flatShape(int64(element.Len(a.typ, values))), func(dst []byte, i int) []byte { return appendValue(dst, a.typ, values, i) })
		}
		attributes = append(attributes, m)
	}
	return attributes
}
