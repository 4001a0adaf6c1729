package chain

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/element"
)

// DecodeAlike reports whether two bound chains surely decode the same way. Tools that
// rewrite a document spell out defaults, or drop them, so its text cannot tell.
func (r Registry) DecodeAlike(a, b []Entry, format int) bool {
	return slices.EqualFunc(a, b, func(a, b Entry) bool {
		if a.Name == b.Name && bytes.Equal(a.Config, b.Config) {
			return true
		}
		x, facts := r.decoding(a, format)
		y, _ := r.decoding(b, format)
		return x.Name == y.Name && !slices.ContainsFunc(slices.Concat(x.Config.Object(), y.Config.Object()), func(m jsondoc.Member) bool {
			s, _ := facts.Setting(m.Name)
			return !r.settingAlike(s, x, y, format)
		})
	})
}

func (r Registry) settingAlike(s codec.Setting, a, b Entry, format int) bool {
	if first, ok := a.Inner(s); ok {
		second, ok := b.Inner(s)
		return ok && r.DecodeAlike(first, second, format)
	}
	v, w := a.Get(s.Name), b.Get(s.Name)
	if equal := jsondoc.Equal(v, w); equal || s.Kind != codec.InputType && s.Kind != codec.OutputType {
		return equal
	}
	t, tOrder, tErr := element.ParseV2(v)
	u, uOrder, uErr := element.ParseV2(w)
	return tErr == nil && uErr == nil && t == u && t.Kind() != dtype.KindStruct && tOrder.IsLittle() == uOrder.IsLittle()
}

// decoding returns a codec under a name that all its spellings share, with only the
// settings that decoding needs, and with their defaults.
func (r Registry) decoding(e Entry, format int) (Entry, Facts) {
	facts := r.Facts(e, dtype.Type{}, format)
	if !facts.Described {
		return e, facts
	}
	e = e.As(facts.V3)
	needed := Entry{Name: "described " + cmp.Or(facts.V2.Name, "v3 "+e.Name)}
	for _, s := range facts.Settings {
		v := e.Get(s.Name)
		if v.IsNull() {
			v = jsondoc.Of(s.Default)
		}
		if !s.EncodeOnly {
			needed = needed.With(s.Name, v)
		}
	}
	return needed, facts
}
