// Package foreign holds the file formats that are not Zarr, one in each folder.
//
// A new format goes here. It reads only the file's structure, and presents it as a
// read-only store of Zarr documents, with a key and a byte range for each chunk. Every
// job can then read it as it reads any array.
package foreign
