package blueprint

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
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
func Of(l *layout.Layout) (Array, error) {
	s := stagesOf(l)
	a := Array{
		Format: l.Node.Format, Shape: l.Shape, Type: l.Type, Chunks: l.ChunkShape(), Codecs: s.list(),
		Separator: l.Keys.Separator, Dimensions: l.DimensionNames, Attributes: l.Node.Attributes(),
	}
	if !l.NullFill {
		a.Fill = &l.Fill
	}
	if l.Sharded() {
		a.Shards = l.ShardShape()
	}
	if !strings.HasPrefix(l.Keys.Key(nil), "c") {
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
		entries := entriesOf(c)
		s.filters = append(s.filters, entries[:c.Core]...)
		s.serializer, s.compressors = entries[c.Core], slices.Concat(entries[c.Core+1:], s.compressors)
		if c.Cells == nil {
			return s
		} else if !c.Divided() || c.Wrapped() {
			s.misfit = errors.New("it has codecs that work on whole shards")
		}
	}
}

// entriesOf returns a bound chain in the spellings that every reader takes.
func entriesOf(c *chain.Chain) []chain.Entry {
	entries := make([]chain.Entry, len(c.Steps))
	for i, step := range c.Steps {
		e, _ := chain.ParseEntry(step.Description, "")
		switch config := e.Config.Object(); e.Name {
		case "endian":
			e.Name = "bytes"
		case "transpose":
			e = entry(e.Name, "order", append([]int{}, step.Order...))
		case "sharding_indexed":
			config = config.With("codecs", list(entriesOf(c.Cells.Chain)...))
			e.Config = config.With("index_codecs", longhand(config.Get("index_codecs"))).Value()
		}
		entries[i] = tidy(e, step.In.Type)
	}
	return entries
}

// tidy gives a codec that receives elements of t the settings that other readers expect.
func tidy(e chain.Entry, t dtype.Type) chain.Entry {
	known := map[string][]string{
		"zstd": {"level", "checksum"}, "gzip": {"level"}, "blosc": {"cname", "clevel", "shuffle", "typesize", "blocksize"},
		"numcodecs.zlib": {"level"}, "numcodecs.bz2": {"level"}, "numcodecs.lz4": {"acceleration"}, "numcodecs.shuffle": {"elementsize"},
	}[e.Name]
	if known == nil {
		return complete(e, t)
	}
	var config jsondoc.Object
	for _, m := range e.Config.Object() {
		n, isNumber := m.Value.Int()
		if m.Name == "element_size" {
			m.Name = "elementsize"
		}
		switch {
		case m.Name == "shuffle" && isNumber && n >= -1 && n <= 2:
			if n == -1 && t.Size() <= 1 {
				n = 2
			}
			m.Value = jsondoc.Of([]string{"shuffle", "noshuffle", "shuffle", "bitshuffle"}[n+1])
		case isNumber:
			m.Value = jsondoc.Of(n)
		}
		unset := m.Value.IsNull() || isNumber && (n == 0 && m.Name == "typesize" || n < 0 && e.Name == "gzip")
		if slices.Contains(known, m.Name) && !unset {
			config = config.With(m.Name, m.Value)
		}
	}
	if e.Name == "zstd" && config.Get("checksum") == nil {
		config = config.With("checksum", jsondoc.Of(false)) // nothing says that the frames have one
	}
	e.Config = config.Value()
	return complete(e, t)
}

// filterTypes returns the settings in which a filter of numcodecs names the types of its
// input and output. It reports false for a codec that is no filter on values.
func filterTypes(id string) (in, out string, ok bool) {
	switch id {
	case "delta", "fixedscaleoffset", "quantize", "categorize":
		return "dtype", "astype", true
	case "astype":
		return "decode_dtype", "encode_dtype", true
	}
	return "", "", id == "bitround" || id == "packbits"
}

