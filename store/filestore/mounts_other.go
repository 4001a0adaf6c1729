//go:build !linux

package filestore

import "io/fs"

func locksStayLocal(fs.FileInfo) bool { return false }
