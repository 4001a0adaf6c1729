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
