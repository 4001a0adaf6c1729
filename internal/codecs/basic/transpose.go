package basic

import (
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/codecs/settings"
)

// Transpose binds the codec "transpose". The engine moves the elements.
func Transpose(config []byte, in codec.Spec, _ codec.Env) (codec.Codec, error) {
	r := settings.Read(config)
	order := transpose{}
	if _, isText := r.Raw("order").Text(); !isText {
		for _, axis := range r.Ints("order") {
			order = append(order, int(axis))
		}
		return order, r.Err()
	}
	for axis := range in.Shape {
		order = append(order, axis)
	}
	if r.Text("order", "C", "C", "F") == "F" {
		slices.Reverse(order)
	}
	return order, r.Err()
}

type transpose []int

func (t transpose) Traits() codec.Traits { return codec.Traits{Order: t} }
