package multiscale

import (
	"fmt"
	"testing"
)

func TestALevelHalvesTheAxesThatAreUnderTwiceTheFinest(t *testing.T) {
	for _, c := range []struct {
		zUnit string
		scale []float64
		depth int64
		want  string
	}{
		{"micrometer", []float64{2, 0.5, 0.5}, 9, "[9 5 4][9 3 2][5 2 1]"},
		{"micrometer", []float64{0.5, 1, 1}, 9, "[5 9 8][3 5 4][2 3 2]"},
		{"micrometer", []float64{0.1, 1, 1}, 1, "[1 5 4][1 3 2][1 2 1]"},
		{"nanometer", []float64{900, 0.5, 0.5}, 9, "[5 5 4][3 3 2][2 2 1]"},
		{"", []float64{1, 0.5, 0.5}, 9, "[9 5 4][5 3 2][3 2 1]"},
		{"", []float64{1, 8, 8}, 9, "[5 5 4][3 3 2][2 2 1]"},
	} {
		l := Level{Shape: []int64{c.depth, 9, 8}, Transform: Transform{Scale: c.scale}}
		m, got := Image{Axes: []Axis{{"z", Space, c.zUnit}, {"y", Space, "micrometer"}, {"x", Space, "micrometer"}}, Levels: []Level{l}}, ""
		for range 3 {
			l = m.Coarser(l)
			got += fmt.Sprint(l.Shape)
		}
		if got != c.want {
			t.Errorf("%v in %q gives %s, want %s", c.scale, c.zUnit, got, c.want)
		}
	}
}
