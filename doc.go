// Package zarr reads and writes Zarr arrays, versions 2 and 3: chunked, compressed,
// N-dimensional arrays in files and object stores.
//
// Open a store from one of the packages below store/, or from a path or URL with
// the package location. Then open or create a node in it, and read or write values:
//
//	st, err := filestore.Open("era5.zarr")
//	a, err := zarr.OpenArray(ctx, st, "temperature")
//	v, err := zarr.Read[float32](ctx, a, zarr.At(0), zarr.Span(100, 200))
//
// Values are flat slices in C order: the last axis runs fastest. Handles are safe
// for concurrent use, and need no closing.
//
// # Errors
//
// An absent node matches [io/fs.ErrNotExist], and one that is in the way
// [io/fs.ErrExist]. What is not understood matches [errors.ErrUnsupported], and is an
// [*UnsupportedError] if it has a name. Damage is a [*CorruptError]. Only a chunk that
// is definitely absent reads as the fill value.
//
// This package imports neither net/http nor a cloud SDK.
package zarr
