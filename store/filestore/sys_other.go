//go:build (!unix || aix) && !windows

package filestore

import (
	"errors"
	"io/fs"
	"os"
)

const (
	canLock = false
	noWait  = 0
)

func tryLock(*os.File) (bool, error) { return false, errors.ErrUnsupported }

func fileNumber(fs.FileInfo) uint64 { return 0 }
