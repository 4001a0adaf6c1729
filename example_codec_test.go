package zarr_test

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/store/memstore"
)

// xor is a codec.BytesCodec that flips bits.
type xor struct {
	Mask byte `json:"mask"`
	in   codec.Spec
}

func newXOR(config []byte, in codec.Spec, _ codec.Env) (codec.Codec, error) {
	c := &xor{in: in}
	return c, json.Unmarshal(config, c)
}

// Traits says that it yields as many bytes as it receives.
func (c *xor) Traits() codec.Traits { return codec.Traits{Output: c.in} }

func (c *xor) Encode(dst, src []byte) ([]byte, error) {
	for _, b := range src {
		dst = append(dst, b^c.Mask)
	}
	return dst, nil
}

func (c *xor) Decode(dst, src []byte) ([]byte, error) { return c.Encode(dst, src) }

func ExampleRegistry_codec() {
	registry := zarr.DefaultRegistry()
	registry.Codecs["example.xor"] = newXOR

	ctx, st := context.Background(), memstore.New()
	a, err := zarr.CreateArray(ctx, st, "", zarr.ArraySpec{
		Shape: []int64{3}, DataType: dtype.Uint8,
		Compressors: []codec.Config{{Name: "example.xor", Configuration: map[string]any{"mask": 255}}},
	}, zarr.WithRegistry(registry))
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(zarr.Write(ctx, a, []uint8{1, 2, 3}))
	fmt.Println(zarr.Read[uint8](ctx, a))

	_, err = zarr.OpenArray(ctx, st, "")
	fmt.Println(err)
	// Output:
	// <nil>
	// [1 2 3] <nil>
	// zarr.json: unsupported codec "example.xor" at /codecs/1
}
