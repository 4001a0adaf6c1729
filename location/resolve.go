package location

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/reference"
	"github.com/zarr/zarr/store"
)

// A bound is a place that references may reach, with all that lies below it.
type bound struct {
	place
	resolved place // without symbolic links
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
		return s, key, nil
	}
}

func (o *opener) resolve(ctx context.Context, in *container, holder place, ref string) (store.Store, string, error) {
	target, err := parseReference(holder, ref)
	if err != nil {
		return nil, "", err
	}
	bounds := append([]bound{{holder, holder.real()}}, o.allowed...)

	// This comes before any look at the target, which could be a share on a stranger's host.
	i := slices.IndexFunc(bounds, func(b bound) bool { return b.contains(target) || b.resolved.contains(target) })
	if i < 0 {
		return nil, "", refusal(target)
	}
	if spared, ok := reference.Spared(ctx).(*Location); ok && spared.Overlaps(&Location{place: target}) {
		return nil, "", fmt.Errorf("it leads into %s, which would be emptied before it is read", spared)
	}
	if in != nil && in.contains(target) {
		return in.store, in.key(target), nil
	}
	from := bounds[i].place
	if target.isFile() {
		target = target.real()
		if i = slices.IndexFunc(bounds, func(b bound) bool { return b.resolved.contains(target) }); i < 0 {
			return nil, "", fmt.Errorf("through a symbolic link, %w", refusal(target))
		}
		from = bounds[i].resolved
	}
	if !target.isFile() && slices.ContainsFunc(target.names[len(from.names):], ambiguous) {
		return nil, "", fmt.Errorf("it has encoded dots or slashes, which no --allow covers: %w", fs.ErrPermission)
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
	return fmt.Errorf("it leads to %q, outside the folder that holds it; if you trust it, pass --allow %q: %w",
		target.String(), target.parent().String(), fs.ErrPermission)
}

// parseReference returns the place that ref names. An absolute path is always
// local, as it was for the program that wrote it.
func parseReference(holder place, ref string) (place, error) {
	switch {
	case ref == "":
		return place{}, errors.New("it is empty")
	case schemeAnywhere.MatchString(ref), strings.HasPrefix(filepath.ToSlash(ref), "/"), filepath.VolumeName(ref) != "":
		return parse(ref)
	case holder.isFile():
		ref = filepath.ToSlash(ref)
	}
	// The holder's secrets come back once the target is known to be allowed.
	holder.user, holder.query = nil, ""
	return holder.join(ref), nil
}

// ambiguous reports whether some server could take name for a step up or for
// several names: by decoding it again, or by its own idea of a separator.
func ambiguous(name string) bool { return strings.ContainsAny(name, `/\`) || reference.Climbs(name) }
