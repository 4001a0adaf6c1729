package netcdf

import (
	"context"

	"github.com/zarr/zarr/internal/foreign"
	"github.com/zarr/zarr/store"
)

func openHDF5(context.Context, *foreign.File) (store.Store, error) { return nil, ErrOtherFormat }
