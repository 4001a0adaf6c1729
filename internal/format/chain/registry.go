package chain

import (
	"slices"
	"strings"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
)

// Numcodecs is what stands before the id of a v2 codec in its v3 name.
const Numcodecs = "numcodecs."

// ID returns the name without [Numcodecs].
func (e Entry) ID() string { return strings.TrimPrefix(e.Name, Numcodecs) }

// A Registry holds codecs by their names in v3.
type Registry map[string]codec.Factory

func (r Registry) factory(e Entry) codec.Factory {
	if e.Factory != nil {
		return e.Factory
	}
	return r[e.Name]
}

// NameOf returns the name of the codec that has an id in v2.
func (r Registry) NameOf(id string) string {
	if r[Numcodecs+id] != nil {
		return Numcodecs + id
	}
	return id
}

// Described reports whether the codec of that name has a descriptor.
func (r Registry) Described(name string) bool { return r[name].Describer() != nil }

// Facts is a codec's descriptor, or what is assumed of one that has none.
type Facts struct {
	codec.Descriptor
	Described bool
}

// Facts looks up a codec that receives elements of t. In v2 it may go by its id.
func (r Registry) Facts(e Entry, t dtype.Type, format int) Facts {
	factory := r.factory(e)
	if factory == nil && format == 2 {
		factory = r[Numcodecs+e.Name]
	}
	if describe := factory.Describer(); describe != nil {
		return Facts{describe(e.Config, t, format), true}
	}
	return Facts{Descriptor: codec.Descriptor{V2: codec.Config{Name: e.ID()}}}
}

// Setting returns the named setting, and whether the codec may have it. Without a
// descriptor it may have any, and those that sharding has for lists of codecs are taken for such.
func (f Facts) Setting(name string) (codec.Setting, bool) {
	if i := slices.IndexFunc(f.Settings, func(s codec.Setting) bool { return s.Name == name }); i >= 0 {
		return f.Settings[i], true
	}
	if !f.Described && (name == "codecs" || name == "index_codecs") {
		return codec.Setting{Name: name, Kind: codec.Codecs}, true
	}
	return codec.Setting{Name: name}, !f.Described
}

// Find returns the first setting of a kind, and whether there is one.
func (f Facts) Find(kind codec.Kind) (codec.Setting, bool) {
	if i := slices.IndexFunc(f.Settings, func(s codec.Setting) bool { return s.Kind == kind }); i >= 0 {
		return f.Settings[i], true
	}
	return codec.Setting{}, false
}

// Has reports whether there is a setting of a kind.
func (f Facts) Has(kind codec.Kind) bool {
	_, ok := f.Find(kind)
	return ok
}

// ChangesValues reports whether the codec says that it may.
func (f Facts) ChangesValues() bool { return f.Effect == codec.Rounds || f.Effect == codec.Lossy }

// Inner returns the codecs that a setting lists, and whether it is such a list.
func (e Entry) Inner(s codec.Setting) ([]Entry, bool) {
	if s.Kind != codec.Codecs && s.Kind != codec.IndexCodecs {
		return nil, false
	}
	entries, err := ParseList(e.Get(s.Name), e.Pointer+"/configuration/"+s.Name)
	return entries, err == nil
}
