package blueprint

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/codecs/basic"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/format/layout"
)

// stages is the chain of one chunk under v3 names, whatever the version and the shards.
type stages struct {
	filters     []chain.Entry
	serializer  chain.Entry
	compressors []chain.Entry

	// misfit, if set, says why the stages do not decode the chunks as they are stored.
	misfit error

	// omitted names the filters of a v2 array that the stages have no place for.
	omitted []string
}

func (s stages) list() []chain.Entry {
	return slices.Concat(s.filters, []chain.Entry{s.serializer}, s.compressors)
}

// Of describes a readable array, with a regular grid and no storage transformers. If v3
// codecs that other readers have cannot decode its chunks, the error says why, and the
// description is still that of its values.
func Of(l *layout.Layout) (Spec, error) {
	s := stagesOf(l)
	a := Spec{
		Format: l.Node.Format, Shape: l.Shape, Type: l.Type, Chunks: l.ChunkShape(), Codecs: s.list(),
		Separator: l.Keys.Separator, Dimensions: l.DimensionNames, Attributes: l.Node.Attributes(), Registry: l.Registry(),
	}
	if !l.NullFill {
		a.Fill = &l.Fill
	}
	if l.Sharded() {
		a.Shards = l.ShardShape()
	}
	if l.Keys.AsInV2() {
		a.KeyEncoding = "v2"
	}
	return a, s.misfit
}

// fullChain returns the write chain, or else the read chain, which lacks what is unknown.
func fullChain(l *layout.Layout) *chain.Chain {
	if c := l.FirstChain(true); c != nil && !l.Spelled() {
		return c
	}
	return l.FirstChain(false)
}

func stagesOf(l *layout.Layout) (s stages) {
	if l.Node.Format == 2 {
		return v2Stages(l)
	}
	for c := fullChain(l); ; c = c.Cells.Chain {
		entries := entriesOf(l.Registry(), c)
		s.filters = append(s.filters, entries[:c.Core]...)
		s.serializer = entries[c.Core]
		s.compressors = slices.Concat(entries[c.Core+1:], s.compressors)
		if c.Cells == nil {
			return s
		} else if !c.Divided() || c.Wrapped() {
			s.misfit = errors.New("it has codecs that work on whole shards")
		}
	}
}

// entriesOf returns a bound chain in the spellings that every reader takes.
func entriesOf(r chain.Registry, bound *chain.Chain) []chain.Entry {
	entries := make([]chain.Entry, len(bound.Steps))
	for i, step := range bound.Steps {
		c, e := catalog{r, step.In.Type, 3}, step.Entry
		for _, s := range c.facts(e).Settings {
			switch {
			case s.Kind == codec.Axes:
				e = e.With(s.Name, append([]int{}, step.Order...))
			case s.Kind == codec.Codecs && i == bound.Core && bound.Cells != nil:
				e = e.With(s.Name, chain.List(entriesOf(r, bound.Cells.Chain)...))
			case s.Kind == codec.IndexCodecs:
				e = e.With(s.Name, longhand(r, e.Get(s.Name)))
			}
		}
		entries[i] = c.standard(e)
	}
	return entries
}

// v2Stages moves the filters, which v2 applies to bytes, before the serializer.
func v2Stages(l *layout.Layout) (s stages) {
	c := catalog{l.Registry(), l.Type, 2} // its type follows the filters
	misfit := func(e chain.Entry) {
		s.misfit = fault.Refusal(fmt.Sprintf("Zarr v3 has no equivalent of %q at %s", e.Name, e.Pointer))
	}
	inV3 := func(e chain.Entry) chain.Entry {
		return c.standard(chain.Entry{Name: c.NameOf(e.Name), Config: e.Config})
	}
	rest := l.V2Codecs
	if rest[0].Name == basic.TransposeName {
		s.filters = []chain.Entry{{Name: basic.TransposeName, Config: rest[0].Config}}
		rest = rest[1:]
	}
	first, rest := rest[0], rest[1:]
	switch facts := c.Facts(first, c.t, 3); {
	case first.Name == basic.BytesName:
		_, order, _ := element.ParseV2(l.Node.Doc.Get("dtype"))
		big, uniform := order.Uniform(c.t)
		if !uniform {
			s.misfit = fault.Refusal("Zarr v3 cannot express a struct whose fields differ in byte order")
		}
		for ; len(rest) > 0; rest = rest[1:] {
			output := c.facts(rest[0]).Output
			filter, ok := c.v2Filter(rest[0], &big)
			if !ok {
				break
			}
			s.filters = append(s.filters, filter)
			c.t = output
		}
		s.serializer = Serializer(c.t)
		if big && c.t.Size() > 1 {
			s.serializer = s.serializer.With("endian", "big")
		}
	case facts.Filter:
		s.serializer = Serializer(c.t)
		s.omitted = append(s.omitted, first.Name)
		misfit(first)
	default:
		s.serializer = inV3(first)
		if facts.Foreign {
			misfit(first)
		}
	}
	for _, e := range rest {
		switch facts := c.facts(e); {
		case facts.Filter || facts.Objects != (dtype.Type{}):
			s.omitted = append(s.omitted, e.Name)
			misfit(e)
		case c.isReadOnlySerializer(e):
			if where := c.misplaced(e, s.list(), l.ChunkShape()); where != "" {
				s.misfit = fault.Refusal(fmt.Sprintf("Zarr v3 has no equivalent of %q at %s %s", e.Name, e.Pointer, where))
			}
			s.serializer = inV3(e)
		default:
			if c.Facts(e, c.t, 3).Foreign && !facts.Foreign {
				misfit(e)
			}
			s.compressors = append(s.compressors, inV3(e))
		}
	}
	return s
}

// v2Filter translates a filter, if it takes the values as they are: big-endian or not. It
// sets big for the filter's output. Values have no byte order in v3.
func (c catalog) v2Filter(e chain.Entry, big *bool) (chain.Entry, bool) {
	facts := c.facts(e)
	filter := chain.Entry{Name: c.NameOf(e.Name), Config: e.Config}
	if !facts.Filter || facts.Output == (dtype.Type{}) {
		return filter, false
	}
	for _, kind := range []codec.Kind{codec.InputType, codec.OutputType} {
		s, ok := facts.Find(kind)
		if !ok {
			continue
		}
		name, named := e.Get(s.Name).Text()
		if !named {
			name, _ = jsondoc.Of(s.Default).Text()
		}
		if kind == codec.InputType && c.t.Size() > 1 && strings.HasPrefix(name, ">") != *big {
			return filter, false
		}
		*big = strings.HasPrefix(name, ">")
		filter = filter.With(s.Name, strings.Replace(name, ">", "<", 1))
	}
	return filter, true
}
