package core

import "github.com/zarr/zarr/internal/engine"

// Typed returns two arrays as a copy or a comparison reads them: the values of json2 that
// are no strings stay apart from their text. Other arrays are returned as they are.
//
// A fill value keeps its JSON type only between two v2 json2 arrays. Elsewhere it is text,
// as it is for any v2 array of strings, so that absent chunks block no conversion.
func Typed(a, b *Array) (*Array, *Array) {
	withFill := a.HoldsJSON() && b.HoldsJSON() && a.Node.Format == 2 && b.Node.Format == 2
	return a.typed(withFill), b.typed(withFill)
}

func (a *Array) typed(withFill bool) *Array {
	if !a.HoldsJSON() {
		return a
	}
	l := a.Typed(withFill)
	typed := a.with(func(e *engine.Array) { e.Chain, e.Cache, e.Queue = l.Chain, nil, nil }) // others must not meet the marks
	typed.Layout = l
	return typed
}
