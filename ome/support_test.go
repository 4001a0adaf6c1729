package ome_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/element/halve"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/ome"
)

var must = testkit.Must

func ok[T any](v T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		must(t, err)
		return v
	}
}

// specOf describes an image of uint16 whose axes are named by letters.
func specOf(names string, lengths ...int64) ome.Spec {
	spec := ome.Spec{DataType: dtype.Uint16}
	for i, name := range names {
		spec.Axes = append(spec.Axes, ome.Axis{Name: string(name), Length: lengths[i]})
	}
	return spec
}

// frameOf returns frame n of a camera with twelve bits, in which no pixel is 0.
func frameOf(spec ome.Spec, n int64) []uint16 {
	plane := spec.Axes[len(spec.Axes)-2:]
	frame, noise := make([]uint16, plane[0].Length*plane[1].Length), rand.NewPCG(uint64(n), 1)
	for i := range frame {
		frame[i] = uint16(noise.Uint64()%4095 + 1)
	}
	return frame
}

func write(t testing.TB, s *ome.Stream[uint16], spec ome.Spec, count int64) {
	t.Helper()
	for range count {
		frame := frameOf(spec, s.Frames())
		must(t, s.Write(t.Context(), frame))
		clear(frame)
	}
}

// frameAt returns the number of the frame that belongs at a position along the axes before y and x.
func frameAt(spec ome.Spec, at []int64) (n int64) {
	for i := range at {
		axis := i
		if spec.Order != nil {
			axis = slices.IndexFunc(spec.Axes, func(a ome.Axis) bool { return a.Name == spec.Order[i] })
		}
		n = n*spec.Axes[axis].Length + at[axis]
	}
	return n
}

// checkFrames fails unless the finest level has the first frames, and after them only frames or zeros.
// With exact, it has nothing but zeros after them.
func checkFrames(t testing.TB, m *ome.Image, spec ome.Spec, frames int64, exact bool) error {
	values, err := zarr.Read[uint16](t.Context(), m.Levels[0].Array)
	if err != nil {
		return err
	}
	return checkValues(values, m.Levels[0].Array.Shape(), spec, frames, exact)
}

func checkValues(values []uint16, shape []int64, spec ome.Spec, frames int64, exact bool) error {
	var found int64
	for at := range nd.Whole(shape[:len(shape)-2]).Positions() {
		n := frameAt(spec, at)
		want := frameOf(spec, n)
		got := values[:len(want)]
		values = values[len(want):]
		if n < frames {
			found++
		}
		for i := range want {
			if n < frames && got[i] != want[i] || n >= frames && got[i] != 0 && (exact || got[i] != want[i]) {
				return fmt.Errorf("with %d frames, pixel %d of frame %d at %v is %d, and was written as %d", frames, i, n, at, got[i], want[i])
			}
		}
	}
	if found != frames {
		return fmt.Errorf("the shape %v holds %d of %d frames", shape, found, frames)
	}
	return nil
}

// halvedBy returns the axes that level i halves.
func halvedBy(m *ome.Image, i int) (axes []bool) {
	for axis, scale := range m.Levels[i].Scale {
		axes = append(axes, scale == 2*m.Levels[i-1].Scale[axis])
	}
	return axes
}

func checkShapes(m *ome.Image) error {
	for i := 1; i < len(m.Levels); i++ {
		want := m.Levels[i-1].Array.Shape()
		for axis, halved := range halvedBy(m, i) {
			if halved {
				want[axis] = (want[axis] + 1) / 2
			}
		}
		if got := m.Levels[i].Array.Shape(); !slices.Equal(got, want) {
			return fmt.Errorf("level %d has the shape %v, want %v", i, got, want)
		}
	}
	return nil
}

// checkImage fails unless an image has just the first frames, and each level is the whole level before, halved at once.
func checkImage(t testing.TB, m *ome.Image, spec ome.Spec, frames int64) {
	t.Helper()
	must(t, checkFrames(t, m, spec, frames, true))
	must(t, checkShapes(m))
	kernel := ok(halve.New(dtype.Uint16, halve.Mean, nil))(t)
	for i := 1; i < len(m.Levels) && frames > 0; i++ {
		fine, got := ok(zarr.Read[uint16](t.Context(), m.Levels[i-1].Array))(t), ok(zarr.Read[uint16](t.Context(), m.Levels[i].Array))(t)
		want := make([]uint16, len(got))
		kernel.Apply(buffer.Bytes(want), buffer.Bytes(fine), m.Levels[i-1].Array.Shape(), halvedBy(m, i))
		if !slices.Equal(got, want) {
			t.Fatalf("with %d frames, level %d is %v, want %v", frames, i, got, want)
		}
	}
}
