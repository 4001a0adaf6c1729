package numeric

import (
	"fmt"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/codecs/settings"
	"github.com/zarr/zarr/internal/element"
)

const maxRank = 32

type reshape struct{ bound }

// Reshape binds the reshape codec, which keeps the elements in their order.
func Reshape(config []byte, in codec.Spec, _ codec.Env) (codec.Codec, error) {
	if in.Serialized {
		return nil, errSerialized
	}
	s := settings.Read(config)
	items := s.Raw("shape").List()
	if len(items) > maxRank {
		return nil, fault.FixedLimit("the rank", maxRank)
	}
	shape, want := resolveShape(items, in)
	if want != "" {
		s.Fail("shape", want)
		return nil, s.Err()
	}
	in.Shape = shape
	return &reshape{bound{codec.Traits{Output: in}}}, nil
}

// resolveShape returns the shape that items describe, or what they have to be.
func resolveShape(items []jsondoc.Value, in codec.Spec) (shape []int64, want string) {
	const form = "a list of positive lengths, lists of axes and at most one -1"
	if items == nil {
		return nil, form
	}
	fitting := fmt.Sprintf("a shape with as many elements as %v", in.Shape)
	shape = make([]int64, len(items))
	axes := make([][]int64, len(items))
	rest := in.Len()
	free := -1        // where the -1 stands
	last := int64(-1) // the last axis that was named
	for i, item := range items {
		list, isList := item.Ints()
		length, isInt := item.Int()
		switch {
		case isList:
			length = 1
			for _, axis := range list {
				if axis <= last || axis >= int64(len(in.Shape)) {
					return nil, fmt.Sprintf("a list whose axes increase and stay below %d", len(in.Shape))
				}
				length *= in.Shape[axis]
				last = axis
			}
			axes[i] = list
		case isInt && length == -1 && free < 0:
			free = i
			continue
		case !isInt || length < 1:
			return nil, form
		}
		shape[i] = length
		// Dividing cannot overflow, as multiplying could.
		if shape[i] == 0 || rest%shape[i] != 0 {
			return nil, fitting
		}
		rest /= shape[i]
	}
	if free >= 0 {
		shape[free] = rest
	} else if rest != 1 {
		return nil, fitting
	}
	for i, list := range axes {
		if len(list) > 0 && (product(shape[:i]) != product(in.Shape[:list[0]]) ||
			product(shape[i+1:]) != product(in.Shape[list[len(list)-1]+1:])) {
			return nil, fmt.Sprintf("a shape that leaves the axes %v of %v in their place", list, in.Shape)
		}
	}
	return shape, ""
}

func product(shape []int64) int64 { return codec.Spec{Shape: shape}.Len() }

func (*reshape) EncodeValues(dst, src dtype.Values) error { return element.Copy(dst, src) }
func (*reshape) DecodeValues(dst, src dtype.Values) error { return element.Copy(dst, src) }
