package blueprint

import (
	"math"
	"slices"
	"strings"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/codecs/basic"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd"
)

// encodeAnew keeps those of the original's codecs that cannot change a value, in a form that
// zarr-python decodes, and with a checksum.
func (p *planner) encodeAnew() (err error) {
	a, c := p.spec, p.spec.catalog()
	build := func(s stages) (*meta.Node, error) {
		a.Codecs = s.list()
		return p.build(a)
	}
	var s stages
	switch {
	case p.startsAfresh(c):
		s.serializer = Serializer(a.Type)
		s.compressors = p.newCompressors(s)
		p.note("%s", ReadOnlyNote(p.from.ReadOnly, p.change))
	case p.change.SetsCodecs() || IsShuffledByDefault(p.from.Layout):
		s = p.keptFilters(c)
		s.compressors = p.newCompressors(s) // the default depends on the filters that are left
	default:
		s = p.keptFilters(c)
		s.compressors = p.keptCompressors(c, s)
	}
	p.Reuse = ReuseNothing
	if p.Node, err = build(s); err != nil {
		return err
	}
	if err := p.check(p.Node); err != nil {
		s = stages{serializer: Serializer(a.Type)}
		s.compressors = p.newCompressors(s)
		p.Node, _ = build(s)
		if p.Node == nil || p.check(p.Node) != nil {
			return err
		}
		p.note("gets the default codecs, since its own cannot be written: %v", err)
	}
	s.filters = slices.DeleteFunc(slices.Clone(s.filters), c.rounds)
	p.Writer, err = build(s)
	return err
}

// noteDropped says which codecs the copy leaves out.
func (p *planner) noteDropped(lossy, foreign []string) {
	if lossy != nil {
		p.note("leaves out %s, since encoding again could change values; Options.Codecs can ask for it", strings.Join(lossy, " and "))
	}
	if foreign != nil {
		p.note("leaves out %s, which zarr-python lacks for these values", strings.Join(foreign, " and "))
	}
}

// keptFilters returns the stages with the filters and the serializer that the copy keeps.
func (p *planner) keptFilters(c catalog) stages {
	s, wrapper := c.unwrappedSerializer(p.stages)
	if len(p.spec.Shape) != len(p.from.Shape) {
		s.filters = slices.DeleteFunc(slices.Clone(s.filters), c.transposes)
	}
	s, lossy := c.lossless(s)
	if c.format == 2 && p.from.Node.Format == 2 {
		lossy = append(lossy, s.omitted...)
	} else if s.misfit != nil {
		p.note("its chunks are encoded anew, since %v", s.misfit)
	}
	s, foreign := c.portableFilters(s)
	p.noteDropped(lossy, append(foreign, wrapper...))
	return s
}

// keptCompressors returns what becomes of the original's bytes codecs, after the filters of s.
func (p *planner) keptCompressors(c catalog, s stages) []chain.Entry {
	var kept []chain.Entry
	var lossy []string
	noChecksum := p.change.NoChecksum
	for _, e := range c.unwrapped(s.compressors) {
		switch facts := c.facts(e); {
		case facts.ChecksumSize > 0 && noChecksum:
		case e.Name == defaultChecksum && c.format == 2: // it would close the array to tensorstore and netCDF
		case facts.ChangesValues(), facts.Filter && facts.Effect != codec.Lossless,
			facts.Filter && lossy != nil: // a later filter was set up for its output
			lossy = append(lossy, e.Name)
		default:
			kept = append(kept, e)
		}
	}
	kept, foreign := c.portableCompressors(kept, p.serializedUnit(c, s))
	p.noteDropped(lossy, foreign)
	if len(lossy)+len(foreign) > 0 && !slices.ContainsFunc(kept, func(e chain.Entry) bool { return !c.isChecksum(e) }) {
		return p.newCompressors(s) // so that the copy is still compressed
	}
	for i, e := range kept {
		if setting, ok := c.facts(e).Find(codec.ChecksumSwitch); ok && !slices.ContainsFunc(kept, c.isChecksum) {
			kept[i] = e.With(setting.Name, true)
			break
		}
	}
	if c.format == 2 && !noChecksum && len(s.compressors) > 0 && !slices.ContainsFunc(kept, c.checks) {
		p.note("has no checksum, since tensorstore and netCDF share none for these codecs in v2; zstd has its own")
	}
	return c.withChecksum(kept, noChecksum)
}

// serializedUnit returns a number that divides the size of each chunk that s serializes.
func (p *planner) serializedUnit(c catalog, s stages) int64 {
	changesType := func(e chain.Entry) bool {
		output := c.facts(e).Output
		return output != dtype.Type{} && output != c.t
	}
	size := int64(c.t.Size())
	if size == 0 || s.serializer.Name != basic.BytesName || slices.ContainsFunc(s.filters, changesType) {
		return 1
	}
	if n, ok := nd.Product(math.MaxInt64/size, p.spec.Chunks...); ok && !p.keepGrid {
		return n * size
	}
	return size
}
