package zarr

import "context"

// SetDimensionNames gives each axis a name, or none for "". In v2 the names are the attribute
// _ARRAY_DIMENSIONS, which has to name all axes or none. An array with documents of both
// versions gets them in both.
//
// It changes nothing else, and loses no edit that another writer makes meanwhile. Other handles
// stay valid, and show the names after [Node.Refresh]. Like [Array.Resize], it waits for an append
// or a resize that is under way, or fails where the store has no locks.
//
// It refuses an array that cannot be written, and one of netCDF's, which keeps its own record
// of the dimensions.
func (a *Array) SetDimensionNames(ctx context.Context, names ...string) error {
	return a.core().SetDimensionNames(ctx, names)
}
