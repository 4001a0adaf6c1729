// Package address says what a path names, and whether two stores overlap.
//
// An address is what store.Capabilities describes: a URL without secrets, escapes
// or a final slash, or "" where it is not known. This package imports only the
// standard library.
package address

import (
	"path/filepath"
	"runtime"
	"strings"
)

const fileScheme = "file://"

// OfFile returns the address of the file or folder at path, which it reads as [Abs] does.
func OfFile(path string) (string, error) {
	path, err := Abs(path)
	if err != nil {
		return "", err
	}
	return OfAbs(path), nil
}

// OfAbs is [OfFile] for a path that is absolute and clean.
func OfAbs(path string) string {
	path = filepath.ToSlash(path)
	if !strings.HasPrefix(path, "/") {
		path = "/" + path // before a drive
	}
	return fileScheme + strings.TrimSuffix(path, "/")
}

// Path undoes OfAbs. It reports false for an address of another kind.
func Path(address string) (string, bool) {
	path, ok := strings.CutPrefix(address, fileScheme)
	if !ok {
		return "", false
	}
	if runtime.GOOS == "windows" && len(path) > 2 && path[2] == ':' {
		path = path[1:]
	}
	return filepath.Clean(filepath.FromSlash(path + "/")), true
}

// Join returns the address of a key or folder in the store at address. It is "" if address is.
func Join(address, key string) string {
	if address == "" || key == "" {
		return address
	}
	return address + "/" + key
}

// Contains reports whether inner is outer or lies below it. See [Area.Contains].
func Contains(outer, inner string) bool { return NewArea(outer).Contains(inner) }

// Overlap reports whether a change at one address may be a change at the other. See [Area.Overlaps].
func Overlap(a, b string) bool { return NewArea(a).Overlaps(b) }
