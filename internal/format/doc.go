// Package format holds what Zarr's documents mean, in either version: their members
// (meta), a list of codecs bound to a type and shape (chain), a whole array bound to
// its grid and keys (layout), and the documents of a new array (blueprint).
//
// A new grid, key encoding or field goes here. Nothing here reads or writes a document.
package format
