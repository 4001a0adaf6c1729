package core

import (
	"context"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/chain"
	"github.com/zarr/zarr/internal/index"
	"github.com/zarr/zarr/store"
)

// Rehearsal returns an array whose writes encode everything and store nothing, so that a
// value which a codec refuses is found before any object has changed. It returns nil where
// that is not needed: no codec refuses values, or the picked elements lie in one object.
func (a *Array) Rehearsal(picks index.Picks) *Array {
	if !refusesValues(a.FirstChain(true)) || a.inOneObject(picks) {
		return nil
	}
	rehearsal, e := *a, *a.Engine
	e.Store, e.Cache, rehearsal.Engine = discarding{e.Store}, nil, &e
	return &rehearsal
}

func refusesValues(c *chain.Chain) bool {
	narrowing := []string{"cast_value", "scale_offset", "packbits", "astype", "categorize", "delta", "fixedscaleoffset", "quantize", "vlen-array"}
	return c.Cells != nil && refusesValues(c.Cells.Chain) || slices.ContainsFunc(c.Steps, func(s chain.Step) bool {
		return slices.Contains(narrowing, strings.TrimPrefix(s.Name, "numcodecs."))
	})
}

func (a *Array) inOneObject(picks index.Picks) bool {
	return !slices.ContainsFunc(picks, func(p index.Pick) bool {
		axis := a.Grid[p.Axis]
		return p.Count > 1 && (p.Width > 0 || axis.Find(p.Start) != axis.Find(p.Start+(p.Count-1)*p.Step))
	})
}

// discarding is a store that ignores changes.
type discarding struct{ store.Store }

func (discarding) Put(context.Context, string, store.Value, store.Condition) error { return nil }
func (discarding) Delete(context.Context, string, store.Condition) error           { return nil }
