// Package stores holds what the stores share: checks, ranges and listings (storekit),
// HTTP and the clouds (remote), retries (retry), tables of references (reference), the
// storage transformers (transformers) and the log of requests (trace).
//
// A new store is an exported package below store/, built from these. It passes
// store/storetest, and the package location gives it a URL.
package stores
