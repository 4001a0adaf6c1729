package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/base/lock"
	"github.com/zarr/zarr/internal/convention/nczarr"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/store"
)

// This file keeps netCDF's records current in a store. The rules are those of package nczarr,
// and the reads and writes are no other convention's, so they stand behind no interface.

// A netCDF is a dataset that netCDF wrote, which has its own record of each dimension's length.
type netCDF struct {
	env  *Env
	root string
}

// InDataset reports whether a dataset's records list the node at path, which need not exist.
func (env *Env) InDataset(ctx context.Context, path string) (bool, error) {
	d, _, err := env.netCDFAbove(ctx, path)
	return d != nil, err
}

// ReconcileDataset tells such a dataset, if there is one, that the node has been replaced.
func (env *Env) ReconcileDataset(ctx context.Context, path string, format int) error {
	if format != 2 {
		return nil
	}
	d, _, err := env.netCDFAbove(ctx, path)
	if err != nil {
		return err
	}
	return d.reconcile(ctx)
}

// netCDFAbove returns the dataset that lists the node at path, or nil. It also reports
// whether there may be one where the store does not reach.
func (env *Env) netCDFAbove(ctx context.Context, path string) (_ *netCDF, hidden bool, err error) {
	if path == "" {
		nested, ok := env.Tree.Store.(store.Nested)
		if !ok {
			return nil, true, nil
		}
		for _, parent := range nested.Parents() {
			// A folder that cannot be read is no part of the store, so it fails no change.
			if d, _, _ := NewEnv(parent.Store, env.Options).netCDFAbove(ctx, parent.Name); d != nil {
				return d, false, nil
			}
		}
		return nil, false, ctx.Err()
	}
	folder, name := meta.Split(path)
	group, err := env.Tree.OwnDocuments(ctx, folder, 2)
	switch {
	case err != nil || !slices.Contains(nczarr.Members(group), name):
		return nil, false, err
	case nczarr.IsRoot(group):
		return &netCDF{env, folder}, false, nil
	}
	return env.netCDFAbove(ctx, folder)
}

// reconcileShape tells netCDF the shape of an array of its own. Other arrays cost no request.
// v2 is the documents beside v3's, or nil. The caller holds no lease, since others may be taken.
func (n *Node) reconcileShape(ctx context.Context, v2 *meta.Node) error {
	e := n.Entry()
	if !nczarr.IsArray(cmp.Or(v2, e.Node)) || e.Format == 3 && v2 == nil {
		return nil
	}
	d, hidden, err := n.env.netCDFAbove(ctx, e.Path)
	if err != nil {
		return notReconciled(err)
	} else if hidden {
		n.env.Options.Warn(fmt.Errorf("%s is netCDF's, and the store does not reach the root of its dataset: "+
			"if there is one, netCDF opens it again after a resize or an append through a store at that root", e.Key()))
	}
	return d.reconcile(ctx)
}

// notReconciled keeps a caller from taking the error for a failed append, and making it twice.
func notReconciled(err error) error {
	return fmt.Errorf("the change is made, but netCDF's dimensions are not current, which a resize to the same shape mends: %w", err)
}

// reconcile makes netCDF's records agree with the stored shapes. A nil dataset needs nothing.
//
// It takes no lock. Whoever has written reads everything again, so the last of several
// writers sees the final state, and mends what the others made of an earlier one.
func (d *netCDF) reconcile(ctx context.Context) error {
	if d == nil {
		return nil
	}
	err := lock.Retry(ctx, func() error {
		nodes, err := d.read(ctx)
		if err != nil {
			return err
		}
		changed := nczarr.Reconcile(nodes)
		for _, path := range slices.Sorted(maps.Keys(changed)) {
			if err := d.write(ctx, path, changed[path]); err != nil {
				return err
			}
		}
		if len(changed) > 0 {
			return store.ErrChanged
		}
		return nil
	})
	if err != nil {
		return notReconciled(err)
	}
	return nil
}

// read returns the nodes that the dataset lists, from their own documents.
func (d *netCDF) read(ctx context.Context) (nczarr.Dataset, error) {
	var mu sync.Mutex
	nodes := nczarr.Dataset{}
	err := hierarchy.Drain(hierarchy.Walk(ctx, d.env.Tree.Budget, "", func(path string) (members []string, err error) {
		n, err := d.env.Tree.OwnDocuments(ctx, meta.Join(d.root, path), 2)
		for _, name := range nczarr.Members(n) {
			members = append(members, meta.Join(path, name))
		}
		mu.Lock()
		defer mu.Unlock()
		nodes[path] = n
		return members, err
	}))
	return nodes, err
}

// write stores the record of a node, and keeps what else has changed in it meanwhile.
func (d *netCDF) write(ctx context.Context, path string, changed *meta.Node) error {
	e := &hierarchy.Entry{Path: meta.Join(d.root, path), Node: changed}
	if nczarr.InDocument(changed) {
		_, err := d.env.Tree.Update(ctx, e, func(stored *meta.Node) (*meta.Node, error) { return nczarr.Adopt(stored, changed), nil })
		return err
	}
	return d.env.Node(e).UpdateAttributes(ctx, func(stored jsondoc.Object) jsondoc.Object {
		return nczarr.Adopt(changed.WithAttributes(stored), changed).Attributes()
	})
}

// unlist takes a node that is about to be deleted out of its group's record, if that has one.
func (env *Env) unlist(ctx context.Context, path string) error {
	if path == "" {
		return nil
	}
	folder, name := meta.Split(path)
	group, err := env.Tree.OwnDocuments(ctx, folder, 2)
	if err != nil && !errors.Is(err, fs.ErrPermission) && !hierarchy.IsDamage(err) {
		return err
	} else if err != nil || !slices.Contains(nczarr.Members(group), name) {
		return nil //nolint:nilerr // a group that cannot be read is no reason to keep the node
	}
	return (&netCDF{env: env}).write(ctx, folder, nczarr.Unlist(group, name))
}
