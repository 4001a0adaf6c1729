package core

import (
	"context"
	"errors"
	"io/fs"

	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/store"
)

// Parent returns the group that holds the node, or nil if there is none that can be seen. Above the
// root of a [store.Nested] it has an environment of its own, and paths that start there.
func (n *Node) Parent(ctx context.Context) (*Node, error) {
	if path := n.Entry().Path; path != "" {
		folder, _ := meta.Split(path)
		return n.env.group(ctx, folder)
	}
	nested, ok := n.env.Tree.Store.(store.Nested)
	if !ok {
		return nil, nil
	}
	options := n.env.Options
	options.Resolver = nil // it goes by paths from this root
	for _, parent := range nested.Parents() {
		if group, err := NewEnv(parent.Store, options).group(ctx, ""); group != nil || err != nil {
			return group, err
		}
	}
	return nil, nil
}

func (env *Env) group(ctx context.Context, path string) (*Node, error) {
	n, err := env.Open(ctx, path)
	if IsUnseen(err) || err == nil && n.Entry().Array {
		return nil, nil
	}
	return n, err
}

// IsUnseen reports whether a node that was only guessed at is not there. Credentials often
// cover one prefix only, and a bucket that denies listing says the same of a missing key.
func IsUnseen(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)
}

// Name returns the node's name in the folder above it, or "" if that is not known.
func (n *Node) Name() string {
	_, name := meta.Split(n.Entry().Path)
	if nested, ok := n.env.Tree.Store.(store.Nested); ok && name == "" {
		for _, parent := range nested.Parents() {
			return parent.Name
		}
	}
	return name
}
