// Package interop holds no code. Its tests meet other implementations of Zarr, real
// web servers, and the odd files that real writers leave. The Python that they run
// is in testdata; without the peers of scripts/peers.sh those tests are skipped.
package interop
