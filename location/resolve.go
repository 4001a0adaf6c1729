package location

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/base/optional"
	"github.com/zarr/zarr/internal/stores/reference"
	"github.com/zarr/zarr/store"
)

// A bound is a place that references may reach, with all that lies below it.
type bound struct {
	place
	resolved place // without symbolic links
}

// near reports whether p lies within the bound, or on the way to it.
func (b bound) near(p place) bool {
	return b.contains(p) || b.resolved.contains(p) || p.contains(b.place) || p.contains(b.resolved)
}

// resolver returns the Resolver for references that are found below root.
// in is the container that root lies in, or nil.
func (o *opener) resolver(root place, in *container) store.Resolver {
	return func(ctx context.Context, folder, ref string) (store.Store, string, error) {
		if folder != "" && !store.ValidKey(folder) {
			return nil, "", fmt.Errorf("the folder %q of a reference: %w", folder, fs.ErrInvalid)
		}
		s, key, err := o.resolve(ctx, in, root.join(folder), ref)
		if err != nil {
			return nil, "", fmt.Errorf("the reference %q: %w", redact(ref), err)
		}
		if !reference.IsAbsolute(ref) {
			s = relativeTarget{s, optional.Methods{Of: s}, ref}
		}
		return s, key, nil
	}
}

// A relativeTarget is the store that a relative reference leads to. It explains a missing file
// that fsspec would find, since that takes such a path from the working folder.
type relativeTarget struct {
	store.Store
	optional.Methods
	ref string
}

func (r relativeTarget) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	obj, err := r.Store.Get(ctx, key, opts)
	if errors.Is(err, fs.ErrNotExist) {
		if info, failure := os.Stat(r.ref); failure == nil && info.Mode().IsRegular() {
			err = fmt.Errorf("%w; %q would be found from the working folder, as fsspec takes it, but here it leads from "+
				"the folder that holds the references: move them to the working folder, or give them absolute paths", err, r.ref)
		}
	}
	return obj, err
}

func (o *opener) resolve(ctx context.Context, in *container, holder place, ref string) (store.Store, string, error) {
	bounds := append([]bound{{holder, holder.real()}}, o.allowed...)
	target, err := parseReference(holder, ref, bounds)
	if err != nil {
		return nil, "", err
	}

	// This comes before any look at the target, which could be a share on a stranger's host.
	i := slices.IndexFunc(bounds, func(b bound) bool { return b.contains(target) || b.resolved.contains(target) })
	if i < 0 {
		return nil, "", refusal(target)
	}
	if in != nil && in.contains(target) {
		return in.store, in.key(target), nil
	}
	from := bounds[i].place
	if target.isFile() {
		target = target.real()
		i = slices.IndexFunc(bounds, func(b bound) bool { return b.resolved.contains(target) })
		if i < 0 {
			return nil, "", fmt.Errorf("through a symbolic link, %w", refusal(target))
		}
		from = bounds[i].resolved
	}
	if !target.isFile() && slices.ContainsFunc(target.names[len(from.names):], ambiguous) {
		return nil, "", fmt.Errorf("it has encoded dots or slashes, which not even location.Allow covers: %w", fs.ErrPermission)
	}

	// The store is rooted at the bound, and confined there against links that change meanwhile.
	target = target.withSecretsOf(from).withSecretsOf(holder)
	top := target.head(min(len(from.names), len(target.parent().names)))
	key := top.key(target)
	if !store.ValidKey(key) {
		return nil, "", errors.New("it names no object")
	}
	s, err := o.elsewhere(ctx, top, true)
	return s, key, err
}

func refusal(target place) error {
	return fmt.Errorf("it leads to %q, outside the folder that holds it; if you trust it, pass location.Allow %q: %w",
		target.String(), target.parent().String(), fs.ErrPermission)
}

// parseReference returns the place that ref names. An absolute path is always
// local, as it was for the program that wrote it.
func parseReference(holder place, ref string, bounds []bound) (place, error) {
	if ref == "" {
		return place{}, errors.New("it is empty")
	}
	path, local, err := localPath(ref)
	switch volume := filepath.VolumeName(path); {
	case err != nil:
		return place{}, err
	case !local:
		return parse(ref)
	case volume != "", strings.HasPrefix(filepath.ToSlash(path), "/"):
		top, err := parsePath(volume + "/")
		if err != nil {
			return place{}, err
		}
		return walk(top, path[len(volume):], bounds)
	case holder.isFile():
		return walk(holder, path, bounds)
	}
	// The holder's secrets come back once the target is known to be allowed.
	holder.user, holder.query = nil, ""
	return holder.join(ref), nil
}

// walk follows a local path from a folder. A step up takes a look at the folder that
// it leaves, which may be a symbolic link, and so is refused far from the bounds.
func walk(at place, path string, bounds []bound) (_ place, err error) {
	for name := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		if name != ".." {
			at = at.join(name)
			continue
		}
		if !slices.ContainsFunc(bounds, func(b bound) bool { return b.near(at) }) {
			return place{}, fmt.Errorf("it leads through %q, outside the folder that holds it; if you trust it, pass location.Allow %[1]q: %w",
				at.String(), fs.ErrPermission)
		}
		if at, err = parsePath(at.String() + "/.."); err != nil {
			return place{}, err
		}
	}
	return at, nil
}

// ambiguous reports whether some server could take name for a step up or for
// several names: by decoding it again, or by its own idea of a separator.
func ambiguous(name string) bool { return strings.ContainsAny(name, `/\`) || reference.Climbs(name) }
