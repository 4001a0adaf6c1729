package blueprint

import (
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/chain"
)

// A catalog looks up the codecs of an array in one version, as they are for one type.
type catalog struct {
	chain.Registry
	t      dtype.Type
	format int
}

func (c catalog) facts(e chain.Entry) chain.Facts { return c.Facts(e, c.t, c.format) }

func (c catalog) checks(e chain.Entry) bool     { return c.facts(e).Checks }
func (c catalog) isChecksum(e chain.Entry) bool { return c.facts(e).ChecksumSize > 0 }
func (c catalog) rounds(e chain.Entry) bool     { return c.facts(e).Effect == codec.Rounds }
func (c catalog) transposes(e chain.Entry) bool { return c.facts(e).Has(codec.Axes) }

// anyOf reports whether something is true of any of the codecs, at any depth.
func (c catalog) anyOf(codecs []chain.Entry, is func(chain.Facts) bool) bool {
	return slices.ContainsFunc(codecs, func(e chain.Entry) bool {
		facts := c.facts(e)
		list, _ := facts.Find(codec.Codecs)
		inner, _ := e.Inner(list)
		return is(facts) || c.anyOf(inner, is)
	})
}

// respell gives a codec another of its spellings. It does not if that name has been given
// to a factory without a descriptor, which may be another codec altogether.
func (c catalog) respell(e chain.Entry, spelling codec.Config) chain.Entry {
	if spelling.Name != "" && spelling.Name != e.Name && !c.Described(spelling.Name) {
		return e
	}
	return e.As(spelling)
}

// complete adds the settings that other readers insist on, with the values that we assume.
func (c catalog) complete(e chain.Entry) chain.Entry {
	facts := c.Facts(e, c.t, 3)
	if !facts.Draft && facts.V3.Name != "" && facts.V3.Name != e.Name {
		e = c.respell(e, facts.V3)
		facts = c.Facts(e, c.t, 3)
	}
	given := e.Config.Object()
	for _, s := range facts.Settings {
		v := given.Get(s.Name)
		if n, ok := v.Int(); ok && n == 0 && s.Kind == codec.ElementSize && !s.EncodeOnly {
			e = e.With(s.Name, s.Initial) // only netCDF takes 0 for the size of an element
		} else if v == nil && s.Initial != nil {
			e = e.With(s.Name, s.Initial)
		}
		// The chains of a container are completed too. A bad one is left for binding to refuse.
		if inner, ok := e.Inner(s); ok && facts.Has(codec.CellShape) {
			within := c
			if s.Kind == codec.IndexCodecs {
				within.t = dtype.Uint64
			}
			e = e.With(s.Name, chain.List(within.completeAll(inner)...))
		}
	}
	return e
}

func (c catalog) completeAll(entries []chain.Entry) []chain.Entry {
	out := make([]chain.Entry, len(entries))
	for i, e := range entries {
		out[i] = c.complete(e)
	}
	return out
}

// standard gives an inherited codec the spelling in v3 that other readers expect.
func (c catalog) standard(e chain.Entry) chain.Entry {
	facts := c.facts(e)
	if facts.V3.Name == "" {
		return c.complete(e)
	}
	e = c.withKnownSettings(c.respell(e, facts.V3))
	for _, m := range e.Config.Object() {
		s, _ := facts.Setting(m.Name)
		if n, isNumber := m.Value.Int(); m.Value.IsNull() || isNumber && n == 0 && s.Kind == codec.ElementSize {
			e = e.With(m.Name, nil)
		} else if isNumber {
			e = e.With(m.Name, n)
		}
	}
	return c.complete(e)
}

// withKnownSettings leaves out the settings that we ignore, since numcodecs refuses them.
func (c catalog) withKnownSettings(e chain.Entry) chain.Entry {
	facts := c.facts(e)
	for _, m := range e.Config.Object() {
		if _, known := facts.Setting(m.Name); !known {
			e = e.With(m.Name, nil)
		}
	}
	return e
}

// typed tells each filter the type of its input, which numcodecs insists on.
func (c catalog) typed(codecs []chain.Entry) []chain.Entry {
	input, _ := element.V2(c.t) // a type that has no such name suits no such filter
	codecs = slices.Clone(codecs)
	for i, e := range codecs {
		facts := c.Facts(e, c.t, 3)
		from, takesType := facts.Find(codec.InputType)
		if !takesType && facts.Output == c.t {
			continue
		} else if !takesType || !facts.Filter {
			break
		}
		if e.Get(from.Name).IsNull() {
			e = e.With(from.Name, input)
		}
		codecs[i] = e
		input = e.Get(from.Name)
		if to, ok := c.facts(e).Find(codec.OutputType); ok && e.Get(to.Name).IsNull() {
			input = jsondoc.Of(to.Default)
		} else if ok {
			input = e.Get(to.Name)
		}
	}
	return codecs
}
