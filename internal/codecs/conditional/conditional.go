// Package conditional implements the "conditional" codec: a list of
// bytes-to-bytes codecs, and a header with a bit for each that says whether it
// was applied to this chunk. It binds them through codec.Env and imports none.
package conditional

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/codecs/bounds"
	"github.com/zarr/zarr/internal/codecs/settings"
)

// maxHeaderBits is far more than any list needs, and keeps the header small.
const maxHeaderBits = 1 << 16

type conditional struct {
	size       bounds.Size
	out        codec.Spec
	headerSize int
	steps      []step
}

type step struct {
	codec    codec.BytesCodec // nil for an unknown one that a reader may skip
	optional bool             // applied only where it shrinks the data
}

// New binds the codec. In writing, it applies a codec whose size depends on the
// data only where that shrinks the data, and always applies the others.
func New(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	size, err := bounds.Of(in, env)
	if err != nil {
		return nil, err
	}
	r := settings.Read(config)
	entries := r.Raw("codecs").List()
	if entries == nil || len(entries) > maxHeaderBits {
		r.Fail("codecs", "a list of codecs")
	}
	count := int64(len(entries))
	bits := r.Int("header_bits", (count+7)/8*8, count, maxHeaderBits)
	if bits%8 != 0 {
		r.Fail("header_bits", "a multiple of 8")
	}
	if err := r.Err(); err != nil {
		return nil, err
	}

	c := &conditional{size: size, headerSize: int(bits / 8), steps: make([]step, count)}
	spec := in
	for i, entry := range entries {
		if c.steps[i], spec, err = bind("/codecs/"+strconv.Itoa(i), entry, spec, env); err != nil {
			return nil, err
		}
	}
	c.out = spec.Bytes(bounds.Add(spec.MaxSize, bits/8), spec.Exact)
	return c, nil
}

// bind returns a step, and a description that holds whether or not it is applied.
func bind(pointer string, entry []byte, in codec.Spec, env codec.Env) (step, codec.Spec, error) {
	bound, err := env.Codec(pointer, entry, in)
	if err != nil || bound == nil {
		return step{}, in, err
	}
	inner, ok := bound.(codec.BytesCodec)
	if !ok {
		return step{}, in, fmt.Errorf("%s is not a bytes-to-bytes codec", pointer)
	}
	out := inner.Traits().Output
	_, nested := inner.(*conditional) // it makes its own choices
	optional := !out.Exact && !nested
	if optional && !in.Exact && env.Writing() {
		// After an input of unknown size even a checksum has an unknown size, so
		// ask again with a known one.
		probe, err := env.Codec(pointer, entry, in.Bytes(in.MaxSize, true))
		optional = err == nil && probe != nil && !probe.Traits().Output.Exact
	}
	sameSize := in.Exact && out.Exact && in.MaxSize == out.MaxSize
	return step{inner, optional}, in.Bytes(max(in.MaxSize, out.MaxSize), sameSize), nil
}

func (c *conditional) Traits() codec.Traits {
	traits := codec.Traits{Output: c.out}
	for _, s := range c.steps {
		if s.codec != nil {
			inner := s.codec.Traits()
			traits.MayRefuse = traits.MayRefuse || inner.MayRefuse
			traits.Encoder = cmp.Or(traits.Encoder, inner.Encoder)
		}
	}
	return traits
}

func (c *conditional) Encode(dst, src []byte) ([]byte, error) {
	header := slices.Grow(dst, c.headerSize)[:c.headerSize]
	clear(header)
	var held []byte // the scratch space that src lies in
	defer func() { buffer.Put(held) }()
	for i, s := range c.steps {
		if s.codec == nil {
			return nil, fmt.Errorf("inner codec %d is unknown, and a writer skips nothing", i)
		}
		scratch := buffer.Get(len(src) + len(src)/4 + 1024)
		encoded, err := s.codec.Encode(scratch[:0], src)
		if err == nil && (!s.optional || len(encoded) < len(src)) {
			header[i/8] |= 1 << (i % 8)
			src = encoded
			held, scratch = scratch, held
		}
		buffer.Put(scratch)
		if err != nil {
			return nil, fmt.Errorf("inner codec %d: %w", i, err)
		}
	}
	return append(header, src...), nil
}

func (c *conditional) Decode(dst, src []byte) ([]byte, error) {
	if len(src) < c.headerSize {
		return nil, fmt.Errorf("there are %d bytes, and the header alone takes %d", len(src), c.headerSize)
	}
	header, data := src[:c.headerSize], src[c.headerSize:]
	applied := func(i int) bool { return header[i/8]>>(i%8)&1 != 0 }
	last := -1 // the last to be undone, which is the one that may use dst
	for i := range 8 * len(header) {
		switch {
		case !applied(i):
		case i >= len(c.steps):
			return nil, fmt.Errorf("the header sets bit %d, but there are only %d codecs", i, len(c.steps))
		case last < 0 && c.steps[i].codec != nil:
			last = i
		}
	}
	var held []byte // the scratch space that data lies in
	defer func() { buffer.Put(held) }()
	for i, s := range slices.Backward(c.steps) {
		if !applied(i) || s.codec == nil {
			continue
		}
		var scratch []byte
		into := dst
		if i != last {
			scratch = buffer.Get(cap(dst))
			into = scratch[:0]
		}
		decoded, err := s.codec.Decode(into, data)
		if err != nil {
			return nil, fmt.Errorf("inner codec %d: %w", i, err)
		}
		if held != nil && cap(into) >= len(decoded) {
			// It may be part of held. If it is in place already, this moves nothing.
			decoded = append(into, decoded...)
			buffer.Put(held)
		}
		data, held = decoded, scratch
	}
	return data, c.size.Check(uint64(len(data)))
}

// Codecs holds the codec by its name.
var Codecs = map[string]codec.Factory{
	"conditional": settings.Described(New, codec.Descriptor{
		Settings: []codec.Setting{{Name: "codecs", Kind: codec.Codecs}, {Name: "header_bits"}},
		Foreign:  true,
	}),
}
