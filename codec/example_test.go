package codec_test

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/store/memstore"
)

// pages is a codec that stores a checksum after each page of bytes, so that a page can be
// decoded without the others.
type pages struct {
	Size    int64 `json:"size"`
	in      codec.Spec
	decoded func(page int64)
}

func newPages(decoded func(page int64)) codec.Factory {
	bind := func(config []byte, in codec.Spec, _ codec.Env) (codec.Codec, error) {
		c := &pages{Size: 8, in: in, decoded: decoded}
		if err := json.Unmarshal(config, c); err != nil {
			return nil, err
		}
		if c.Size < 1 || !in.Exact || in.MaxSize%c.Size != 0 {
			return nil, errors.New("a chunk has to be a whole number of pages")
		}
		return c, nil
	}
	return codec.Describe(bind, func([]byte, dtype.Type, int) codec.Descriptor {
		return codec.Descriptor{
			Settings: []codec.Setting{{Name: "size", Kind: codec.Integer, Default: 8, Initial: 8}},
			Effect:   codec.Lossless,
			Checks:   true,
			V2:       codec.Config{Name: "example.pages"},
		}
	})
}

func (c *pages) Traits() codec.Traits {
	return codec.Traits{Output: c.in.Bytes(c.in.MaxSize/c.Size*(c.Size+4), true)}
}

func (c *pages) Encode(dst, src []byte) ([]byte, error) {
	for page := range slices.Chunk(src, int(c.Size)) {
		dst = binary.LittleEndian.AppendUint32(append(dst, page...), crc32.ChecksumIEEE(page))
	}
	return dst, nil
}

func (c *pages) Decode(dst, src []byte) ([]byte, error) {
	dst = slices.Grow(dst, int(c.in.MaxSize))[:c.in.MaxSize]
	return dst, c.DecodeSpans(dst, src, []codec.Extent{{Length: c.in.MaxSize}})
}

// DecodeSpans makes it a codec.PartialDecoder. src has the size that Traits has promised.
func (c *pages) DecodeSpans(dst, src []byte, spans []codec.Extent) error {
	for _, span := range spans {
		for i := span.Offset / c.Size; i*c.Size < span.Offset+span.Length; i++ {
			stored := src[i*(c.Size+4):]
			if crc32.ChecksumIEEE(stored[:c.Size]) != binary.LittleEndian.Uint32(stored[c.Size:]) {
				return fmt.Errorf("page %d is damaged", i)
			}
			copy(dst[i*c.Size:], stored[:c.Size])
			c.decoded(i)
		}
	}
	return nil
}

func ExampleDescribe() {
	registry := zarr.DefaultRegistry()
	registry.Codecs["example.pages"] = newPages(func(page int64) { fmt.Println("decoded page", page) })

	ctx := context.Background()
	a, err := zarr.CreateArray(ctx, memstore.New(), "", zarr.ArraySpec{
		Shape: []int64{8}, DataType: dtype.Int32,
		Compressors: []codec.Config{{Name: "example.pages"}},
	}, zarr.WithRegistry(registry))
	if err != nil {
		fmt.Println(err)
		return
	}

	// The array has been given the codec's setting, and no second checksum.
	var document struct{ Codecs []codec.Config }
	fmt.Println(json.Unmarshal(a.Document(), &document), document.Codecs)

	fmt.Println(zarr.Write(ctx, a, []int32{10, 11, 12, 13, 14, 15, 16, 17}))
	fmt.Println(zarr.Read[int32](ctx, a, zarr.At(5)))
	// Output:
	// <nil> [{bytes map[endian:little]} {example.pages map[size:8]}]
	// <nil>
	// decoded page 2
	// [15] <nil>
}
