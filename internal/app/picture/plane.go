package picture

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
)

// maxPixels bounds a PNG, which takes a byte of memory for each.
const maxPixels = 1 << 28

// Plane returns the two axes that make the best picture of an array with at least two:
// the last ones, passing over short ones such as the channels of a colour image.
func Plane(shape []int64) (y, x int) {
	for _, short := range []int64{4, 1} {
		var long []int
		for axis, length := range shape {
			if length > short {
				long = append(long, axis)
			}
		}
		if n := len(long); n >= 2 {
			return long[n-2], long[n-1]
		}
	}
	return len(shape) - 2, len(shape) - 1
}

// checkPlane fails unless the picked elements make a picture.
func checkPlane(shape []int64, picks index.Picks) error {
	picked := picks.Shape()
	var problem string
	switch {
	case len(shape) < 2:
		return fmt.Errorf("a picture needs two dimensions, and the array has %d: try --format text, or gozarr serve for a plot", len(shape))
	case slices.Contains(shape, 0):
		return fmt.Errorf("an array of shape %v has nothing to draw", shape)
	case len(picked) != 2:
		problem = "a picture needs two dimensions"
	case slices.Contains(picked, 0):
		problem = "a picture cannot be empty"
	case !nd.Fits(picked, maxPixels):
		problem = fmt.Sprintf("a picture has at most %d pixels", maxPixels)
	default:
		return nil
	}
	return fmt.Errorf("%s, and the selection has the shape %v: try -s '%s'", problem, picked, suggest(shape, picks))
}

// suggest returns a selection that makes a picture, and stays near the picked elements.
func suggest(shape []int64, picks index.Picks) string {
	// The plane lies along axes that the user left open, if there are enough of them.
	first, open := make([]int64, len(shape)), slices.Clone(shape)
	for _, p := range picks {
		if p.Width == 0 && p.Count > 0 {
			first[p.Axis] = p.Start
		}
		if p.Dropped && len(picks.Shape()) >= 2 {
			open[p.Axis] = 1
		}
	}
	y, x := Plane(open)
	terms := make([]string, len(shape))
	for axis := range terms {
		terms[axis] = fmt.Sprint(first[axis])
	}
	_, fits := nd.Product(maxPixels, shape[y], shape[x])
	for _, axis := range []int{y, x} {
		// A corner is quick to read, where a stride would still decode every chunk.
		const side = 4096
		terms[axis] = ":"
		if !fits && shape[axis] > side {
			terms[axis] = fmt.Sprintf("%d:%d", first[axis], first[axis]+side)
		}
	}
	return strings.Join(terms, ",")
}
