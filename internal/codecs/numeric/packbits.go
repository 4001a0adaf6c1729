package numeric

import (
	"fmt"
	"math"
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/codecs/numeric/scalar"
	"github.com/zarr/zarr/internal/codecs/settings"
)

// packBits stores a run of the bits of each number, lowest bit first.
type packBits struct {
	bound
	size         int // of a number in memory
	first, width uint
	signed       bool
	float        *scalar.Format // set if floats lose their lowest bits
	lostFill     scalar.LostMark

	// The number of bits of padding is stored before or after the rest, if at all.
	padding       byte
	before, after bool
}

// PackBits binds the registry's packbits, which is a serializer. It also takes the
// names in the registry's schema, which differ from those in its text.
func PackBits(config []byte, in codec.Spec, _ codec.Env) (codec.Codec, error) {
	if in.Serialized {
		return nil, errSerialized
	}
	part, count := parts(in.Type)
	if !slices.Contains([]dtype.Kind{dtype.KindBool, dtype.KindInt, dtype.KindUint, dtype.KindFloat}, part.Kind()) {
		return nil, errType(in.Type)
	}
	s := settings.Read(config)
	top := int64(part.Bits() - 1)
	first := s.Int("first_bit", s.Int("start_bit", 0, 0, top), 0, top)
	last := s.Int("last_bit", s.Int("end_bit", top, first, top), first, top)
	place := s.Text("padding_encoding", "none", "none", "first_byte", "last_byte", "start_byte", "end_byte")
	if err := s.Err(); err != nil {
		return nil, err
	}
	bits := in.Len() * int64(count) * (last - first + 1)
	size := (bits + 7) / 8
	if place != "none" {
		size++
	}
	p := &packBits{
		bound:   bound{codec.Traits{Output: in.Bytes(size, true), MayRefuse: first > 0 || last < top}},
		size:    part.Size(),
		first:   uint(first),
		width:   uint(last - first + 1),
		signed:  part.Kind() == dtype.KindInt,
		padding: byte(-bits & 7),
		before:  place == "first_byte" || place == "start_byte",
		after:   place == "last_byte" || place == "end_byte",
	}
	if part.Kind() == dtype.KindFloat && first > 0 {
		p.float = scalar.Of(part)
	}
	back := make([]byte, len(in.Fill.Bytes))
	for i := range len(back) / p.size {
		scalar.SetWord(back, p.size, i, p.kept(scalar.Word(in.Fill.Bytes, p.size, i)))
	}
	p.lostFill = scalar.MarkLost(in.Type, in.Fill.Bytes, back)
	return p, nil
}

// EncodesEach says that it takes any number of elements, each on its own.
func (*packBits) EncodesEach() bool { return true }

// Serialize drops the bits below the first, as a loss of precision that was asked
// for. A number that needs bits above the last would become another, and is refused.
func (p *packBits) Serialize(dst []byte, src dtype.Values) ([]byte, error) {
	if err := p.lostFill.Check(src.Bytes); err != nil {
		return nil, err
	}
	dst = slices.Grow(dst, min(int(p.traits.Output.MaxSize), len(src.Bytes)+1))
	if p.before {
		dst = append(dst, p.padding)
	}
	var pending uint64
	var held uint
	for i := range len(src.Bytes) / p.size {
		number := scalar.Word(src.Bytes, p.size, i)
		if (p.extend(number)^number)<<(64-8*p.size) != 0 {
			return nil, fmt.Errorf("the bits %#x do not end at bit %d", number, p.first+p.width-1)
		}
		if f := p.float; f != nil && !scalar.IsFinite(f.Bits.Decode(number)) && !p.keepsKind(number) {
			return nil, fmt.Errorf("%s needs bits below bit %d", f.Text(src.Bytes, i), p.first)
		}
		// 32 bits at a time leave room for those that are pending.
		for done := uint(0); done < p.width; done += 32 {
			n := min(32, p.width-done)
			pending |= number >> (p.first + done) & (1<<n - 1) << held
			for held += n; held >= 8; held -= 8 {
				dst = append(dst, byte(pending))
				pending >>= 8
			}
		}
	}
	if held > 0 {
		dst = append(dst, byte(pending))
	}
	if p.after {
		dst = append(dst, p.padding)
	}
	return dst, nil
}

// kept returns what reads back of a number.
func (p *packBits) kept(number uint64) uint64 { return p.extend(number >> p.first << p.first) }

// keepsKind reports whether a NaN or an infinity reads back as one.
func (p *packBits) keepsKind(number uint64) bool {
	x, back := p.float.Bits.Decode(number), p.float.Bits.Decode(p.kept(number))
	return x == back || math.IsNaN(x) && math.IsNaN(back)
}

// extend replaces the bits above the last with the sign, or with zeros.
func (p *packBits) extend(number uint64) uint64 {
	above := 64 - p.first - p.width
	if p.signed {
		return uint64(int64(number<<above) >> above)
	}
	return number << above >> above
}

func (p *packBits) Deserialize(dst dtype.Values, src []byte) error {
	if want := p.traits.Output.MaxSize; int64(len(src)) != want {
		return fmt.Errorf("found %d bytes where %d are expected", len(src), want)
	}
	padding := p.padding
	if p.before {
		padding, src = src[0], src[1:]
	} else if p.after {
		padding = src[len(src)-1]
	}
	if padding != p.padding {
		return fmt.Errorf("found %d bits of padding where %d are expected", padding, p.padding)
	}
	if p.size == 1 && p.width == 1 {
		one := byte(p.extend(1 << p.first))
		for i := range dst.Bytes {
			dst.Bytes[i] = src[i>>3] >> (i & 7) & 1 * one
		}
		return nil
	}
	var pending uint64
	var held uint
	for i := range len(dst.Bytes) / p.size {
		var number uint64
		for done := uint(0); done < p.width; done += 32 {
			n := min(32, p.width-done)
			for ; held < n; held += 8 {
				pending |= uint64(src[0]) << held
				src = src[1:]
			}
			number |= pending & (1<<n - 1) << done
			pending, held = pending>>n, held-n
		}
		scalar.SetWord(dst.Bytes, p.size, i, p.extend(number<<p.first))
	}
	return nil
}
