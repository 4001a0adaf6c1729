package chain

import (
	"fmt"
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/jsondoc"
)

// bindSpelled binds one side of {"read": CHAIN, "write": CHAIN}.
func (b *Binder) bindSpelled(both jsondoc.Value, pointer string, in codec.Spec) (*Chain, error) {
	b.Spelled = true
	side := func(b *Binder, name string) (*Chain, error) {
		entries, err := parseSide(both, name, pointer)
		if err != nil {
			return nil, placed{err}
		}
		return b.Bind(entries, pointer+"/"+name, in)
	}
	if !b.Write {
		return side(b, "read")
	}
	write, err := side(b, "write")
	if err != nil {
		return nil, err
	}
	reader := *b
	reader.Write, reader.Skipped = false, nil
	read, err := side(&reader, "read")
	if err != nil {
		return nil, err
	}
	if len(reader.Skipped) > 0 {
		return nil, placed{reader.Skipped[0]}
	}
	needed, err := side(&reader, "write")
	if err != nil {
		return nil, err
	}
	if !DecodeAlike(read.Describe(), needed.Describe()) {
		return nil, placed{fmt.Errorf("%s/read does not undo %[1]s/write", pointer)}
	}
	return write, nil
}

// DecodeAlike reports whether two described chains surely decode the same way.
func DecodeAlike(a, b jsondoc.Value) bool {
	return slices.EqualFunc(a.List(), b.List(), func(a, b jsondoc.Value) bool {
		x, _ := ParseEntry(a, "")
		y, _ := ParseEntry(b, "")
		if x.Name != y.Name {
			return false
		}
		first, second := decodingSettings(x), decodingSettings(y)
		for _, m := range slices.Concat(first, second) {
			v, w := first.Get(m.Name), second.Get(m.Name)
			if nested := m.Name == "codecs" || m.Name == "index_codecs"; nested && !DecodeAlike(v, w) || !nested && !jsondoc.Equal(v, w) {
				return false
			}
		}
		return true
	})
}

// decodingSettings leaves out what only encoding needs, and what is the default.
func decodingSettings(e Entry) jsondoc.Object {
	switch e.Name {
	case "gzip", "zlib", "zstd", "blosc", "numcodecs.gzip", "numcodecs.zlib", "numcodecs.zstd",
		"numcodecs.blosc", "numcodecs.bz2", "numcodecs.lz4":
		return nil // their streams describe themselves
	}
	return slices.DeleteFunc(e.Config.Object(), func(m jsondoc.Member) bool {
		text, _ := m.Value.Text()
		return m.Name == "endian" && text == "little" || m.Name == "index_location" && text == "end"
	})
}
