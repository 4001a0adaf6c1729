package location

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/foreign/netcdf"
	"github.com/zarr/zarr/internal/foreign/tiff"
	"github.com/zarr/zarr/internal/stores/reference"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/refstore"
	"github.com/zarr/zarr/store/zipstore"
)

// A container is a zip, references, netCDF, HDF5 or TIFF file, or a repository, that a path leads into.
type container struct {
	place // that of the store's root: the file, or the top folder in it
	store store.Store
}

func isZipName(name string) bool {
	ending := strings.ToLower(path.Ext(name))
	return ending == ".zip" || ending == ".ozx" // the second is OME-Zarr's
}

func isReferencesName(name string) bool { return strings.EqualFold(path.Ext(name), ".json") }

// enter returns the innermost file on the way to p, or nil if there is none.
func (o *opener) enter(ctx context.Context, p place) (*container, error) {
	var in *container
	for n := 1; n <= len(p.names); n++ {
		at := p.head(n)
		if !mayBeContainer(in, at) {
			continue
		}
		s, err := o.openContainer(ctx, in, at)
		if errors.Is(err, fs.ErrNotExist) || mayMeanFolder(in, at, err) && (o.hasDocument(ctx, at) || n < len(p.names) && o.hasDocument(ctx, p)) {
			continue // a folder may have such a name too
		} else if err != nil {
			return nil, err
		}
		if z, ok := s.(*zipstore.Store); ok && namesTop(ctx, z, p.names[n:]) {
			n++
		}
		in = &container{p.head(n), s}
	}
	return in, nil
}

// mayMeanFolder reports whether the failure to open a place as a file may be a server's answer for a
// folder: a web server may send a page, and a bucket that denies listing a refusal.
func mayMeanFolder(in *container, at place, failure error) bool {
	return in == nil && !at.isFile() && (errors.Is(failure, fs.ErrPermission) || isOtherFormat(failure))
}

// hasDocument reports whether a folder is seen to hold a document of Zarr's.
func (o *opener) hasDocument(ctx context.Context, p place) bool {
	s, err := o.elsewhere(ctx, p, false)
	return err == nil && slices.ContainsFunc([]string{"zarr.json", ".zmetadata", ".zgroup", ".zarray"}, func(name string) bool {
		_, err := reference.Load(ctx, s, name, o.maxDocument, o.maxJSONDepth)
		return err == nil
	})
}

// mayBeContainer goes by the name, except where a look at the file is free.
func mayBeContainer(in *container, at place) bool {
	if in != nil || !at.isFile() {
		return isZipName(at.name()) || isReferencesName(at.name()) || netcdf.HasName(at.name()) || tiff.HasName(at.name()) || otherFormat(at.name()) != ""
	}
	if at.name() == "repo" {
		if _, err := os.Stat(at.parent().join("snapshots").String()); err == nil {
			return false // it is a repository's own file, and a node in that may have the name too
		}
	}
	info, err := os.Stat(at.String())
	return err == nil && info.Mode().IsRegular()
}

// openContainer opens the file at a place, which lies in another container unless in is nil.
func (o *opener) openContainer(ctx context.Context, in *container, at place) (store.Store, error) {
	var holder store.Store
	var err error
	if in != nil {
		holder = store.Sub(in.store, in.key(at.parent()))
	} else if holder, err = o.storeAt(ctx, at.parent(), false, ""); err != nil {
		return nil, err
	}
	if isReferencesName(at.name()) {
		return refstore.Open(ctx, holder, at.name(), refstore.Resolver(o.resolver(at.parent(), in)),
			refstore.MaxDocument(o.maxDocument), refstore.MaxJSONDepth(o.maxJSONDepth))
	}
	if isZipName(at.name()) {
		return zipstore.Open(ctx, holder, at.name(), zipstore.MaxBuffer(o.maxDocument))
	}
	s, err := openForeign(ctx, holder, at.name())
	if !isOtherFormat(err) {
		return s, err
	}
	// Some services hand out a zip file under the name that was asked for.
	z, notZip := zipstore.Open(ctx, holder, at.name(), zipstore.MaxBuffer(o.maxDocument))
	switch {
	case notZip == nil:
		return z, nil
	case netcdf.HasName(at.name()) || tiff.HasName(at.name()):
		return nil, err
	case otherFormat(at.name()) != "":
		return nil, fault.Refusal(otherFormat(at.name()) + " is not read")
	}
	return nil, fmt.Errorf("expected a folder, a zip, netCDF, HDF5 or TIFF file, or references named *.json: %w", notZip)
}

// openForeign tries first the format that the name promises, and gives that one's error if the file is of none.
func openForeign(ctx context.Context, holder store.Store, name string) (store.Store, error) {
	likely, other := netcdf.Open, tiff.Open
	if tiff.HasName(name) {
		likely, other = other, likely
	}
	s, err := likely(ctx, holder, name)
	if isOtherFormat(err) {
		if s, err := other(ctx, holder, name); !isOtherFormat(err) {
			return s, err
		}
	}
	return s, err
}

func isOtherFormat(err error) bool {
	return errors.Is(err, netcdf.ErrOtherFormat) || errors.Is(err, tiff.ErrOtherFormat)
}

// namesTop reports whether a path into z starts with the name of its top folder.
// If that folder has a child of the same name, the path as the archive spells it wins.
func namesTop(ctx context.Context, z *zipstore.Store, names []string) bool {
	if len(names) == 0 || names[0] != z.Top() {
		return false
	}
	lacks := func(names []string) bool {
		for _, err := range z.List(ctx, strings.Join(names, "/"), store.ListOptions{}) {
			return err != nil
		}
		return true
	}
	return !lacks(names[1:]) || lacks(names)
}

// newArchive begins the first zip file on the way to p that does not exist. It
// returns nil if there is none.
func (o *opener) newArchive(ctx context.Context, p place) (*container, *zipstore.Writer, error) {
	for i, name := range p.names {
		if !isZipName(name) {
			continue
		}
		at := p.head(i + 1)
		s, err := o.elsewhere(ctx, at, false)
		if err != nil {
			return nil, nil, err
		}
		switch missing, err := isMissing(ctx, at, s); {
		case err != nil:
			return nil, nil, err
		case !missing:
			continue
		case !at.isFile():
			return nil, nil, fmt.Errorf("%w: a zip file can only be written to a local path; upload it afterwards", errors.ErrUnsupported)
		}
		w, err := zipstore.Create(ctx, at.String())
		if err != nil {
			return nil, nil, err
		}
		return &container{at, o.observed(w, "")}, w, nil
	}
	return nil, nil, nil
}
