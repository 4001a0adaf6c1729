// Package codecs holds the built-in codecs, a family in each folder, and below them in
// algorithm/ the compression and shuffling that knows nothing of Zarr.
//
// A new codec goes here, and is listed with its descriptor in its family's Codecs. The
// root package's registry.go gathers those. Other packages ask a codec's descriptor what
// it is, and keep no table of names. A codec does no I/O.
package codecs
