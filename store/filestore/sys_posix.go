//go:build !windows

package filestore

import (
	"os"
	"time"
)

func openFile(path string, flag int) (*os.File, error) { return os.OpenFile(path, flag|noWait, 0o666) }

func removeFile(path string) error { return os.Remove(path) }

func renameFile(from, to string) error { return os.Rename(from, to) }

func setModTime(_ *os.File, _ time.Time, byName func() error) error { return byName() }

// patiently runs do once: here an open file stands in nobody's way.
func patiently(do func() error) error { return do() }
