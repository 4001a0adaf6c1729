// Package numeric implements the codecs of the zarr-extensions registry that work
// on values: packbits, bitround, reshape, scale_offset and cast_value.
package numeric

import (
	"errors"
	"fmt"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
)

// bound is what all the bound codecs here have in common.
type bound struct{ traits codec.Traits }

func (b *bound) Traits() codec.Traits { return b.traits }

var errSerialized = errors.New("it takes values, so it cannot follow an array-to-bytes codec")

func errType(t dtype.Type) error { return fmt.Errorf("it is not defined for the data type %s", t) }

// parseNumber reads a number that is spelled like a fill value, or returns nil.
func parseNumber(f *number.Format, v jsondoc.Value) []byte {
	value, err := element.ParseFill(f.Type, v, 3, element.Order{})
	if err != nil || v.IsNull() {
		return nil
	}
	return value.Bytes
}
