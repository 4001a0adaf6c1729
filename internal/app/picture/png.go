package picture

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"

	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/scan"
)

const (
	scanMemory = 64 << 20

	// A picture of up to maxKept pixels keeps its numbers; a larger one reads them twice.
	maxKept = 1 << 24

	transparent = Shades
)

// WritePNG draws what the picked elements stand for, a pixel each and the first row on top, and returns
// the range of the colours. finite is false if no value had a part in that range. Elements
// that make no picture get an error with advice.
func WritePNG(ctx context.Context, w io.Writer, v *scan.Selection, c coding.Coding) (r Range, finite bool, err error) {
	return writePNG(ctx, w, v, c, maxKept)
}

// A patch is the numbers of a box of the picture.
type patch struct {
	box     image.Rectangle
	numbers []float64
}

func writePNG(ctx context.Context, w io.Writer, v *scan.Selection, c coding.Coding, maxKept int) (r Range, finite bool, err error) {
	a, picks := v.Core, v.Picks
	if !Drawable(a.Type) {
		return r, false, fmt.Errorf("a picture needs numbers, and the array holds %s: try --format text", a.Type)
	}
	if err := checkPlane(a.Shape, picks); err != nil {
		return r, false, err
	}
	var palette color.Palette
	for _, c := range append(Colormaps()[0].Colors(), color.NRGBA{}) {
		palette = append(palette, c)
	}
	shape := picks.Shape()
	img := image.NewPaletted(image.Rect(0, 0, int(shape[1]), int(shape[0])), palette)
	keep := len(img.Pix) <= maxKept

	var survey Survey
	var kept []patch
	err = eachPatch(ctx, v, c, func(p patch) {
		survey.Add(p.numbers)
		if keep {
			kept = append(kept, p)
		}
	})
	r, finite = survey.Range()
	for _, p := range kept {
		p.paint(img, r)
	}
	if err == nil && !keep {
		err = eachPatch(ctx, v, c, func(p patch) { p.paint(img, r) })
	}
	if err != nil {
		return r, false, err
	}
	return r, finite, png.Encode(w, img)
}

func eachPatch(ctx context.Context, v *scan.Selection, c coding.Coding, use func(patch)) error {
	memory := int64(scanMemory / 8 * min(v.Type().Size(), 8)) // each element becomes eight bytes
	return scan.NewJob(memory, nil).Reader(v).Blocks(ctx, func(t scan.Tile) error {
		numbers, err := Numbers(c, t.Values)
		if err == nil {
			corner := image.Pt(int(t.Origin[1]), int(t.Origin[0]))
			use(patch{image.Rect(0, 0, int(t.Shape[1]), int(t.Shape[0])).Add(corner), numbers})
		}
		return err
	})
}

func (p patch) paint(img *image.Paletted, r Range) {
	width := p.box.Dx()
	for y := range p.box.Dy() {
		row := img.Pix[img.PixOffset(p.box.Min.X, p.box.Min.Y+y):]
		for x, number := range p.numbers[y*width:][:width] {
			row[x] = transparent
			if !math.IsNaN(number) {
				row[x] = r.Shade(number)
			}
		}
	}
}
