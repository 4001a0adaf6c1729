package cli

import (
	"context"

	"github.com/zarr/zarr/internal/app/picture"
	"github.com/zarr/zarr/internal/jobs/meaning"
)

// printPNG draws the selection. A picture has no legend, so a note gives the range.
func (j readJob) printPNG(ctx context.Context) error {
	c, err := j.finder.Coding(ctx)
	if j.raw {
		// The marks stay, since they would otherwise take all the colours.
		c.Numbers, c.Packed, c.Clock = c.Stored, false, nil
	} else if err != nil {
		return withRawHint(err)
	}
	bar := j.progress("drawing", noCount)
	r, finite, err := picture.WritePNG(ctx, j.w, j.stored, c)
	bar.done()
	switch {
	case err != nil:
		return err
	case finite && meaning.CountsTime(c):
		j.notef("gozarr: the colours run from %.7g (dark) to %.7g (light) %s", r.Low, r.High, c.Units)
	case finite:
		j.notef("gozarr: the colours run from %.7g (dark) to %.7g (light)", r.Low, r.High)
	default:
		j.notef("gozarr: the selection has no finite value that is not missing")
	}
	return nil
}
