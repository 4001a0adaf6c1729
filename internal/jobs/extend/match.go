package extend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
)

// A series is the variables that share a coordinate of the dimension, or the lack of one. A
// dataset has several if its groups have coordinates of their own.
type series struct {
	coordinate *variable // or nil
	variables  []*variable

	stored *labels // of the coordinate
	runs   runs
	length int64 // after the append
}

// A variable is an array of the destination.
type variable struct {
	path   string
	array  *core.Array // with its new shape, once that is known
	coding coding.Coding
	axis   int   // of the dimension, or -1
	length int64 // on that axis, as stored

	inputs  map[*dataset]*input
	changed runs // whose stored values are to be replaced
}

func (v *variable) growth(s *series) hierarchy.Growth {
	return hierarchy.Growth{Path: v.path, Axis: v.axis, From: v.length, To: s.length}
}

// An input is a variable's namesake in a source.
type input struct {
	array   *core.Array
	confirm func(context.Context) error // fails if it has changed since it was first read
	coding  coding.Coding
	axes    []int // of the variable, for each of its own
	length  int64 // along the dimension
}

// findVariables holds the arrays that have the dimension, and divides them into series.
func (j *job) findVariables(ctx context.Context, g *core.GroupAppend) error {
	d := j.destination
	growing := slices.DeleteFunc(slices.Clone(d.arrays), func(at string) bool { return !d.has(at, j.Dimension) })
	arrays, err := g.Hold(ctx, growing)
	if err != nil {
		return err
	}
	byCoordinate := map[string]*series{}
	for i, at := range growing {
		v := &variable{path: at, array: arrays[i], axis: slices.Index(arrays[i].DimensionNames, j.Dimension), inputs: map[*dataset]*input{}}
		if v.axis < 0 || slices.Contains(v.array.DimensionNames[v.axis+1:], j.Dimension) {
			return fmt.Errorf("%s cannot grow along %s, since it has the dimensions %q", at, j.Dimension, v.array.DimensionNames)
		}
		if v.coding, err = d.Coding(at); err != nil {
			return fmt.Errorf("%s: %w", at, err)
		}
		v.array, v.length = v.array.Sparing(v.coding.Marks), v.array.Shape[v.axis]
		key, labelled := d.Coordinate(at, j.Dimension)
		if !labelled {
			group, _ := meta.Split(at)
			key = meta.Join(group, j.Dimension)
		}
		s := cmp.Or(byCoordinate[key], new(series))
		byCoordinate[key] = s
		s.variables = append(s.variables, v)
		if labelled && key == at {
			s.coordinate = v
		}
	}
	topFirst := func(a, b string) int { return cmp.Or(meta.Depth(a)-meta.Depth(b), cmp.Compare(a, b)) }
	for _, key := range slices.SortedFunc(maps.Keys(byCoordinate), topFirst) {
		j.series = append(j.series, byCoordinate[key])
	}
	return j.findStatic()
}

// findStatic takes the other arrays that some source has too.
func (j *job) findStatic() (err error) {
	d := j.destination
	for _, at := range d.arrays {
		if d.has(at, j.Dimension) || !slices.ContainsFunc(j.sources, func(s *dataset) bool { return s.array(at) != nil }) {
			continue
		}
		v := &variable{path: at, axis: -1, inputs: map[*dataset]*input{}}
		if v.array, err = d.nodes[at].Readable(); err != nil {
			return err
		}
		if v.coding, err = d.Coding(at); err != nil {
			return fmt.Errorf("%s: %w", at, err)
		}
		v.array = v.array.Sparing(v.coding.Marks)
		j.static = append(j.static, v)
	}
	return nil
}

