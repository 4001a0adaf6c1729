package zarr_test

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/store/memstore"
)

// strips is a codec.Container with a cell for each position on the first axis. Its index
// comes first, and holds only their lengths, since they lie in order and without gaps.
type strips struct {
	out    codec.Spec
	layout codec.Layout
}

func newStrips(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	var settings struct{ Codecs json.RawMessage }
	if err := json.Unmarshal(config, &settings); err != nil || len(in.Shape) == 0 {
		return nil, errors.New("it needs codecs and an axis")
	}
	strip := in
	strip.Shape = append([]int64{1}, in.Shape[1:]...)
	cells, err := env.Chain("/codecs", settings.Codecs, strip)
	if err != nil {
		return nil, err
	}
	count, most := in.Shape[0], cells.Output().MaxSize
	if count > env.MaxChunk()/16 || most > math.MaxUint32 {
		return nil, errors.New("there are too many strips, or they are too long")
	}
	return &strips{
		out:    in.Bytes(count*(4+most), false),
		layout: codec.Layout{Cells: cells, IndexSize: 4 * count, IndexAtStart: true},
	}, nil
}

func (s *strips) Traits() codec.Traits { return codec.Traits{Output: s.out} }
func (s *strips) Layout() codec.Layout { return s.layout }

func (s *strips) EncodeIndex(dst []byte, cells []codec.Extent) ([]byte, error) {
	for _, cell := range cells {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(max(cell.Length, 0)))
	}
	return dst, nil
}

func (s *strips) DecodeIndex(cells []codec.Extent, src []byte) error {
	offset := s.layout.IndexSize
	for i := range cells {
		cells[i] = codec.Extent{Offset: -1, Length: -1}
		if length := int64(binary.LittleEndian.Uint32(src[4*i:])); length > 0 {
			cells[i] = codec.Extent{Offset: offset, Length: length}
			offset += length
		}
	}
	return nil
}

// A container gets partial reads, partial writes and nesting from the engine.
func ExampleRegistry_container() {
	registry := zarr.DefaultRegistry()
	registry.Codecs["example.strips"] = newStrips

	ctx := context.Background()
	a, err := zarr.CreateArray(ctx, memstore.New(), "", zarr.ArraySpec{
		Shape: []int64{3, 2}, DataType: dtype.Uint8, Compressors: []codec.Config{},
		Serializer: codec.Config{Name: "example.strips", Configuration: map[string]any{"codecs": []codec.Config{{Name: "bytes"}}}},
	}, zarr.WithRegistry(registry))
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(zarr.Write(ctx, a, []uint8{1, 2, 0, 0, 5, 6}))
	fmt.Println(zarr.Read[uint8](ctx, a, zarr.All(), zarr.At(1)))
	c, err := a.Locate(ctx, 2, 0)
	fmt.Println(a.ChunkShape(), c.Key, c.Offset, c.Length, err)
	// Output:
	// <nil>
	// [2 0 6] <nil>
	// [1 2] c/0/0 14 2 <nil>
}
