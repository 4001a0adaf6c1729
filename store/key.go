package store

import (
	"io/fs"
	"strings"
)

// ValidKey reports whether key is a path that stays below a store's root: UTF-8
// names joined by single slashes, none of them "." or "..", with no NUL.
func ValidKey(key string) bool {
	return key != "." && fs.ValidPath(key) && !strings.ContainsRune(key, 0)
}
