package hierarchy

import (
	"context"
	"errors"

	"github.com/zarr/zarr/internal/base/lock"
	"github.com/zarr/zarr/internal/base/optional"
	"github.com/zarr/zarr/internal/format/meta"
)

const (
	// LeaseName is the lock or lease, in a node's folder, of whoever changes its shape, or
	// its documents of both versions.
	LeaseName = ".gozarr-append"
	// GroupLeaseName is that, in a group's folder, of whoever appends to its arrays together.
	GroupLeaseName = LeaseName + "-group"
	// writersName is the lock that an array's writers share.
	writersName = ".gozarr-write"
)

// LacksFileLocks reports whether the store is a folder that this machine cannot lock, though others may.
func (t *Tree) LacksFileLocks() bool {
	caps := t.Store.Capabilities()
	return caps.Local && !caps.Lock
}

// JoinWriters makes AwaitWriters wait until leave is called. It reports false in a store
// that cannot do that.
func (t *Tree) JoinWriters(ctx context.Context, path string) (leave func(), joined bool, err error) {
	if leave, err = (optional.Methods{Of: t.Store}).Share(ctx, meta.Join(path, writersName)); !errors.Is(err, errors.ErrUnsupported) {
		return leave, err == nil, err
	}
	return func() {}, false, nil
}

// AwaitWriters waits for the writes to an array that have begun. Any later one sees
// what has become of its document.
func (t *Tree) AwaitWriters(ctx context.Context, path string) error {
	if err := (optional.Methods{Of: t.Store}).Drain(ctx, meta.Join(path, writersName)); !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// awaitChanges waits for the writes, appends and resizes that have begun under a lock.
func (t *Tree) awaitChanges(ctx context.Context, path string) error {
	if err := lock.Pass(ctx, t.Store, meta.Join(path, LeaseName)); err != nil {
		return err
	}
	return t.AwaitWriters(ctx, path)
}
