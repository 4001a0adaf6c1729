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

func fileNumber(fs.FileInfo) uint64 { return 0 }
