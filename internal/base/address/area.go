package address

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// An Area is an address with all that lies below it. It remembers what it has seen
// of the file system, so a test costs one system call or none where its folder came
// up before. Keep it for one job only. It is safe for concurrent use.
type Area struct {
	address string

	// For a file address only.
	path    string      // as it was spelled
	base    string      // as much of the real path as exists
	info    fs.FileInfo // of base
	missing []string    // the names that follow base

	mu      sync.Mutex
	reached map[string]int  // results of reach
	holders map[string]bool // results of heldBy
}

// maxRemembered bounds the memory of an Area. Listings keep to one folder at a time.
const maxRemembered = 1 << 14

// NewArea returns the area at an address. That of "" contains and overlaps nothing.
func NewArea(outer string) *Area {
	a := &Area{address: outer}
	path, isFile := Path(outer)
	if !isFile {
		return a
	}
	a.path = path
	a.reached = map[string]int{}
	a.holders = map[string]bool{}
	for a.base = Real(path); ; a.base = filepath.Dir(a.base) {
		var err error
		if a.info, err = os.Stat(a.base); err == nil || isRoot(a.base) {
			return a
		}
		a.missing = slices.Insert(a.missing, 0, filepath.Base(a.base))
	}
}

// Contains reports whether inner is the area's address or lies below it, by whole
// names. Files count where they really are: it sees through symbolic links and other
// spellings of a folder, and a link that leads out of the area is not in it.
func (a *Area) Contains(inner string) bool {
	path, isFile := Path(inner)
	if !isFile || a.path == "" {
		return startsWith(inner, a.address)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.holds(path)
}

// Overlaps reports whether either of the area and other contains the other, or a
// symbolic link on the way to it: a listing follows such a link, and a deletion removes it.
func (a *Area) Overlaps(other string) bool {
	path, isFile := Path(other)
	if !isFile || a.path == "" {
		return startsWith(other, a.address) || startsWith(a.address, other)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.onTheWayTo(path) || a.heldBy(path)
}

func startsWith(inner, outer string) bool {
	rest, ok := strings.CutPrefix(inner, outer)
	return ok && outer != "" && (rest == "" || rest[0] == '/')
}

func (a *Area) holds(path string) bool { return a.reach(path) == len(a.missing) }

// onTheWayTo reports whether the area holds path, or one of the folders that path names.
func (a *Area) onTheWayTo(path string) bool {
	for ; !a.holds(path); path = filepath.Dir(path) {
		if isRoot(path) {
			return false
		}
	}
	return true
}

// heldBy reports whether what lies at path is on the way to the area.
func (a *Area) heldBy(path string) bool {
	held, known := a.holders[path]
	if !known {
		// Only a folder can, unless the area lies in a zip file. That spares most entries of a listing the rest.
		if info, err := os.Stat(path); err != nil || info.IsDir() || os.SameFile(info, a.info) {
			held = NewArea(OfAbs(path)).onTheWayTo(a.path)
		}
		remember(a.holders, path, held)
	}
	return held
}

// outside is the reach of a path that does not pass through the base, or turns off after it.
const outside = -1

// reach returns how many of the missing names path has after the base, or outside.
func (a *Area) reach(path string) int {
	n, known := a.reached[path]
	if !known {
		n = a.findReach(path)
		remember(a.reached, path, n)
	}
	return n
}

func (a *Area) findReach(path string) int {
	info, err := os.Lstat(path)
	if err == nil && info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 { // the second is a Windows junction
		if target, ok := follow(path); ok {
			path = target
			info, err = os.Lstat(path)
		}
	}
	if path == a.base || err == nil && os.SameFile(info, a.info) {
		return 0
	}
	if isRoot(path) {
		return outside
	}
	switch n := a.reach(filepath.Dir(path)); {
	case n == outside || n == len(a.missing):
		return n
	case sameName(a.missing[n], filepath.Base(path)):
		return n + 1
	}
	return outside
}

func remember[T any](results map[string]T, path string, result T) {
	if len(results) >= maxRemembered {
		clear(results)
	}
	results[path] = result
}

func isRoot(path string) bool { return filepath.Dir(path) == path }

// sameName compares names that do not exist yet, as the system's usual file system would.
func sameName(a, b string) bool {
	return a == b || (runtime.GOOS == "darwin" || runtime.GOOS == "windows") && strings.EqualFold(a, b)
}
