// Package codecs holds the built-in codecs, a family in each folder, and below them in
// algorithm/ the compression and shuffling that knows nothing of Zarr.
//
// A new codec goes here, with its descriptor, and gets a line in the root package's
// registry.go. No other package knows a codec by name. A codec does no I/O.
package codecs
