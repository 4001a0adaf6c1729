// Package checksum implements the codecs that store a 32-bit checksum beside the
// bytes: crc32c, and crc32, adler32, fletcher32 and jenkins_lookup3 of numcodecs.
package checksum

import (
	"encoding/binary"
	"fmt"
	"hash/adler32"
	"hash/crc32"
	"math"
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/codecs/bounds"
	"github.com/zarr/zarr/internal/codecs/settings"
)

const sumSize = 4

// Codecs holds the codecs of this package by name.
var Codecs = map[string]codec.Factory{
	"crc32c":               CRC32C,
	"numcodecs.crc32c":     movable("crc32c", crc32c, "end", nil),
	"numcodecs.crc32":      CRC32,
	"numcodecs.adler32":    Adler32,
	"numcodecs.fletcher32": described(Fletcher32, "fletcher32", nil),
	"numcodecs.jenkins_lookup3": described(JenkinsLookup3, "jenkins_lookup3", nil,
		codec.Setting{Name: "initval", Kind: codec.Integer, Default: 0}, codec.Setting{Name: "prefix"}),
}

// The checksums that "location" can put at either end. v3's own has no location, and
// zarr-python ignores one.
var (
	CRC32C  = movable("crc32c", crc32c, "end", map[string]any{"location": nil})
	CRC32   = movable("crc32", crc32.ChecksumIEEE, "start", nil)
	Adler32 = movable("adler32", adler32.Checksum, "start", nil)
)

func crc32c(b []byte) uint32 { return crc32.Checksum(b, crc32.MakeTable(crc32.Castagnoli)) }

func described(f codec.Factory, id string, portable map[string]any, list ...codec.Setting) codec.Factory {
	return settings.Described(f, codec.Descriptor{
		Settings: list, Effect: codec.Lossless, Checks: true, ChecksumSize: sumSize,
		V2: codec.Config{Name: id}, Portable: codec.Config{Configuration: portable},
	})
}

func movable(id string, sum func([]byte) uint32, usual string, portable map[string]any) codec.Factory {
	factory := func(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
		s := settings.Read(config)
		atStart := s.Text("location", usual, "start", "end") == "start"
		if err := s.Err(); err != nil {
			return nil, err
		}
		return bind(checksum{name: id, sum: sum, atStart: atStart}, in, env)
	}
	return described(factory, id, portable, codec.Setting{Name: "location", Default: usual})
}

// Fletcher32 binds the fletcher32 codec, which is HDF5's filter of that name.
func Fletcher32(_ []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	return bind(checksum{name: "fletcher32", sum: fletcher32}, in, env)
}

// JenkinsLookup3 binds the jenkins_lookup3 codec.
func JenkinsLookup3(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	s := settings.Read(config)
	seed := uint32(s.Int("initval", 0, 0, math.MaxUint32))
	if err := s.Err(); err != nil {
		return nil, err
	}
	if s.Raw("prefix") != nil {
		return nil, &fault.Unsupported{
			Kind: "jenkins_lookup3 setting", Name: "prefix", Reason: "numcodecs defines no JSON form for it",
		}
	}
	sum := func(b []byte) uint32 { return Lookup3(b, seed) }
	return bind(checksum{name: "jenkins_lookup3", sum: sum}, in, env)
}

type checksum struct {
	name    string
	sum     func([]byte) uint32
	atStart bool
	size    bounds.Size
	output  codec.Spec
}

func bind(c checksum, in codec.Spec, env codec.Env) (_ codec.Codec, err error) {
	if c.size, err = bounds.Of(in, env); err != nil {
		return nil, err
	}
	c.output = in.Bytes(bounds.Add(in.MaxSize, sumSize), in.Exact)
	return &c, nil
}

func (c *checksum) Traits() codec.Traits { return codec.Traits{Output: c.output} }

func (c *checksum) Encode(dst, src []byte) ([]byte, error) {
	dst = slices.Grow(dst, len(src)+sumSize)
	if c.atStart {
		return append(binary.LittleEndian.AppendUint32(dst, c.sum(src)), src...), nil
	}
	return binary.LittleEndian.AppendUint32(append(dst, src...), c.sum(src)), nil
}

// Extend lets a chain put the checksum after bytes where they lie.
func (c *checksum) Extend(b []byte) (_ []byte, ok bool) {
	if c.atStart || cap(b)-len(b) < sumSize {
		return nil, false
	}
	return binary.LittleEndian.AppendUint32(b, c.sum(b)), true
}

func (c *checksum) Decode(_, src []byte) ([]byte, error) {
	n := len(src) - sumSize
	if n < 0 {
		return nil, fmt.Errorf("%d bytes are too few for a %s checksum of %d", len(src), c.name, sumSize)
	}
	if err := c.size.Check(uint64(n)); err != nil {
		return nil, err
	}
	content, stored := src[:n], src[n:]
	if c.atStart {
		content, stored = src[sumSize:], src
	}
	if want, got := binary.LittleEndian.Uint32(stored), c.sum(content); got != want {
		return nil, fmt.Errorf("the %s checksum is %08x, but %08x is stored", c.name, got, want)
	}
	return content, nil
}
