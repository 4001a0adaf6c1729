package numeric

import (
	"fmt"
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/codecs/settings"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
)

// packBits stores a run of the bits of each number, lowest bit first.
type packBits struct {
	bound
	size         int // of a word in memory
	first, width uint
	signed       bool
	float        *number.Format // set if floats lose their lowest bits
	lostFill     element.LostMark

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
	part := number.Part(in.Type)
	if !number.IsReal(part) && part != dtype.Bool {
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
	bits := in.Len() * int64(in.Type.Size()/part.Size()) * (last - first + 1)
	size := (bits + 7) / 8
	if place != "none" {
		size++
	}
	p := &packBits{
		bound:   bound{codec.Traits{Output: in.Bytes(size, true), MayRefuse: first > 0 || last < top, EncodesEach: true}},
		size:    part.Size(),
		first:   uint(first),
		width:   uint(last - first + 1),
		signed:  part.Kind() == dtype.KindInt,
		padding: byte(-bits & 7),
		before:  place == "first_byte" || place == "start_byte",
		after:   place == "last_byte" || place == "end_byte",
	}
	if part.Kind() == dtype.KindFloat && first > 0 {
		p.float = number.Of(part)
	}
	back := make([]byte, len(in.Fill.Bytes))
	for i := range len(back) / p.size {
		number.SetWord(back, p.size, i, p.kept(number.Word(in.Fill.Bytes, p.size, i)))
	}
	p.lostFill = element.MarkLost(in.Type, in.Fill.Bytes, back)
	return p, nil
}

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
		word := number.Word(src.Bytes, p.size, i)
		if (p.extend(word)^word)<<(64-8*p.size) != 0 {
			return nil, fmt.Errorf("the bits %#x do not end at bit %d", word, p.first+p.width-1)
		}
		if f := p.float; f != nil && !number.IsFinite(f.Decode(word)) && !p.keepsKind(word) {
			return nil, fmt.Errorf("%s needs bits below bit %d", f.Text(src.Bytes, i), p.first)
		}
		// 32 bits at a time leave room for those that are pending.
		for done := uint(0); done < p.width; done += 32 {
			n := min(32, p.width-done)
			pending |= word >> (p.first + done) & (1<<n - 1) << held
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
func (p *packBits) kept(word uint64) uint64 { return p.extend(word >> p.first << p.first) }

// keepsKind reports whether a NaN or an infinity reads back as one.
func (p *packBits) keepsKind(word uint64) bool {
	return number.FloatValue(p.float.Decode(word)).Equal(number.FloatValue(p.float.Decode(p.kept(word))))
}

// extend replaces the bits above the last with the sign, or with zeros.
func (p *packBits) extend(word uint64) uint64 {
	above := 64 - p.first - p.width
	if p.signed {
		return uint64(int64(word<<above) >> above)
	}
	return word << above >> above
}

func (p *packBits) Deserialize(dst dtype.Values, src []byte) error {
	if want := p.traits.Output.MaxSize; int64(len(src)) != want {
		return fmt.Errorf("found %d bytes where %d are expected", len(src), want)
	}
	padding := p.padding
	if p.before {
		padding = src[0]
		src = src[1:]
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
		var word uint64
		for done := uint(0); done < p.width; done += 32 {
			n := min(32, p.width-done)
			for ; held < n; held += 8 {
				pending |= uint64(src[0]) << held
				src = src[1:]
			}
			word |= pending & (1<<n - 1) << done
			pending >>= n
			held -= n
		}
		number.SetWord(dst.Bytes, p.size, i, p.extend(word<<p.first))
	}
	return nil
}
