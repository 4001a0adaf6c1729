//go:build !linux

package outfile

import (
	"io"
	"io/fs"
)

func writeUnnamed(string, fs.FileInfo, func(io.Writer) error) error { return errNoUnnamed }
