//go:build !windows

package filestore

import (
	"errors"
	"os"
	"syscall"
)

const errOtherDevice = syscall.EXDEV

func openFolder(path string) (*os.File, error) { return os.OpenFile(path, os.O_RDONLY|noWait, 0) }

func removeFile(path string) error { return os.Remove(path) }

// renameFile saves the look at the target that os.Rename takes first.
func renameFile(from, to string) error {
	return uninterrupted(func() error { return syscall.Rename(from, to) })
}

// uninterrupted repeats a system call that a signal cuts short.
func uninterrupted(call func() error) error {
	for {
		if err := call(); !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
}

// patiently runs do once: here an open file stands in nobody's way.
func patiently(do func() error) error { return do() }
