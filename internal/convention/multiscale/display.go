package multiscale

import (
	"math"

	"github.com/zarr/zarr/dtype"
)

// A Display says how one channel is shown.
type Display struct {
	Label  string
	Color  string  // as "RRGGBB", or ""
	Window *Window // or nil
	Hidden bool
}

// A Window has the values that are shown darkest and brightest, among those that a channel can have.
type Window struct{ Start, End, Min, Max float64 }

// FullWindow returns the window of a channel whose values nobody has looked at: all that an integer type holds, and otherwise 0 to 1.
func FullWindow(t dtype.Type) *Window {
	least, most := 0.0, 1.0
	switch count := math.Exp2(float64(8 * t.Size())); t.Kind() {
	case dtype.KindUint:
		most = count - 1
	case dtype.KindInt:
		least, most = -count/2, count/2-1
	}
	return &Window{least, most, least, most}
}

// DefaultColor returns the colour of channel i of n, for one that has none.
func DefaultColor(i, n int) string {
	if n == 1 {
		return "FFFFFF"
	}
	colors := []string{"00FF00", "FF00FF", "00FFFF", "FF0000", "FFFF00", "0000FF"}
	return colors[i%len(colors)]
}
