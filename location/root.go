package location

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/store"
)

// namedRoot returns the root that the caller gave, and p spelled so that it lies below.
func (o *opener) namedRoot(p place) (root, node place, err error) {
	root, err = parseNode(o.root)
	if err != nil {
		return place{}, place{}, fmt.Errorf("the root %s: %w", redact(o.root), err)
	}
	if root.contains(p) {
		return root.withSecretsOf(p), p.withSecretsOf(root), nil
	}
	if root, p := root.real(), p.real(); root.contains(p) {
		return root, p, nil
	}
	return place{}, place{}, fmt.Errorf("it is not below the root %s", redact(o.root))
}

// foundRoot returns the root that [FindRoot] describes, and p spelled so that it lies below.
func (o *opener) foundRoot(ctx context.Context, p place) (root, node place, err error) {
	if root, err = o.climb(ctx, p); err != nil {
		return place{}, place{}, err
	}
	// A symbolic link may lead into a hierarchy, whose consolidated metadata a change has to reach.
	target := root.real()
	if root.contains(target) && target.contains(root) {
		return root, p, nil
	}
	above, err := o.climb(ctx, target)
	if err != nil || target.contains(above) {
		return root, p, err
	}
	return above, target.join(root.key(p)), nil
}

// climb finds the root above p by its names.
func (o *opener) climb(ctx context.Context, p place) (place, error) {
	root := p
	for i, name := range slices.Backward(p.names) {
		if strings.HasSuffix(strings.ToLower(name), ".zarr") {
			root = p.head(i + 1)
			break
		}
	}
	inGroup := false
	for at := root; len(at.names) > 0; {
		at = at.parent()
		s, err := o.elsewhere(ctx, at, o.confined)
		if err != nil {
			return place{}, err
		}
		group, err := o.isGroup(ctx, s)
		missing := false
		if err == nil && !group && !inGroup {
			missing, err = isMissing(ctx, at, s)
		}
		switch {
		case errors.Is(err, fs.ErrPermission):
			// Credentials often cover one prefix only.
			return root, nil
		case err != nil:
			return place{}, fmt.Errorf("looking for the hierarchy's root, which location.Root can name: %w", err)
		case group:
			root = at
			inGroup = true
		case !missing:
			return root, nil
		}
	}
	return root, nil
}

// isGroup reports whether the root of s is a group. v3 wins where both versions are present.
func (o *opener) isGroup(ctx context.Context, s store.Store) (bool, error) {
	obj, err := s.Get(ctx, "zarr.json", store.GetOptions{})
	if errors.Is(err, fs.ErrNotExist) {
		return exists(ctx, s, ".zgroup")
	} else if err != nil {
		return false, err
	}
	defer obj.Body.Close()
	if obj.Length > o.maxDocument {
		return false, fault.Limit("the size of a zarr.json above it", o.maxDocument)
	}
	data, err := io.ReadAll(obj.Body)
	if err != nil {
		return false, err
	}
	// To stop at a damaged group would leave the consolidated copies above it stale, unnoticed.
	doc, err := jsondoc.Parse(data, o.maxJSONDepth)
	if err != nil {
		return false, fmt.Errorf("a zarr.json above it: %w", err)
	}
	kind, _ := doc.Object().Get("node_type").Text()
	return kind == "group", nil
}

func exists(ctx context.Context, s store.Store, key string) (bool, error) {
	obj, err := s.Get(ctx, key, store.GetOptions{})
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return true, obj.Body.Close()
}

// isMissing reports whether the folder at p, which s is the store of, is known not to exist.
func isMissing(ctx context.Context, p place, s store.Store) (bool, error) {
	if p.isFile() {
		_, err := os.Stat(p.String())
		return errors.Is(err, fs.ErrNotExist), nil
	}
	if !s.Capabilities().List {
		return false, nil
	}
	for _, err := range s.List(ctx, "", store.ListOptions{}) {
		return false, err
	}
	return true, nil
}
