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

// CRC32C binds the crc32c codec of Zarr v3, or that of numcodecs, which adds "location".
func CRC32C(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	table := crc32.MakeTable(crc32.Castagnoli)
	sum := func(b []byte) uint32 { return crc32.Checksum(b, table) }
	return bindMovable(checksum{name: "crc32c", sum: sum}, "end", config, in, env)
}

// CRC32 binds the crc32 codec.
func CRC32(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	return bindMovable(checksum{name: "crc32", sum: crc32.ChecksumIEEE}, "start", config, in, env)
}

// Adler32 binds the adler32 codec.
func Adler32(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	return bindMovable(checksum{name: "adler32", sum: adler32.Checksum}, "start", config, in, env)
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
	sum := func(b []byte) uint32 { return lookup3(b, seed) }
	return bind(checksum{name: "jenkins_lookup3", sum: sum}, in, env)
}

type checksum struct {
	name    string
	sum     func([]byte) uint32
	atStart bool
	size    bounds.Size
	output  codec.Spec
}

// bindMovable binds a checksum that "location" can put at either end.
func bindMovable(c checksum, location string, config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	s := settings.Read(config)
	c.atStart = s.Text("location", location, "start", "end") == "start"
	if err := s.Err(); err != nil {
		return nil, err
	}
	return bind(c, in, env)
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
