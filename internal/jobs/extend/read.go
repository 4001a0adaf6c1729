package extend

import (
	"context"
	"fmt"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
)

// feed gives use the values of runs, as the variable stores them, in boxes that divide none of its objects.
func (j *job) feed(ctx context.Context, v *variable, rs runs, use func(nd.Box, dtype.Values) error) error {
	var buf element.Buffer
	t := v.array.Type
	for stretch := range rs.stretches() {
		whole := v.box(stretch)
		if whole.Empty() {
			continue
		}
		size := element.Expected(t)
		for _, r := range stretch {
			size = max(size, element.Expected(v.codingOf(r.source).Stored))
		}
		limit := max(j.scan.Memory.Size()/size, 1)
		if t.Size() == 0 {
			limit = 1 // the size of strings shows only once they are read, so they go one object at a time
		}
		progress := j.scan.Expect(nd.Volume(whole.Shape) * float64(size))
		for b := range picksOf(nd.Whole(v.array.Shape)).Blocks(whole, v.array.Grid, limit) {
			values := buf.Take(t, b.Len())
			if err := v.read(ctx, stretch, b, values); err != nil {
				return err
			}
			if err := use(b, values); err != nil {
				return err
			}
			progress.Add(float64(b.Len())*float64(size), 0)
		}
	}
	return nil
}

// box returns the place of runs without a gap.
func (v *variable) box(stretch runs) nd.Box {
	b := nd.Whole(slices.Clone(v.array.Shape))
	if v.axis >= 0 {
		b.Origin[v.axis], b.Shape[v.axis] = stretch[0].at, stretch[len(stretch)-1].end()-stretch[0].at
	}
	return b
}

// around returns the products of the lengths before and after the variable's axis.
func (v *variable) around(shape []int64) (outer, inner int) {
	return nd.Whole(shape[:max(v.axis, 0)]).Len(), nd.Whole(shape[v.axis+1:]).Len()
}

// read sets the values of a box that the runs cover.
func (v *variable) read(ctx context.Context, rs runs, b nd.Box, dst dtype.Values) error {
	if v.axis < 0 {
		return v.readSource(ctx, rs[0].source, b, dst)
	}
	t, start, length := v.array.Type, b.Origin[v.axis], b.Shape[v.axis]
	outer, inner := v.around(b.Shape)
	for _, r := range rs.within(start, start+length) {
		part := nd.Box{Origin: slices.Clone(b.Origin), Shape: slices.Clone(b.Shape)}
		part.Origin[v.axis], part.Shape[v.axis] = r.from, r.count
		first, row := int(r.at-start)*inner, int(r.count)*inner
		if outer == 1 || r.count == length {
			if err := v.readSource(ctx, r.source, part, element.Slice(t, dst, first, first+part.Len())); err != nil {
				return err
			}
			continue
		}
		values, release := element.Scratch(t, part.Len())
		err := v.readSource(ctx, r.source, part, values)
		for i := 0; i < outer && err == nil; i++ {
			at := i*int(length)*inner + first
			err = element.Copy(element.Slice(t, dst, at, at+row), element.Slice(t, values, i*row, (i+1)*row))
		}
		release()
		if err != nil {
			return err
		}
	}
	return nil
}

// readSource reads a box of a source, with the variable's order of axes and its coding.
func (v *variable) readSource(ctx context.Context, source int, b nd.Box, dst dtype.Values) error {
	array, err := v.member.Open(ctx, v.parts[source])
	if err != nil {
		return err
	}
	from, axes, all := v.codingOf(source), v.axes, b.Selection()
	if len(array.Shape) > len(axes) { // the last is that of the characters
		axes = append(slices.Clone(axes), len(b.Shape))
		all = nd.Box{Origin: append(slices.Clone(b.Origin), 0), Shape: append(slices.Clone(b.Shape), int64(v.spelled.Size()))}.Selection()
	}
	var sel nd.Selection
	for own, axis := range axes {
		dim := all.Dims[axis]
		dim.Axis = own
		sel.Dims = append(sel.Dims, dim)
	}
	values, recode := dst, !v.coding.Equal(from)
	if recode {
		var release func()
		values, release = element.Scratch(from.Stored, b.Len())
		defer release()
	}
	if err := array.ReadInto(ctx, sel, values, 0); err != nil {
		return v.blame(source, err)
	} else if !recode {
		return nil
	}
	if err := v.coding.Recode(dst, from, values); err != nil {
		return v.blame(source, fmt.Errorf("%w; a copy of the destination and the new sources with Options.Concat gets a type that holds both", err))
	}
	return nil
}
