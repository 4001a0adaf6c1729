// Package foreign holds the file formats that are not Zarr, one in each folder.
//
// A new format goes here. It reads only the file's structure, describes it as a tree of
// [Node], and has [Present] make that a read-only store of Zarr documents, with a key and a
// byte range for each chunk. Opened as a node, it is read by every job as any array is.
package foreign
