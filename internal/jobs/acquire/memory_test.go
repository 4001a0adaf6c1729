package acquire

import (
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/convention/multiscale"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/proptest"
	"github.com/zarr/zarr/store/memstore"
)

// A frame is let in without room once no task runs, so only this shows that the plan has counted all that waits.
func TestNoOrderOrLayoutTakesMoreMemoryThanPlanned(t *testing.T) {
	proptest.Check(t, 60, func(t *proptest.T) {
		const names, side = "tczyx", 8
		finest := multiscale.Level{Shape: []int64{t.Between(1, 3), t.Between(1, 3), t.Between(1, 7), side, side}}
		finest.Scale = []float64{1, 1, float64(t.Between(1, 2)), 1, 1}
		spec := Spec{Type: dtype.Uint8, Levels: 3, Compressors: []codec.Config{}, Image: multiscale.Image{Levels: []multiscale.Level{finest}}}
		for axis, name := range names {
			spec.Image.Axes = append(spec.Image.Axes, multiscale.AxisNamed(string(name)))
			spec.Chunks = append(spec.Chunks, t.Between(1, 2)+int64(axis/3*3))
			spec.Shards = append(spec.Shards, spec.Chunks[axis]*t.Between(1, 3))
		}
		for _, axis := range t.Perm(3) {
			spec.Order = append(spec.Order, names[axis:axis+1])
		}
		s, err := Create(t.Context(), memstore.New(), "", spec, core.Options{Codecs: zarr.DefaultRegistry().Codecs})
		testkit.Must(t, err)
		defer s.Close(t.Context())
		s.memory.limit = int64(s.waiting())
		for range s.total {
			testkit.Must(t, s.Write(t.Context(), testkit.Noise(side*side)))
			s.crew.Lock()
			memory := s.memory
			s.crew.Unlock()
			if memory.held > memory.limit {
				t.Fatalf("after %d frames of %+v, the memory is %+v", s.Frames(), spec, memory)
			}
		}
		testkit.Must(t, s.Close(t.Context()))
		if s.memory.held != 0 || s.memory.backlog != 0 {
			t.Fatalf("at the end, the memory is %+v", s.memory)
		}
	})
}
