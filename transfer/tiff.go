package transfer

import (
	"context"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/foreign/tiff"
	"github.com/zarr/zarr/store"
)

// OpenTIFF opens the TIFF file at key as a read-only OME-Zarr image, whose finest level is the
// array "0". A file with several images has them at "series/N" as well. Other files that an
// OME-TIFF file names are read from its folder in s. It goes by the file's content, and leaves
// nothing to be closed. Once a file has changed, reads that reach it fail.
func OpenTIFF(ctx context.Context, s store.Store, key string, opts ...zarr.Option) (*zarr.Group, error) {
	file, err := tiff.Open(ctx, s, key)
	if err != nil {
		return nil, err
	}
	return zarr.OpenGroup(ctx, file, "", opts...)
}
