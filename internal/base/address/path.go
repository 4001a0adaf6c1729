package address

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

const separator = string(filepath.Separator)

// Abs returns a clean, absolute path for what the system takes path to name. It
// differs from [filepath.Abs] in that ".." after a symbolic link, also one in the
// working folder's name, leads to the folder above the link's target. Other links
// stay as they are spelled. Windows itself goes by the spelling alone.
//
// It refuses what [CheckPath] refuses.
func Abs(path string) (string, error) {
	if err := CheckPath(path); err != nil {
		return "", err
	}
	if runtime.GOOS == "windows" {
		return filepath.Abs(path)
	}
	if !filepath.IsAbs(path) {
		folder, err := os.Getwd()
		if err != nil {
			return "", err
		}
		path = folder + separator + path
	}
	if !strings.Contains(path, "..") {
		return filepath.Clean(path), nil
	}
	at := separator
	for name := range strings.SplitSeq(path, separator) {
		if name == ".." {
			var err error
			if at, err = throughLink(at); err != nil {
				return "", err
			}
		}
		at = filepath.Join(at, name)
	}
	return at, nil
}

// Absent reports whether err says that a path leads nowhere, as one below a file does too.
func Absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// throughLink returns where path leads if it is a symbolic link, and else path itself.
// What does not exist is no link: it may be a folder in a zip file, or one to be made.
func throughLink(path string) (string, error) {
	info, err := os.Lstat(path)
	switch {
	case Absent(err):
		return path, nil
	case err != nil:
		return "", err
	case info.Mode()&fs.ModeSymlink == 0:
		return path, nil
	}
	target, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s is a symbolic link to something that is missing", path)
	}
	return target, err
}

// Resolved returns an address without symbolic links, as the targets of a listing have it.
func Resolved(address string) string {
	if path, isFile := Path(address); isFile {
		return OfAbs(Real(path))
	}
	return address
}

// maxLinks ends a circle of symbolic links. No system follows more in one path.
const maxLinks = 64

// Real returns an absolute path without its symbolic links. Unlike
// [filepath.EvalSymlinks] it keeps the names that do not exist, and follows a link to them.
// A path that leads into a circle of links stays as it is.
func Real(path string) string {
	if target, ok := follow(path); ok {
		return target
	}
	return path
}

func follow(path string) (target string, ok bool) {
	at, rest := splitRoot(path)
	for links := 0; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, separator)
		next := filepath.Join(at, name)
		target, err := os.Readlink(next)
		if err != nil {
			at = next
			continue
		}
		links++
		if links > maxLinks {
			return "", false
		}
		if filepath.IsAbs(target) {
			at, target = splitRoot(target)
		}
		if rest != "" {
			target += separator + rest
		}
		rest = target
	}
	return at, true
}

// splitRoot cuts an absolute path after the root of its file system.
func splitRoot(path string) (root, rest string) {
	volume := filepath.VolumeName(path)
	return volume + separator, strings.TrimPrefix(path[len(volume):], separator)
}
