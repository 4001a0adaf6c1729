//go:build (!unix || aix) && !windows

package filestore

import (
	"errors"
	"io/fs"
)

const (
	canLock = false
	noWait  = 0
)

func tryLock(file) (bool, error) { return false, errors.ErrUnsupported }

// flush is never needed: without a lock to keep, the file itself is closed.
func flush(file) error { return nil }

func fileNumber(fs.FileInfo) uint64 { return 0 }
