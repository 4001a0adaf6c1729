package filestore

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/stores/storekit"
)

const (
	reserved       = storekit.Reserved
	putPrefix      = reserved + "put."
	lockPrefix     = reserved + "lock."
	sharePrefix    = reserved + "share."
	preparedPrefix = reserved + "new." // a folder that is about to become a lock, or a file to try one on

	maxName = 255 // bytes, on every common file system
)

// beside returns the name of one of the store's own files for key. It lies in the
// key's folder, so that stores opened at different roots agree on it.
func beside(key, prefix string) string {
	folder, name := path.Split(key)
	if len(prefix)+len(name) > maxName {
		name = fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
	}
	return folder + prefix + name
}

// lockable reports whether a file or folder of this name is in use only while it is locked.
func lockable(name string) bool {
	return slices.ContainsFunc([]string{putPrefix, lockPrefix, sharePrefix, preparedPrefix}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// parent returns the folder that holds name, which is "." at the top.
func parent(name string) string {
	if i := strings.LastIndexByte(name, '/'); i >= 0 {
		return name[:i]
	}
	return "."
}

func check(ctx context.Context, key string) error {
	if err := storekit.Check(ctx, key); err != nil {
		return err
	}
	for name := range strings.SplitSeq(key, "/") {
		if !usable(name) {
			return fmt.Errorf("%w: the name %q is reserved", fs.ErrInvalid, name)
		}
	}
	return nil
}

// usable reports whether name may be part of a key. Case is ignored because some file systems ignore it.
func usable(name string) bool {
	if len(name) >= len(reserved) && strings.EqualFold(name[:len(reserved)], reserved) {
		return false
	}
	return runtime.GOOS != "windows" || plainOnWindows(name)
}

// plainOnWindows reports whether Windows takes name for the file of just that
// name, and not for a path, a stream, a device or a shorter name.
func plainOnWindows(name string) bool {
	if strings.ContainsAny(name, `\:*?"<>|`) || strings.HasSuffix(name, ".") || strings.HasSuffix(name, " ") {
		return false
	}
	stem, _, _ := strings.Cut(name, ".")
	stem = strings.ToUpper(strings.TrimRight(stem, " "))
	switch stem {
	case "CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$":
		return false
	}
	if strings.HasPrefix(stem, "COM") || strings.HasPrefix(stem, "LPT") {
		number := []rune(stem[3:])
		return len(number) != 1 || !strings.ContainsRune("123456789¹²³", number[0])
	}
	return true
}
