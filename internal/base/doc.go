// Package base holds, in the folders below it, what any layer may use and what knows
// nothing of Zarr: errors and limits (fault), scratch buffers (buffer) and files (scratch),
// the budget of requests, workers and memory (budget), locks and leases (lock), JSON that loses
// nothing (jsondoc), the addresses of stores (address), their optional methods
// (optional), who may use a file (access) and safe text (escape).
package base
