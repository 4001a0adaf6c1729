//go:build !windows

package filestore

import (
	"errors"
	"os"
	"syscall"
	"time"
)

const errOtherDevice = syscall.EXDEV

func openFile(path string, flag int) (*os.File, error) { return os.OpenFile(path, flag|noWait, 0o666) }

func removeFile(path string) error { return os.Remove(path) }

// renameFile saves the look at the target that os.Rename takes first.
func renameFile(from, to string) error {
	for {
		if err := syscall.Rename(from, to); !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
}

func setModTime(_ *os.File, _ time.Time, byName func() error) error { return byName() }

// patiently runs do once: here an open file stands in nobody's way.
func patiently(do func() error) error { return do() }
