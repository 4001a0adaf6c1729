package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/zarr/zarr/internal/copyjob"
	"github.com/zarr/zarr/location"
)

// A copyEnd is the source or the destination of a copy.
type copyEnd struct {
	*target
	name string // without secrets

	// standIn is the new zip file that takes the place of the one at name.
	standIn string
}

// openSource opens a node, or a .npy file.
func (a *app) openSource(ctx context.Context, loc string) (*copyEnd, error) {
	name := loc
	if strings.Contains(loc, "://") {
		name, _, _ = strings.Cut(loc, "?")
	}
	if info, err := os.Stat(loc); !strings.EqualFold(filepath.Ext(name), ".npy") || err == nil && info.IsDir() {
		t, err := a.openToRead(ctx, loc)
		if err != nil {
			return nil, err
		}
		return &copyEnd{target: t, name: t.String()}, nil
	}
	node, err := a.openNPY(ctx, loc)
	if err != nil {
		return nil, err
	}
	// A file is no location, but a name beside it overlaps whatever holds it.
	t, err := a.place(ctx, name+"~")
	if err != nil {
		return nil, err
	}
	t.node = node
	return &copyEnd{target: t, name: strings.TrimSuffix(t.String(), "~")}, nil
}

// openDestination opens a place that the copy may write to.
func (a *app) openDestination(ctx context.Context, c *copyFlags, src *copyEnd, loc string) (_ *copyEnd, err error) {
	t, err := a.place(ctx, loc, location.FindRoot(), location.Create())
	if err != nil {
		return nil, err
	}
	dst := &copyEnd{target: t, name: t.String()}
	defer func() {
		if err != nil {
			dst.discard()
			err = fmt.Errorf("%s: %w", dst.name, err)
		}
	}()
	if c.options.Overwrite {
		if link := linkInto(realPath(dst.name), src.name, map[string]bool{}); link != "" {
			return nil, fmt.Errorf("%w, %s", copyjob.ErrOverlap, link)
		}
	}
	info, _ := os.Stat(loc)
	switch {
	case t.Overlaps(src.Location):
		return nil, fmt.Errorf("%w, %s", copyjob.ErrOverlap, src.name)
	case c.parts > 0 && inNewZip(loc):
		return nil, usagef("a zip file is written by one process, so it cannot be made in parts")
	case !c.options.Overwrite || info == nil:
		return dst, nil
	case info.IsDir():
		return dst, checkLinks(loc)
	case !isZipName(loc):
		return dst, nil
	}
	if _, err := t.env.Open(ctx, t.Path); err != nil {
		return nil, fmt.Errorf("--overwrite replaces only Zarr: %w", err)
	}
	_ = t.Close()
	dst.standIn = fmt.Sprintf("%s.%s.zip", loc, rand.Text())
	if t, err = a.withoutRoot().place(ctx, dst.standIn, location.Create()); err != nil {
		return nil, err
	}
	dst.target = t
	return dst, nil
}

func isZipName(path string) bool {
	ending := strings.ToLower(filepath.Ext(path))
	return ending == ".zip" || ending == ".ozx"
}

// inNewZip reports whether a path leads into a zip file that has yet to be written.
func inNewZip(loc string) bool {
	if strings.Contains(loc, "://") && !strings.HasPrefix(loc, "file://") {
		return false
	}
	for path := filepath.Clean(strings.TrimPrefix(loc, "file://")); path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Stat(path); err != nil && isZipName(path) {
			return true
		}
	}
	return false
}

// checkLinks fails if emptying a folder would empty another one.
func checkLinks(folder string) error {
	return fs.WalkDir(os.DirFS(folder), ".", func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.Type()&fs.ModeSymlink == 0 {
			return err
		}
		if info, err := os.Stat(filepath.Join(folder, path)); err == nil && info.IsDir() {
			return errors.New("--overwrite would delete what the link " + path + " leads to: remove the link first")
		}
		return nil
	})
}

// realPath returns the path of a local file or folder without links, or "" if there is none.
func realPath(loc string) string {
	if u, err := url.Parse(loc); err == nil && u.Scheme == "file" {
		loc = filepath.FromSlash(u.Path)
	}
	path, err := filepath.EvalSymlinks(loc)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err == nil {
		path, _ = filepath.EvalSymlinks(path) // those of the working folder
	}
	return path
}

// linkInto returns loc or a link below it that overlaps a real path, or "" if none does.
func linkInto(target, loc string, seen map[string]bool) (link string) {
	path := realPath(loc)
	if target == "" || path == "" || seen[path] {
		return ""
	}
	for _, pair := range [][2]string{{path, target}, {target, path}} {
		if rel, err := filepath.Rel(pair[0], pair[1]); err == nil && filepath.IsLocal(rel) {
			return loc
		}
	}
	// What cannot be listed is left for the copy to report.
	_ = filepath.WalkDir(path, func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case name == path && d.IsDir():
			seen[path] = true
		case d.Type()&fs.ModeSymlink != 0:
			if link = linkInto(target, name, seen); link != "" {
				return fs.SkipAll
			}
		}
		return nil //nolint:nilerr // as said above
	})
	return link
}

// finish makes a new zip file appear.
func (e *copyEnd) finish() error {
	if err := e.Close(); err != nil || e.standIn == "" {
		return err
	}
	return os.Rename(e.standIn, e.name)
}

// discard drops a zip file that was not finished.
func (e *copyEnd) discard() {
	if _ = e.Abort(); e.standIn != "" {
		_ = os.Remove(e.standIn)
	}
}
