package transfer

import (
	"context"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/foreign/netcdf"
	"github.com/zarr/zarr/store"
)

// OpenNetCDF opens the netCDF or HDF5 file at key as a read-only group, whose arrays are its
// variables or datasets. It goes by the file's content, and leaves nothing to be closed.
// Once the file has changed, reads that reach it fail.
func OpenNetCDF(ctx context.Context, s store.Store, key string, opts ...zarr.Option) (*zarr.Group, error) {
	file, err := netcdf.Open(ctx, s, key)
	if err != nil {
		return nil, err
	}
	return zarr.OpenGroup(ctx, file, "", opts...)
}
