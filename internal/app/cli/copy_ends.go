package cli

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/zarr/zarr/internal/app/sources"
	"github.com/zarr/zarr/internal/base/access"
	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/core"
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
	if !sources.IsNPY(loc) {
		t, err := a.openToRead(ctx, loc)
		if err != nil {
			return nil, err
		}
		return &copyEnd{target: t, name: t.String()}, nil
	}
	if len(a.at) > 0 {
		return nil, a.noRepository()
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
func (a *app) openDestination(ctx context.Context, c *copyFlags, src copied, loc string) (_ *copyEnd, err error) {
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
	info, _ := os.Stat(loc)
	switch overlapping := src.overlapping(t.Location); {
	case overlapping != "":
		return nil, fmt.Errorf("%w, %s", core.ErrOverlap, overlapping)
	case c.parts > 0 && inNewZip(loc):
		return nil, usagef("a zip file is written by one process, so it cannot be made in parts")
	case !c.options.Overwrite || info == nil || info.IsDir() || !isZipName(loc):
		return dst, nil
	case access.ReadOnly(info):
		return nil, access.ErrReadOnly
	}
	// The copy will know only the new file, and not the one that it replaces.
	replaced, err := address.OfFile(loc)
	if err != nil {
		return nil, err
	}
	err = src.each(ctx, func(n *core.Node) error {
		if err := n.CheckApart(replaced); err != nil {
			return err
		}
		return n.CheckLinksApart(ctx, replaced)
	})
	if err != nil {
		return nil, err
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

// finish makes a new zip file appear.
func (e *copyEnd) finish() error {
	if err := e.Close(); err != nil || e.standIn == "" {
		return err
	}
	if err := access.InheritAt(e.standIn, e.name); err != nil && !address.Absent(err) {
		return err
	}
	return os.Rename(e.standIn, e.name)
}

// discard drops a zip file that was not finished.
func (e *copyEnd) discard() {
	_ = e.Abort()
	if e.standIn != "" {
		_ = os.Remove(e.standIn)
	}
}
