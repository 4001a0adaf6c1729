// Package rivals tests processes that write to one array at once, in every kind of store.
//
// These tests cannot stand beside the package zarr: what its tests import goes into the
// go.sum of every program that uses it, and here that is the cloud SDKs.
package rivals
