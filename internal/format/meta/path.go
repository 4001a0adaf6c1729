package meta

import (
	"fmt"
	"path"
	"strings"

	"github.com/zarr/zarr/store"
)

// MaxDepth bounds how far below a group a node can lie, in consolidated metadata.
// Each name implies a group with a path of its own, so the cost of a path grows with the square
// of its length.
const MaxDepth = 64

// Join joins a folder and what lies below it. Either may be "".
func Join(folder, name string) string {
	if folder == "" || name == "" {
		return folder + name
	}
	return folder + "/" + name
}

// Split undoes Join for the last name.
func Split(key string) (folder, name string) {
	folder, name = path.Split(key)
	return strings.TrimSuffix(folder, "/"), name
}

// Relative undoes Join for the folder: it returns a path from a folder at or above it.
func Relative(folder, path string) string {
	return strings.TrimPrefix(strings.TrimPrefix(path, folder), "/")
}

// Contains reports whether a path is that of the folder, or lies below it.
func Contains(folder, path string) bool {
	rest, ok := strings.CutPrefix(path, folder)
	return ok && (folder == "" || rest == "" || rest[0] == '/')
}

// Depth returns the number of names in a path.
func Depth(path string) int {
	if path == "" {
		return 0
	}
	return strings.Count(path, "/") + 1
}

// CleanPath returns a node's path without outer slashes, if it stays below the root.
func CleanPath(p string) (string, error) {
	p = strings.Trim(p, "/")
	if p != "" && !store.ValidKey(p) {
		return "", fmt.Errorf("%q is not the path of a node: it has an empty name, \".\" or \"..\"", p)
	}
	return p, nil
}

// CheckName fails for a name that a new node cannot have.
func CheckName(name string) error {
	if strings.Trim(name, ".") == "" || strings.HasPrefix(name, "__") || IsDocument(name) {
		return fmt.Errorf("the name %q is reserved, so a node cannot have it", name)
	}
	return nil
}
