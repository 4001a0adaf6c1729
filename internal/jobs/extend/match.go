package extend

import (
	"cmp"
	"context"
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
	"github.com/zarr/zarr/internal/jobs/join"
)

// A series is the variables that share a coordinate of the dimension, or the lack of one. A
// dataset has several if its groups have coordinates of their own.
type series struct {
	coordinate *variable // or nil
	variables  []*variable

	stored *labels // of the coordinate, or of its end
	runs   runs
	length int64 // after the append
}

// A variable is an array of the destination.
type variable struct {
	path       string
	dimensions []string    // a name, or "", for each axis
	array      *core.Array // with its new shape, once that is known
	coding     coding.Coding
	axis       int   // of the dimension, or -1
	length     int64 // on that axis, as stored

	member *join.Member // its namesake in the sources
	axes   []int        // of the variable, for each of a source's
	parts  []join.Part  // by the numbers of the sources
	// spelled is the type of each text if the sources have one more axis, for its characters, and is otherwise zero.
	spelled dtype.Type

	changed runs // whose stored values are to be replaced
}

// count returns how many slices a source has.
func (v *variable) count(source int) int64 { return v.parts[source].Length }

func (v *variable) growth(s *series) hierarchy.Growth {
	return hierarchy.Growth{Path: v.path, Axis: v.axis, From: v.length, To: s.length}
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
		v := &variable{path: at, array: arrays[i], dimensions: dimensionsOf(arrays[i].Layout)}
		if axes := d.album.Axes(at); len(axes) == len(v.dimensions) {
			v.dimensions = axes
		}
		if v.axis = slices.Index(v.dimensions, j.Dimension); v.axis < 0 || slices.Contains(v.dimensions[v.axis+1:], j.Dimension) {
			return fmt.Errorf("%s cannot grow along %s, since it has the dimensions %q", at, j.Dimension, v.dimensions)
		}
		if v.coding, err = d.Coding(at); err != nil {
			return fmt.Errorf("%s: %w", at, err)
		}
		v.array, v.length = v.array.Sparing(v.coding.Marks), v.array.Shape[v.axis]
		key, labelled := d.Coordinate(at, j.Dimension)
		if !labelled {
			group, _ := meta.Split(at)
			if image, ok := d.album.Holder(at); ok { // whose labels may well repeat, and are then no rerun
				group = image
			}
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

// findStatic takes the other arrays that the sources have too.
func (j *job) findStatic() (err error) {
	d := j.destination
	for _, at := range d.arrays {
		if d.has(at, j.Dimension) || j.sources.Member(at) == nil {
			continue
		}
		v := &variable{path: at, dimensions: d.dimensions(at), axis: -1}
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

// match pairs the variables with their namesakes.
func (j *job) match(ctx context.Context) error {
	// Sources that lack the dimension altogether are one slice each.
	single := !slices.ContainsFunc(j.sources.Members, func(m *join.Member) bool { return m.Node.Array && m.Axis >= 0 })
	for _, m := range j.sources.Members {
		switch known := slices.Contains(j.destination.arrays, m.Name); {
		case !m.Node.Array:
		case !known && m.Axis == join.Static:
			j.notef("%s is left out: the destination lacks it, and it has no dimension %s", m.Name, j.Dimension)
		case !known:
			return fmt.Errorf("%s: the destination has no variable %s; %s", j.sources, m.Name, copyAlike("Options.Variables"))
		case m.Axis >= 0 && !j.destination.has(m.Name, j.Dimension):
			return fmt.Errorf("%s: %s has the dimension %s, which it lacks in the destination", j.sources, m.Name, j.Dimension)
		}
	}
	for _, v := range j.static {
		if err := j.pair(ctx, v, false); err != nil {
			return err
		}
	}
	return j.eachVariable(func(s *series, v *variable) error {
		if err := j.pair(ctx, v, single); err != nil {
			return err
		}
		for i, part := range v.parts {
			if first := s.variables[0]; v.count(i) != first.count(i) {
				return fmt.Errorf("%s: %s has the length %d in %s but %d in %s", part.Source(), j.Dimension, first.count(i), first.path, v.count(i), v.path)
			}
			if v.coding.Coarser(part.Coding()) {
				j.notef("%s is rounded to the destination's packing, which is coarser than the source's", v.path)
			}
		}
		return nil
	})
}

// pair fails unless the sources have a variable's dimensions and quantity.
func (j *job) pair(ctx context.Context, v *variable, single bool) error {
	if v.member = j.sources.Member(v.path); v.member == nil || !v.member.Node.Array {
		return fmt.Errorf("%s: it lacks the variable %s", j.sources, v.path)
	}
	v.parts = v.member.Parts
	first, err := v.member.Open(ctx, v.parts[0])
	if err != nil {
		return err
	}
	own := v.member.Dimensions
	v.axes, err = v.axesOf(own, single)
	// Classic netCDF has no other way to store texts, and xarray joins the characters when it writes Zarr.
	if last := len(own) - 1; err != nil && last >= 0 && element.IsText(v.array.Type) && element.IsCharacter(first.Type) {
		if axes, other := v.axesOf(own[:last], single); other == nil {
			v.axes = axes
			v.spelled, err = dtype.FixedBytes(int(first.Shape[last]))
		}
	}
	if err != nil && len(own) > len(v.array.Shape) {
		return v.blame(0, fmt.Errorf("%w; %s", err, copyAlike("Options.Where")))
	} else if err != nil {
		return v.blame(0, err)
	}
	for own, axis := range v.axes {
		if length := first.Shape[own]; axis != v.axis && length != v.array.Shape[axis] {
			return v.blame(0, fmt.Errorf("it has the length %d along %s, where the destination has %d; %s",
				length, v.axisName(axis), v.array.Shape[axis], copyAlike("Options.Where")))
		}
	}
	for i, part := range v.parts {
		if err := v.coding.Check(part.Coding()); err != nil {
			return v.blame(i, err)
		}
	}
	return nil
}

func (v *variable) axisName(axis int) string {
	return cmp.Or(v.dimensions[axis], fmt.Sprint("axis ", axis))
}

// dimensionsOf returns a name for each axis, which may be "".
func dimensionsOf(l *layout.Layout) []string {
	return append(slices.Clone(l.DimensionNames), make([]string, len(l.Shape)-len(l.DimensionNames))...)
}

// axesOf pairs the axes of a namesake with the variable's, by their names.
func (v *variable) axesOf(own []string, single bool) (axes []int, err error) {
	want := v.dimensions
	free := make([]bool, len(want))
	for axis := range free {
		free[axis] = !single || axis != v.axis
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

// codingOf returns that of the values which are read from a source.
func (v *variable) codingOf(source int) coding.Coding {
	if v.spelled != (dtype.Type{}) {
		return coding.Plain(v.spelled)
	}
	return v.parts[source].Coding()
}

func (v *variable) blame(source int, err error) error {
	return fmt.Errorf("%s: %s: %w", v.parts[source].Source(), v.path, err)
}

// copyAlike is the way out where an option of the copy that made the destination may be the cause.
func copyAlike(option string) string {
	return "if the destination was made with " + option + ", copy each source in the same way, and append the copy"
}
