//go:build !linux && !windows

package filestore

import (
	"io/fs"
	"os"
	"time"
)

func openFile(path string, flag int) (file, error) {
	return asFile(os.OpenFile(path, flag|noWait, 0o666))
}

func setModTime(_ file, _ time.Time, byName func() error) error { return byName() }

func identical(a, b fs.FileInfo) bool { return os.SameFile(a, b) }
