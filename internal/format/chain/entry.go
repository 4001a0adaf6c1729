package chain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/base/jsondoc"
)

// An Entry is one extension as a document names it: a codec, a storage
// transformer, a chunk grid or a key encoding.
type Entry struct {
	Name     string
	Config   jsondoc.Value // an object
	Optional bool          // must_understand is false
	Pointer  string

	// Factory, if set, is used instead of the registry's.
	Factory codec.Factory
}

// ParseEntry reads an extension, as an object or a short-hand name.
func ParseEntry(v jsondoc.Value, pointer string) (Entry, error) {
	e := Entry{Config: jsondoc.Value("{}"), Pointer: pointer}
	var ok bool
	if e.Name, ok = v.Text(); ok {
		return e, nil
	}
	members := v.Object()
	if e.Name, ok = members.Get("name").Text(); !ok {
		return e, fmt.Errorf("%s has to be a name, or an object with one", pointer)
	}
	if config := members.Get("configuration"); config.IsObject() {
		e.Config = config
	} else if !config.IsNull() {
		return e, fmt.Errorf("%s/configuration has to be an object", pointer)
	}
	e.Optional = string(members.Get("must_understand")) == "false"
	return e, nil
}

// JSON returns the entry as we write it.
func (e Entry) JSON() jsondoc.Value {
	members := jsondoc.Object{}.With("name", jsondoc.Of(e.Name))
	if len(e.Config.Object()) > 0 {
		members = members.With("configuration", e.Config)
	} else if strings.HasPrefix(e.Name, Numcodecs) {
		members = members.With("configuration", jsondoc.Value("{}")) // zarr-python insists on it
	}
	return members.Value()
}

// List returns entries as we write them.
func List(entries ...Entry) jsondoc.Value {
	items := make([]jsondoc.Value, len(entries))
	for i, e := range entries {
		items[i] = e.JSON()
	}
	return jsondoc.ListOf(items...)
}

// Get returns the value of a setting, or nil.
func (e Entry) Get(name string) jsondoc.Value { return e.Config.Object().Get(name) }

// With returns the entry with another value for a setting, or without it for nil.
func (e Entry) With(name string, value any) Entry {
	e.Config = e.Config.Object().Edited(name, value)
	return e
}

// As returns the entry in one of the spellings that its descriptor has.
func (e Entry) As(spelling codec.Config) Entry {
	for _, name := range slices.Sorted(maps.Keys(spelling.Configuration)) {
		e = e.With(name, spelling.Configuration[name])
	}
	return Entry{Name: cmp.Or(spelling.Name, e.Name), Config: e.Config}
}

// ParseList reads a list of extensions.
func ParseList(list jsondoc.Value, pointer string) ([]Entry, error) {
	if !list.IsList() {
		return nil, fmt.Errorf("%s has to be a list", pointer)
	}
	items := list.List()
	entries := make([]Entry, len(items))
	for i, item := range items {
		var err error
		if entries[i], err = ParseEntry(item, fmt.Sprintf("%s/%d", pointer, i)); err != nil {
			return nil, err
		}
	}
	return entries, nil
}
