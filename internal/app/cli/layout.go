package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/internal/stores/reference"
)

// layoutFlags say how an array is stored. A field is zero if its flag was not given.
type layoutFlags struct {
	chunks, shards shapeArg
	compressors    []codec.Config // empty, but not nil, for "none"
	codecs         jsondoc.Value  // a v3 list of codecs
	format         int
	noChecksum     bool
}

func (l *layoutFlags) addTo(cmd *cobra.Command) {
	f := cmd.Flags()
	f.Var(parsed("SHAPE|auto", func(text string) (err error) {
		l.chunks, err = parseUnit(text, "auto")
		return err
	}), "chunks", "unit of reading, in elements: 64,64,-1 or time=-1,lat=10 (-1 is a whole axis)")
	f.Var(parsed("SHAPE|auto|none", func(text string) (err error) {
		l.shards, err = parseUnit(text, "auto", "none")
		return err
	}), "shards", "unit of writing, a multiple of the chunks")
	f.Var(parsed("NAME", func(text string) (err error) {
		l.compressors, err = parseCompressor(text)
		return err
	}), "compressor", "zstd[:LEVEL], blosc[:CNAME[:LEVEL[:SHUFFLE]]], gzip[:LEVEL] or none")
	f.Var(parsed("JSON", func(text string) (err error) {
		if l.codecs, err = jsondoc.Parse([]byte(text), reference.MaxJSONDepth); err == nil {
			_, err = chain.ParseList(l.codecs, "codecs")
		}
		return err
	}), "codecs", "whole codec chain of a chunk, as a Zarr v3 list")
	f.Var(parsed("2|3", func(text string) error {
		if l.format, _ = strconv.Atoi(text); l.format != 2 && l.format != 3 {
			return errors.New("it has to be 2 or 3")
		}
		return nil
	}), "zarr-format", "version of Zarr")
	f.BoolVar(&l.noChecksum, "no-checksum", false, "leave out the checksum that a compressor otherwise gets")
	cmd.MarkFlagsMutuallyExclusive("compressor", "codecs")
	complete(cmd, "chunks", "auto")
	complete(cmd, "shards", "auto", "none")
	complete(cmd, "compressor", "zstd", "blosc", "gzip", "none")
	complete(cmd, "codecs")
	complete(cmd, "zarr-format", "2", "3")
}

// A shapeArg is a shape as a user gives it.
type shapeArg struct {
	word    string   // "auto" or "none", in place of lengths
	lengths []int64  // -1 is a whole axis
	names   []string // one for each length, or nil if they go by position
}

// parseUnit reads the shape of chunks or shards, or one of the given words.
func parseUnit(text string, words ...string) (shapeArg, error) {
	if slices.Contains(words, text) {
		return shapeArg{word: text}, nil
	}
	s, err := parseShape(text)
	if err == nil && slices.ContainsFunc(s.lengths, func(n int64) bool { return n == 0 || n < -1 }) {
		err = errors.New("a length has to be above 0, or -1 for a whole axis")
	}
	return s, err
}

// parseShape reads whole numbers by position or by name. Python's brackets may stand around them.
func parseShape(text string) (shapeArg, error) {
	s := shapeArg{lengths: []int64{}}
	text = strings.TrimSpace(text)
	if n := len(text); n >= 2 && (text[0] == '(' && text[n-1] == ')' || text[0] == '[' && text[n-1] == ']') {
		text = text[1 : n-1]
	}
	terms, err := index.Parse(text)
	if err != nil || slices.ContainsFunc(terms, func(t index.Term) bool { return t.Kind != index.At }) {
		return s, errors.New("it has to be whole numbers, by position as in 64,64 or by name as in y=64,x=64")
	}
	for _, t := range terms {
		if t.Named != terms[0].Named {
			return s, errors.New("give either all numbers by name or none")
		} else if slices.Contains(s.names, t.Name) {
			return s, fmt.Errorf("%q is given twice", t.Name)
		} else if t.Named {
			s.names = append(s.names, t.Name)
		}
		s.lengths = append(s.lengths, t.Start)
	}
	return s, nil
}

// over returns a copy of base with the given numbers in their places, -1 included.
func (s shapeArg) over(base []int64, dimensions []string) ([]int64, error) {
	if s.names == nil && len(s.lengths) != len(base) {
		return nil, fmt.Errorf("the array has %d axes, not %d", len(base), len(s.lengths))
	} else if s.names == nil {
		return slices.Clone(s.lengths), nil
	}
	out := slices.Clone(base)
	for i, name := range s.names {
		axis, err := index.Axis(name, dimensions)
		if err != nil {
			return nil, err
		}
		out[axis] = s.lengths[i]
	}
	return out, nil
}

// parseCompressor reads the value of --compressor.
func parseCompressor(text string) ([]codec.Config, error) {
	parts := strings.Split(text, ":")
	part := func(i int, fallback string) string {
		if i < len(parts) && parts[i] != "" {
			return parts[i]
		}
		return fallback
	}
	level := func(text string, low, high int) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < low || n > high {
			return 0, fmt.Errorf("the level of %s has to be from %d to %d", parts[0], low, high)
		}
		return n, nil
	}
	switch name := parts[0]; {
	case text == "none":
		return []codec.Config{}, nil
	case name == "zstd" && len(parts) <= 2:
		n, err := level(part(1, "3"), -131072, 22)
		return []codec.Config{codec.Zstd(n)}, err
	case name == "gzip" && len(parts) <= 2:
		n, err := level(part(1, "5"), 0, 9)
		return []codec.Config{codec.Gzip(n)}, err
	case name == "blosc" && len(parts) <= 4:
		method, shuffle := part(1, "lz4"), codec.Shuffle(part(3, "shuffle"))
		if methods := []string{"lz4", "lz4hc", "blosclz", "zstd", "zlib", "snappy"}; !slices.Contains(methods, method) {
			return nil, fmt.Errorf("the CNAME of blosc has to be one of %s", strings.Join(methods, ", "))
		}
		if !slices.Contains([]codec.Shuffle{codec.NoShuffle, codec.ByteShuffle, codec.BitShuffle}, shuffle) {
			return nil, errors.New("the SHUFFLE of blosc has to be noshuffle, shuffle or bitshuffle")
		}
		n, err := level(part(2, "5"), 0, 9)
		return []codec.Config{codec.Blosc(method, n, shuffle)}, err
	}
	return nil, errors.New("it has to be zstd[:LEVEL], blosc[:CNAME[:LEVEL[:SHUFFLE]]], gzip[:LEVEL] or none")
}