// v2Stages moves the filters, which v2 applies to bytes, before the serializer.
func v2Stages(l *layout.Layout) (s stages) {
	rest := l.V2Codecs
	if rest[0].Name == "transpose" {
		s.filters, rest = []chain.Entry{{Name: "transpose", Config: rest[0].Config}}, rest[1:]
	}
	misfit := func(e chain.Entry) {
		s.misfit = fault.Refusal(fmt.Sprintf("Zarr v3 has no equivalent of %q at %s", e.Name, e.Pointer))
	}
	first, rest := rest[0], rest[1:]
	t, big := l.Type, false
	if first.Name == "bytes" {
		_, order, _ := element.ParseV2(l.Node.Doc.Get("dtype"))
		var uniform bool
		if big, uniform = order.Uniform(t); !uniform {
			s.misfit = fault.Refusal("Zarr v3 cannot express a struct whose fields differ in byte order")
		}
		for ; len(rest) > 0; rest = rest[1:] {
			filter, ok := v2Filter(rest[0], &t, &big)
			if !ok {
				break
			}
			s.filters = append(s.filters, filter)
		}
	}
	switch s.serializer = complete(Serializer(t), t); {
	case big && t.Size() > 1:
		s.serializer = entry("bytes", "endian", "big")
	case t.Kind() == dtype.KindList:
		s.serializer.Config = first.Config
	case first.Name == "json2":
		s.serializer = chain.Entry{Name: "numcodecs.json2", Config: first.Config}
		misfit(first)
	case first.Name != s.serializer.Name:
		s.omitted = append(s.omitted, first.Name)
		misfit(first)
	}
	for _, e := range rest {
		if _, _, onValues := filterTypes(e.Name); onValues || serializes(e) {
			s.omitted = append(s.omitted, e.Name)
			misfit(e)
			continue
		}
		name := e.Name
		if e.Factory != nil && !slices.Contains([]string{"zstd", "gzip", "blosc"}, name) {
			name = "numcodecs." + name
		}
		s.compressors = append(s.compressors, tidy(chain.Entry{Name: name, Config: e.Config}, t))
	}
	return s
}

// v2Filter translates a filter that takes elements of type t in the given byte order,
// and sets both to those of its output. Values have no byte order in v3.
func v2Filter(e chain.Entry, t *dtype.Type, big *bool) (chain.Entry, bool) {
	in, out, ok := filterTypes(e.Name)
	config := e.Config.Object()
	switch {
	case !ok || e.Name == "categorize" || e.Name == "packbits" && *t != dtype.Bool:
		return e, false
	case e.Name == "packbits":
		*t = dtype.Uint8
	case in != "":
		from, _ := config.Get(in).Text()
		to, named := config.Get(out).Text()
		if !named {
			to = from
		}
		input, _ := dtype.Parse(from)
		output, err := dtype.Parse(to)
		if err != nil || input != *t || t.Size() > 1 && strings.HasPrefix(from, ">") != *big {
			return e, false
		}
		*t, *big = output, strings.HasPrefix(to, ">")
		config = config.With(in, jsondoc.Of(strings.Replace(from, ">", "<", 1))).With(out, jsondoc.Of(strings.Replace(to, ">", "<", 1)))
	}
	return chain.Entry{Name: "numcodecs." + e.Name, Config: config.Value()}, true
}

// rounds reports whether a filter only rounds, so that a reader does nothing to undo it.
func rounds(e chain.Entry) bool {
	return e.Name == "bitround" || e.Name == "numcodecs.bitround" || e.Name == "numcodecs.quantize" && keepsType(e)
}

func keepsType(e chain.Entry) bool {
	config := e.Config.Object()
	return config.Get("astype").IsNull() || jsondoc.Equal(config.Get("astype"), config.Get("dtype"))
}

// lossless returns stages that give back any values of t in chunks of any shape, and the
// names of the codecs that it left out for that. It keeps the filters that round.
func (s stages) lossless(t dtype.Type) (_ stages, dropped []string) {
	at := slices.IndexFunc(s.filters, func(e chain.Entry) bool {
		integers := t.Kind() == dtype.KindInt || t.Kind() == dtype.KindUint
		exact := e.Name == "transpose" || e.Name == "numcodecs.packbits" || e.Name == "numcodecs.delta" && integers && keepsType(e)
		return !exact && !rounds(e)
	})
	if config := s.serializer.Config.Object(); !config.Get("first_bit").IsNull() || !config.Get("last_bit").IsNull() {
		dropped = append(dropped, s.serializer.Name)
		s.serializer = Serializer(t)
	}
	if at < 0 {
		return s, dropped
	}
	// What follows was set up for another type.
	for _, e := range s.filters[at:] {
		dropped = append(dropped, e.Name)
	}
	s.filters, s.serializer, s.compressors = s.filters[:at:at], Serializer(t), slices.Clone(s.compressors)
	for i, e := range s.compressors {
		e.Config = e.Config.Object().Without("typesize").Without("elementsize").Value()
		s.compressors[i] = complete(e, t)
	}
	return s, dropped
}
