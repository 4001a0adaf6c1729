package cli

import (
	"context"

	"github.com/zarr/zarr/internal/app/picture"
)

// printPNG draws the selection. A picture has no legend, so a note gives the range.
func (j readJob) printPNG(ctx context.Context) error {
	bar := j.progress("drawing", noCount)
	r, finite, err := picture.WritePNG(ctx, j.w, j.view)
	bar.done()
	switch {
	case err != nil:
		return err
	case finite:
		j.notef("gozarr: the colours run from %.7g (dark) to %.7g (light)", r.Low, r.High)
	default:
		j.notef("gozarr: the selection has no finite value that is not missing")
	}
	return nil
}
