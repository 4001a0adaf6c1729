// Package settings reads the configuration of a codec or a storage transformer
// as real files spell it: numbers may be strings, null is absent, and unknown
// keys are ignored.
package settings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
)

// A Reader reads one configuration. It keeps the first error, so that a factory
// can read every setting and then check Err once.
type Reader struct {
	members jsondoc.Object
	err     error
}

// Read starts on config, a JSON object that has been parsed before.
func Read(config []byte) *Reader { return &Reader{members: jsondoc.Value(config).Object()} }

// Err returns the first problem that was found.
func (r *Reader) Err() error { return r.err }

// Fail records that a setting is not what it has to be.
func (r *Reader) Fail(name, want string) {
	if r.err != nil {
		return
	}
	if v := r.Raw(name); v == nil {
		r.err = fmt.Errorf("%q is missing: it has to be %s", name, want)
	} else {
		r.err = fmt.Errorf("%q is %.80s: it has to be %s", name, v.Compact(), want)
	}
}

// Raw returns the JSON of a setting, or nil if it is absent or null.
func (r *Reader) Raw(name string) jsondoc.Value {
	if v := r.members.Get(name); !v.IsNull() {
		return v
	}
	return nil
}

// With returns the configuration with another value for a setting, or without it for nil.
func (r *Reader) With(name string, value any) []byte { return r.members.Edited(name, value) }

// Require fails unless every one of the settings is present.
func (r *Reader) Require(names ...string) {
	for _, name := range names {
		if r.Raw(name) == nil {
			r.Fail(name, "given")
		}
	}
}

// Only fails on any other setting, for the codecs whose specification demands that.
func (r *Reader) Only(names ...string) {
	for _, m := range r.members {
		if !slices.Contains(names, m.Name) && r.Raw(m.Name) != nil {
			r.Fail(m.Name, "left out")
		}
	}
}

// Int returns an integer from low to high, or fallback if it is absent.
func (r *Reader) Int(name string, fallback, low, high int64) int64 {
	v := r.Raw(name)
	if v == nil {
		return fallback
	}
	n, ok := v.Int()
	if !ok || n < low || n > high {
		r.Fail(name, fmt.Sprintf("an integer from %d to %d", low, high))
		return fallback
	}
	return n
}

// Ints returns a list of integers, which has to be present.
func (r *Reader) Ints(name string) []int64 {
	ints, ok := r.Raw(name).Ints()
	if !ok {
		r.Fail(name, "a list of integers")
	}
	return ints
}

// Bool returns a flag, which is false if it is absent.
func (r *Reader) Bool(name string) bool {
	switch strings.ToLower(strings.Trim(string(r.Raw(name)), `"`)) {
	case "true", "1":
		return true
	case "false", "0", "":
	default:
		r.Fail(name, "true or false")
	}
	return false
}

// Text returns a string, or fallback if it is absent. If choices are given it has to be one of them.
func (r *Reader) Text(name, fallback string, choices ...string) string {
	v := r.Raw(name)
	if v == nil {
		return fallback
	}
	text, ok := v.Text()
	switch {
	case len(choices) > 0 && (!ok || !slices.Contains(choices, text)):
		r.Fail(name, "one of "+strings.Join(choices, ", "))
	case !ok:
		r.Fail(name, "a string")
	default:
		return text
	}
	return fallback
}

// Described returns a factory with a descriptor that depends on nothing.
func Described(f codec.Factory, d codec.Descriptor) codec.Factory {
	return codec.Describe(f, func([]byte, dtype.Type, int) codec.Descriptor { return d })
}

// Numcodecs returns the factory for numcodecs' name of a codec that has a name in v3 too.
// A v3 array keeps the name that it has until its chunks are encoded anew.
func Numcodecs(f codec.Factory, describe codec.Describer) codec.Factory {
	return codec.Describe(f, func(config []byte, t dtype.Type, format int) codec.Descriptor {
		d := describe(config, t, format)
		d.Portable.Name = d.V3.Name
		if format == 3 {
			d.V3 = codec.Config{}
		}
		return d
	})
}
