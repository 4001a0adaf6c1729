package chain

import (
	"fmt"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/base/jsondoc"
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
	reader.Write = false
	reader.Skipped = nil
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
	if !b.Codecs.DecodeAlike(read.Entries(), needed.Entries(), 3) {
		return nil, placed{fmt.Errorf("%s/read does not undo %[1]s/write", pointer)}
	}
	return write, nil
}

// parseSide reads one chain of a document that spells out both.
func parseSide(both jsondoc.Value, side, pointer string) ([]Entry, error) {
	pointer += "/" + side
	members := both.Object().Get(side).Object()
	if members == nil {
		return nil, fmt.Errorf("%s is missing: codecs are a list, or an object with \"read\" and \"write\"", pointer)
	}
	var entries []Entry
	for _, stage := range []string{"array-array", "array-bytes", "bytes-bytes"} {
		var more []Entry
		var err error
		if v := members.Get(stage); v.IsList() {
			more, err = ParseList(v, pointer+"/"+stage)
		} else if !v.IsNull() {
			more = make([]Entry, 1)
			more[0], err = ParseEntry(v, pointer+"/"+stage)
		}
		if err != nil {
			return nil, err
		}
		entries = append(entries, more...)
		members = members.Without(stage)
	}
	if len(members) > 0 {
		return nil, fmt.Errorf("%s has the unknown stage %q", pointer, members[0].Name)
	}
	return entries, nil
}
