package core

import (
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
)

// ByName returns the nodes that have opened, by their paths from the root of the snapshot.
func ByName(found []Found) map[string]*Node {
	nodes := map[string]*Node{}
	for _, f := range found {
		if f.Err == nil {
			nodes[f.Name] = f.Node
		}
	}
	return nodes
}

// DatasetOf returns what nodes, which go by their paths, are to each other.
func DatasetOf(nodes map[string]*Node) *convention.Dataset {
	groups, arrays := map[string]*meta.Node{}, map[string]*layout.Layout{}
	for path, n := range nodes {
		if n.Entry().Array {
			arrays[path] = n.Layout()
		} else {
			groups[path] = n.Entry().Node
		}
	}
	return convention.NewDataset(groups, arrays)
}