// match gives each variable its input from a source.
func (j *job) match(source *dataset) error {
	// A source that lacks the dimension altogether is one slice.
	slice := true
	for _, at := range source.arrays {
		has := source.has(at, j.Dimension)
		slice = slice && !has
		switch known := j.destination.array(at) != nil; {
		case has && !known:
			return fmt.Errorf("the destination has no variable %s", at)
		case has && !j.destination.has(at, j.Dimension):
			return fmt.Errorf("%s has the dimension %s, which it lacks in the destination", at, j.Dimension)
		case !known:
			j.notef("%s is left out: the destination lacks it, and it has no dimension %s", at, j.Dimension)
		}
	}
	for _, v := range j.static {
		if source.array(v.path) != nil {
			if err := j.addInput(v, source, false); err != nil {
				return fmt.Errorf("%s: %w", v.path, err)
			}
		}
	}
	return j.eachVariable(func(s *series, v *variable) error {
		if source.array(v.path) == nil {
			return fmt.Errorf("it lacks the variable %s, which has the dimension %s in the destination", v.path, j.Dimension)
		}
		if err := j.addInput(v, source, slice); err != nil {
			return fmt.Errorf("%s: %w", v.path, err)
		}
		if first := s.variables[0]; v.inputs[source].length != first.inputs[source].length {
			return fmt.Errorf("%s has the length %d in %s but %d in %s", j.Dimension, first.inputs[source].length, first.path, v.inputs[source].length, v.path)
		}
		if v.coding.Coarser(v.inputs[source].coding) {
			j.notef("%s is rounded to the destination's packing, which is coarser than the source's", v.path)
		}
		return nil
	})
}

func (j *job) addInput(v *variable, source *dataset, slice bool) error {
	array, err := source.array(v.path).Readable()
	if err != nil {
		return err
	}
	in := &input{length: 1}
	in.array, in.confirm = array.Witnessed()
	if in.axes, err = v.axesOf(array.Layout, slice); err != nil {
		return err
	}
	for own, axis := range in.axes {
		if length := array.Shape[own]; axis == v.axis {
			in.length = length
		} else if length != v.array.Shape[axis] {
			return fmt.Errorf("it has the length %d along %s, where the destination has %d", length, v.axisName(axis), v.array.Shape[axis])
		}
	}
	if in.coding, err = source.Coding(v.path); err != nil {
		return err
	}
	if err := v.coding.Check(in.coding); err != nil {
		return err
	}
	if err := v.coding.Recode(element.Make(v.array.Type, 0), in.coding, dtype.Values{}); err != nil {
		return fmt.Errorf("it has the type %s, and the destination %s: %w", array.Type, v.array.Type, err)
	}
	v.inputs[source] = in
	return nil
}

func (v *variable) axisName(axis int) string {
	if names := v.array.DimensionNames; names != nil && names[axis] != "" {
		return names[axis]
	}
	return fmt.Sprint("axis ", axis)
}

// axesOf pairs the axes of a namesake with the variable's, by their names.
func (v *variable) axesOf(l *layout.Layout, slice bool) (axes []int, err error) {
	names := func(l *layout.Layout) []string {
		return append(slices.Clone(l.DimensionNames), make([]string, len(l.Shape)-len(l.DimensionNames))...)
	}
	want, own := names(v.array.Layout), names(l)
	free := make([]bool, len(want))
	for axis := range free {
		free[axis] = !slice || axis != v.axis
	}
	for _, name := range own {
		for axis := range want {
			if free[axis] && want[axis] == name {
				axes, free[axis] = append(axes, axis), false
				break
			}
		}
	}
	if len(axes) < len(own) || slices.Contains(free, true) {
		return nil, fmt.Errorf("it has the dimensions %q, where the destination has %q", own, want)
	}
	return axes, nil
}

// fit fails unless the sources bring a variable to the length of its series. It may have had
// another length than the rest, if an append by other means has stopped halfway.
func (v *variable) fit(s *series) error {
	if v.length > s.length || s.runs.within(v.length, s.length).count() < s.length-v.length {
		return fmt.Errorf("%s has the length %d along %s, and the sources do not bring it to the %d of the others: resize it, or give the slices that are lacking",
			v.path, v.length, v.axisName(v.axis), s.length)
	}
	return nil
}

// confirmSources fails if a source has been replaced while it was read.
func (j *job) confirmSources(ctx context.Context) error {
	return j.eachVariable(func(s *series, v *variable) (err error) {
		for _, run := range s.runs.within(v.length, s.length) {
			if failure := v.inputs[run.source].confirm(ctx); failure != nil {
				err = errors.Join(err, v.blame(run.source, failure))
			}
		}
		return err
	})
}

func (v *variable) blame(source *dataset, err error) error {
	return fmt.Errorf("%s: %s: %w", source.name, v.path, err)
}
