//go:build !unix

package access

import "io/fs"

func inheritOwners(_ File, _, _ fs.FileInfo) error { return nil }

func sameOwners(_, _ fs.FileInfo) bool { return true }
