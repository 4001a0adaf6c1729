package layout

import (
	"fmt"
	"maps"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/codecs/vlen"
	"github.com/zarr/zarr/internal/format/chain"
)

// HoldsJSON reports whether the array is serialized by json2, so that its elements may be
// any JSON values although its type is string.
func (l *Layout) HoldsJSON() bool {
	if l.Type != dtype.String || l.read == nil {
		return false
	}
	c := l.read
	for c.Cells != nil {
		c = c.Cells.Chain
	}
	return vlen.IsJSON(c.Steps[c.Core].Codec)
}

// WriteFill returns the fill value as a write chain takes it. That of a v2 json2 array
// keeps its JSON type, as its other elements do.
func (l *Layout) WriteFill() dtype.Values {
	if l.Type != dtype.String || len(l.V2Codecs) == 0 || l.V2Codecs[0].Name != vlen.JSONID {
		return l.Fill
	}
	fill := l.Node.Doc.Get("fill_value")
	if _, isText := fill.Text(); isText {
		return l.Fill
	} else if fill == nil {
		fill = []byte("null")
	}
	return dtype.Values{Strings: []string{vlen.MarkJSON(fill.Compact())}}
}

// Typed returns the layout of a json2 array whose reads mark the values that are no
// strings, as [vlen.MarkJSON] does. withFill has the fill value marked too.
func (l *Layout) Typed(withFill bool) *Layout {
	env := l.env
	env.typedFill = withFill
	env.Codecs = maps.Clone(env.Codecs)
	env.Codecs[chain.Numcodecs+vlen.JSONID] = codec.Describe(vlen.TypedJSON, vlen.DescribeJSON)
	typed := Bind(env, l.path, l.Node)
	typed.Store = l.Store
	if withFill {
		typed.Fill = l.WriteFill()
	}
	return typed
}

// CheckTakes fails if values that were read from a typed layout would lose their types in l.
func (l *Layout) CheckTakes(values dtype.Values) error {
	if l.Type != dtype.String || l.HoldsJSON() {
		return nil
	}
	for _, s := range values.Strings {
		if v, marked := vlen.MarkedJSON(s); marked {
			return fmt.Errorf("json2 holds %.40s, which is not a string, so only a copy that keeps json2, as one within Zarr v2 does, can hold it", v.Compact())
		}
	}
	return nil
}
