package blueprint

import (
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/codecs/basic"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/nd"
)

// This file turns an inherited chain into one that gives back every value, and that
// zarr-python decodes. It applies only where chunks are encoded anew, since it changes their bytes.

// lossless returns stages whose filters and serializer give back any values in chunks of any
// shape, and the names of the codecs that it left out for that. It keeps the filters that round.
func (c catalog) lossless(s stages) (_ stages, dropped []string) {
	if c.facts(s.serializer).ChangesValues() {
		dropped = append(dropped, s.serializer.Name)
		s.serializer = Serializer(c.t)
	}
	at := slices.IndexFunc(s.filters, func(e chain.Entry) bool { return c.facts(e).Effect != codec.Lossless && !c.rounds(e) })
	if at < 0 {
		return s, dropped
	}
	// What follows was set up for another type.
	for _, e := range s.filters[at:] {
		dropped = append(dropped, e.Name)
	}
	s.filters = s.filters[:at:at]
	s.serializer = Serializer(c.t)
	s.compressors = slices.Clone(s.compressors)
	for i, e := range s.compressors {
		if size, ok := c.facts(e).Find(codec.ElementSize); ok {
			s.compressors[i] = c.complete(e.With(size.Name, nil))
		}
	}
	return s, dropped
}

// portable returns a codec as other readers have it, and reports whether they do.
func (c catalog) portable(e chain.Entry) (chain.Entry, bool) {
	e = c.respell(e, c.facts(e).Portable)
	facts := c.facts(e)
	expressible := c.format == 3 || facts.V2.Name != "" || e.Name == basic.BytesName
	return e, expressible && !facts.Foreign
}

// portableFilters returns stages whose filters and serializer zarr-python has, and the names
// of the filters that it left out for that.
func (c catalog) portableFilters(s stages) (_ stages, dropped []string) {
	var transposes, others []chain.Entry
	for _, e := range s.filters {
		if c.transposes(e) {
			transposes = append(transposes, e) // numcodecs' filters return flat chunks, so these go first
		} else if filter, ok := c.portable(e); ok {
			others = append(others, c.withKnownSettings(filter))
		} else {
			dropped = append(dropped, e.Name)
		}
	}
	serializer, ok := c.portable(s.serializer)
	serializer = c.withKnownSettings(serializer)
	needsLittleEndian := func(e chain.Entry) bool { return layout.NeedsLittleEndian(c.facts(e)) }
	switch {
	case !ok:
		s.serializer = Serializer(c.t)
	case c.facts(serializer).Output != dtype.Type{}: // its portable form is a filter
		others = append(others, serializer)
		s.serializer = Serializer(c.t)
	case serializer.Name == basic.BytesName && c.format == 2 && (!inNumPy(c.t) || slices.ContainsFunc(others, needsLittleEndian)):
		s.serializer = Serializer(c.t) // a struct's order is in its dtype
	default:
		s.serializer = serializer
	}
	s.filters = append(transposes, others...)
	return s, dropped
}

// portableCompressors returns bytes codecs that zarr-python decodes, and the names of those
// that it left out. They receive a number of bytes that is a multiple of unit.
func (c catalog) portableCompressors(compressors []chain.Entry, unit int64) (out []chain.Entry, dropped []string) {
	out = []chain.Entry{}
	var moved *chain.Entry // a shuffle, since numcodecs refuses one that would leave a tail
	for _, given := range compressors {
		e, ok := c.portable(given)
		if !ok {
			dropped = append(dropped, given.Name)
			continue
		}
		e = c.withKnownSettings(catalog{c.Registry, c.t, 3}.standard(c.complete(e)))
		facts := c.facts(e)
		setting, sized := facts.Find(codec.ElementSize)
		size, _ := e.Get(setting.Name).Int()
		switch shuffles := sized && !setting.EncodeOnly; {
		case shuffles && size > 1 && unit%size != 0:
			moved = new(e.With(setting.Name, c.t.Size()))
			continue
		case !shuffles:
			unit = nd.GCD(unit, int64(max(facts.ChecksumSize, 1)))
		}
		out = append(out, e)
	}
	if moved != nil && c.t.Size() > 1 && !slices.ContainsFunc(out, func(e chain.Entry) bool { return e.Name == moved.Name }) {
		out = slices.Insert(out, 0, *moved)
	}
	return out, dropped
}

// unwrapped puts the codecs that a foreign one lists in its place.
func (c catalog) unwrapped(compressors []chain.Entry) (out []chain.Entry) {
	for _, e := range compressors {
		facts := c.facts(e)
		list, _ := facts.Find(codec.Codecs)
		if inner, ok := e.Inner(list); ok && facts.Foreign {
			out = append(out, c.unwrapped(inner)...)
		} else {
			out = append(out, e)
		}
	}
	return out
}

// unwrappedSerializer puts the chain that a foreign serializer lists in its place, and
// returns the name of the one that it left out for that.
func (c catalog) unwrappedSerializer(s stages) (_ stages, dropped []string) {
	facts := c.facts(s.serializer)
	list, _ := facts.Find(codec.Codecs)
	inner, _ := s.serializer.Inner(list)
	at := slices.IndexFunc(inner, func(e chain.Entry) bool { return e.Name == basic.BytesName })
	if !facts.Foreign || at < 0 {
		return s, nil
	}
	dropped = []string{s.serializer.Name}
	s.filters, s.serializer, s.compressors = slices.Concat(s.filters, inner[:at]), inner[at], slices.Concat(inner[at+1:], s.compressors)
	return s, dropped
}
