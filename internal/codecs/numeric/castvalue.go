package numeric

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/codecs/settings"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
)

type castValue struct {
	bound
	encode, decode cast
}

// A cast is one direction of cast_value.
type cast struct {
	from, to *number.Format
	rule     number.Rule
	mapped   map[uint64]uint64 // from keys to bits
	likely   []number.Pattern  // what may be among the keys
}

// CastValue binds cast_value, which converts numbers to another type by their value.
func CastValue(config []byte, in codec.Spec, _ codec.Env) (codec.Codec, error) {
	if in.Serialized {
		return nil, errSerialized
	}
	c, err := readCast(config, in.Type)
	if err != nil {
		return nil, err
	}
	from, to := c.encode.from, c.encode.to
	out := in
	out.Type = to.Type
	out.Fill = element.Make(to.Type, 1)
	back := make([]byte, from.Size)
	if err = c.encode.run(out.Fill.Bytes, in.Fill.Bytes); err == nil {
		err = c.decode.run(back, out.Fill.Bytes)
	}
	if err != nil {
		return nil, fmt.Errorf("the fill value: %w", err)
	}
	if !element.Same(in.Type, back, in.Fill.Bytes) {
		return nil, fmt.Errorf("the fill value %s would come back as %s", from.Text(in.Fill.Bytes, 0), from.Text(back, 0))
	}
	c.traits = codec.Traits{Output: out, Elementwise: bytes.Equal(back, in.Fill.Bytes), MayRefuse: true, EncodesEach: true}
	return c, nil
}

func readCast(config []byte, source dtype.Type) (*castValue, error) {
	s := settings.Read(config)
	s.Only("data_type", "rounding", "out_of_range", "scalar_map")
	s.Require("data_type")
	roundings := map[string]number.Rounding{
		"nearest-even":     number.NearestEven,
		"nearest-away":     number.NearestAway,
		"towards-zero":     number.TowardsZero,
		"towards-positive": number.TowardsPositive,
		"towards-negative": number.TowardsNegative,
	}
	rounding := roundings[s.Text("rounding", "nearest-even", slices.Sorted(maps.Keys(roundings))...)]
	outside := s.Text("out_of_range", "", "clamp", "wrap")
	if err := s.Err(); err != nil {
		return nil, err
	}
	target, err := element.ParseV3(s.Raw("data_type"))
	if err != nil {
		return nil, err
	}
	from, to := number.Of(source), number.Of(target)
	switch {
	case !number.IsReal(source):
		return nil, errType(source)
	case !number.IsReal(target):
		return nil, errType(target)
	case to.IsFloat && outside == "wrap":
		s.Fail("out_of_range", "clamp or absent for a float")
	}
	rule := number.Rule{Rounding: rounding, Clamp: outside == "clamp", Wrap: outside == "wrap"}
	c := &castValue{encode: cast{from: from, to: to, rule: rule}, decode: cast{from: to, to: from, rule: rule}}
	if v := s.Raw("scalar_map"); v != nil {
		lists := v.Object()
		if lists == nil || len(lists.Without("encode").Without("decode")) > 0 ||
			!c.encode.readMap(lists.Get("encode")) || !c.decode.readMap(lists.Get("decode")) {
			s.Fail("scalar_map", fmt.Sprintf(`an object with "encode", pairs of %s and %s, and "decode", pairs the other way`, source, target))
		}
	}
	return c, s.Err()
}

// Past this many keys, looking each number up is faster than searching for them.
const maxPatterns = 16

func (c *cast) readMap(list jsondoc.Value) bool {
	c.mapped = map[uint64]uint64{}
	// Of two entries for one number the first counts.
	for _, entry := range slices.Backward(list.List()) {
		pair := entry.List()
		if len(pair) != 2 {
			return false
		}
		from, to := parseNumber(c.from, pair[0]), parseNumber(c.to, pair[1])
		if from == nil || to == nil {
			return false
		}
		c.mapped[key(c.from, from, 0)] = number.Word(to, c.to.Size, 0)
		c.likely = append(c.likely, c.from.Like(from, 0))
	}
	if len(c.likely) > maxPatterns {
		c.likely = []number.Pattern{{}}
	}
	return list.IsNull() || list.IsList()
}

// key is the same for equal numbers, and for every NaN.
func key(f *number.Format, src []byte, i int) uint64 {
	if !f.IsFloat {
		return number.Word(src, f.Size, i)
	}
	switch x := f.Float(src, i); {
	case math.IsNaN(x):
		return math.MaxUint64
	case x == 0:
		return 0
	default:
		return math.Float64bits(x)
	}
}

func (c *castValue) EncodeValues(dst, src dtype.Values) error {
	if err := c.encode.run(dst.Bytes, src.Bytes); err != nil {
		return err
	}
	if err := c.checkReserved(dst.Bytes, src.Bytes); err != nil {
		return err
	}
	if !c.encode.to.IsFloat || c.encode.widens() || c.decode.widens() {
		return nil
	}
	// The largest numbers may round to a float that is past the end of their type.
	back := buffer.Get(len(src.Bytes))
	defer buffer.Put(back)
	if err := c.decode.run(back, dst.Bytes); err != nil {
		return fmt.Errorf("a value could not be read back: %w", err)
	}
	return nil
}

// checkReserved fails for a value that lands on a number which stands for another, as
// -32768 does where that is the code of NaN.
func (c *castValue) checkReserved(encoded, src []byte) error {
	if len(c.decode.mapped) == 0 {
		return nil
	}
	from, to := c.encode.from, c.encode.to
	back := make([]byte, from.Size)
	for start, end := range number.Runs(encoded, to.Size, c.decode.likely) {
		word, reserved := c.decode.mapped[key(to, encoded, start)]
		if !reserved {
			continue
		}
		number.SetWord(back, from.Size, 0, word)
		for i := start; i < end; i++ {
			if i > start && number.Word(src, from.Size, i) == number.Word(src, from.Size, i-1) {
				continue
			}
			if _, asked := c.encode.mapped[key(from, src, i)]; !asked && key(from, back, 0) != key(from, src, i) {
				return fmt.Errorf("%s would be stored as %s, which stands for %s", from.Text(src, i), to.Text(encoded, i), from.Text(back, 0))
			}
		}
	}
	return nil
}

func (c *castValue) DecodeValues(dst, src dtype.Values) error {
	return c.decode.run(dst.Bytes, src.Bytes)
}

// widens reports whether every number converts exactly, to a float.
func (c *cast) widens() bool { return c.to.IsFloat && c.to.Size >= 4 && c.to.Size > c.from.Size }

func (c *cast) run(dst, src []byte) error {
	if len(c.mapped) == 0 && c.widens() {
		widen := number.Conversion{From: c.from, To: c.to}
		return widen.Run(dst, src, nil) // nothing is unfit, and a NaN keeps its bits
	}
	err := c.to.Convert(dst, c.from, src, c.rule, func(i int) error {
		if _, ok := c.mapped[key(c.from, src, i)]; ok {
			return nil
		}
		return fmt.Errorf("%s is out of the range of %s", c.from.Text(src, i), c.to.Type)
	})
	if err != nil || len(c.mapped) == 0 {
		return err
	}
	for start, end := range number.Runs(src, c.from.Size, c.likely) {
		if word, ok := c.mapped[key(c.from, src, start)]; ok {
			for i := start; i < end; i++ {
				number.SetWord(dst, c.to.Size, i, word)
			}
		}
	}
	return nil
}
