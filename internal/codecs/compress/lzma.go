package compress

import (
	"bytes"
	"errors"
	"fmt"
	"math"

	"github.com/ulikunitz/xz/lzma"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/codecs/algorithm/xz"
	"github.com/zarr/zarr/internal/codecs/bounds"
	"github.com/zarr/zarr/internal/codecs/settings"
)

// The formats of Python's lzma module.
const (
	formatXZ    = 1
	formatAlone = 2
	formatRaw   = 3
)

type lzmaCodec struct {
	compressor
	format  int64
	check   xz.Check
	filters xz.Filters
}

// LZMA binds the lzma codec, in the xz, alone and raw formats. Of the filters it
// knows LZMA1, LZMA2 and delta; those for machine code are refused.
func LZMA(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	s := settings.Read(config)
	c := &lzmaCodec{format: s.Int("format", formatXZ, 0, formatRaw), check: xz.CRC64}

	// A raw stream has no header, so even reading it depends on the settings.
	var err error
	c.filters, err = readFilters(s, c.format)
	if err != nil && (env.Writing() || c.format == formatRaw || errors.Is(err, errors.ErrUnsupported)) {
		return nil, err
	}
	if check := s.Int("check", -1, -1, 15); check >= 0 {
		c.check = xz.Check(check)
		if !c.check.Known() {
			s.Fail("check", "one of -1, 0, 1, 4, 10")
		}
	}
	if _, err := c.bind(c, s, in, env); err != nil {
		return nil, err
	}
	// LZMA1 cannot store noise as it is, and so may expand it further than the others.
	c.traits = codec.Traits{Output: bounds.Compressed(c.traits.Output), Workspace: bounds.Workspace(12, 700<<20)}
	return c, nil
}

func readFilters(s *settings.Reader, format int64) (xz.Filters, error) {
	f := xz.Filters{
		LZMA1:      format == formatAlone,
		Properties: lzma.Properties{LC: 3, PB: 2},
		Dictionary: presetDictionary(s),
	}
	list := s.Raw("filters").List()
	if len(list) == 0 && (format == formatRaw || s.Raw("filters") != nil && !s.Raw("filters").IsList()) {
		s.Fail("filters", "a list of filters")
	}
	for i, entry := range list {
		filter := settings.Read(entry)
		filter.Require("id")
		id := filter.Int("id", xz.FilterLZMA2, 0, math.MaxInt64)
		switch id {
		case xz.FilterDelta:
			f.Deltas = append(f.Deltas, int(filter.Int("dist", 1, 1, 256)))
		case xz.FilterLZMA1, xz.FilterLZMA2:
			f.LZMA1 = id == xz.FilterLZMA1
			f.Dictionary = filter.Int("dict_size", presetDictionary(filter), lzma.MinDictCap, 3<<29)
			f.Properties.LC = int(filter.Int("lc", 3, 0, 4))
			f.Properties.LP = int(filter.Int("lp", 0, 0, int64(4-f.Properties.LC)))
			f.Properties.PB = int(filter.Int("pb", 2, 0, 4))
		default:
			return f, &fault.Unsupported{Kind: "lzma filter", Name: xz.FilterName(uint64(id))}
		}
		if err := filter.Err(); err != nil {
			return f, fmt.Errorf("in \"filters\": %w", err)
		}
		if last := i == len(list)-1; last == (id == xz.FilterDelta) || i > 3 {
			s.Fail("filters", "up to three delta filters, then LZMA1 or LZMA2")
		}
	}
	switch {
	case format == formatAlone && (!f.LZMA1 || len(f.Deltas) > 0):
		s.Fail("filters", "LZMA1 alone in this format")
	case format < formatAlone && f.LZMA1:
		s.Fail("filters", "a list that ends with LZMA2 in this format")
	}
	return f, s.Err()
}

// presetDictionary returns the size of the dictionary that liblzma gives a preset.
func presetDictionary(s *settings.Reader) int64 {
	const extreme = 1 << 31
	logs := [...]int{18, 20, 21, 22, 22, 23, 23, 24, 25, 26}
	preset := s.Int("preset", 6, 0, extreme+9) &^ extreme
	if preset > 9 {
		s.Fail("preset", "an integer from 0 to 9")
		preset = 6
	}
	return 1 << logs[preset]
}

func (c *lzmaCodec) Encode(dst, src []byte) ([]byte, error) {
	switch c.format {
	case formatAlone:
		return xz.EncodeAlone(dst, src, c.filters)
	case formatRaw:
		return xz.EncodeRaw(dst, src, c.filters)
	default:
		return xz.Encode(dst, src, c.filters, c.check)
	}
}

func (c *lzmaCodec) Decode(dst, src []byte) (_ []byte, err error) {
	switch {
	case c.format == formatRaw:
		dst, err = xz.DecodeRaw(dst, src, c.filters, c.size)
	case c.format == formatXZ, bytes.HasPrefix(src, []byte(xz.Magic)):
		dst, err = xz.Decode(dst, src, c.size)
	default:
		dst, err = xz.DecodeAlone(dst, src, c.size)
	}
	if err != nil {
		return nil, err
	}
	return dst, c.size.Check(uint64(len(dst)))
}
