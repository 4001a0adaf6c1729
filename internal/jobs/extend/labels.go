package extend

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
)

// maxLabelBytes bounds the values of a coordinate, which are held in memory.
const maxLabelBytes = 1 << 30

// labels are values of a coordinate, in the destination's coding.
type labels struct {
	coding coding.Coding
	values dtype.Values
	start  int64 // the position of the first
	count  int
	width  int // the elements of each: more than one for the characters of a text
}

func (l *labels) numeric() bool { return l.width == 1 && l.coding.HasNumbers() }

func (l *labels) bytes(i int) []byte {
	if size := l.coding.Stored.Size() * l.width; size > 0 {
		return l.values.Bytes[i*size:][:size]
	}
	return element.At(l.coding.Stored, l.values, i)
}

// A label is one of them.
type label struct {
	*labels
	i int
}

func (a label) compare(b label) int {
	if a.numeric() {
		return compareNumbers(a.coding, a.values, a.i, b.values, b.i)
	}
	return bytes.Compare(a.bytes(a.i), b.bytes(b.i))
}

func (a label) String() string {
	if a.width > 1 {
		return fmt.Sprintf("%q", bytes.TrimRight(a.bytes(a.i), "\x00 "))
	}
	return string(a.coding.AppendText(nil, a.values, a.i))
}

// direction returns 1 if numbers rise strictly, -1 if they fall so, and otherwise 0.
func (l *labels) direction() int {
	if !l.numeric() || l.count < 2 {
		return 0
	}
	sign := label{l, 1}.compare(label{l, 0})
	for i := 2; i < l.count; i++ {
		if (label{l, i}).compare(label{l, i - 1}) != sign {
			return 0
		}
	}
	return sign
}

// readLabels reads the values of a coordinate from start up to end with read.
func (v *variable) readLabels(start, end int64, read func(nd.Box, dtype.Values) error) (*labels, error) {
	b := nd.Whole(slices.Concat([]int64{end - start}, v.array.Shape[1:]))
	b.Origin[0] = start
	if !nd.Fits(b.Shape, element.Fitting(v.array.Type, maxLabelBytes)) {
		return nil, fault.FixedLimit("the bytes of the coordinate "+v.path, maxLabelBytes)
	}
	l := &labels{v.coding, element.Make(v.array.Type, b.Len()), start, int(end - start), nd.Whole(b.Shape[1:]).Len()}
	if b.Empty() {
		return l, nil
	}
	return l, read(b, l.values)
}

// leastObjects is how many of a time coordinate's objects are read, however late the sources are.
const leastObjects = 32

// readStored reads the destination's labels. Of a time that rises it reads back only as far as the
// arrivals reach, since xarray makes its chunks no longer than the first day.
func (v *variable) readStored(ctx context.Context, arrivals []arrival, isTime bool) (*labels, error) {
	count := v.length
	if isTime && len(v.array.Shape) == 1 && v.length > leastObjects {
		count = min(v.array.Grid.Cell([]int64{0}).Shape[0], v.length/leastObjects+1) * leastObjects
	}
	for {
		l, err := v.readLabels(max(v.length-count, 0), v.length, func(b nd.Box, dst dtype.Values) error { return v.array.Read(ctx, picksOf(b), dst) })
		if err != nil {
			return nil, err
		} else if at := l.missing(); at >= 0 {
			return nil, fmt.Errorf("the coordinate %s has a missing value at position %d, so nothing can be placed by it", v.path, l.start+int64(at))
		}
		earlier := func(a arrival) bool { return label{a.labels, 0}.compare(label{l, 0}) < 0 }
		if l.start == 0 || l.direction() > 0 && !slices.ContainsFunc(arrivals, earlier) {
			return l, nil
		}
		count *= 8
	}
}

// missing returns the position of a number that is missing, or -1.
func (l *labels) missing() int {
	if l.numeric() {
		for start := range l.coding.Missing(l.values) {
			return start
		}
	}
	return -1
}
