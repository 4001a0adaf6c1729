//go:build !linux && !darwin

package filestore

import "io/fs"

func changeTime(fs.FileInfo) int64 { return 0 }
