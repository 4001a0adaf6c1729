package cli

import (
	"encoding/json"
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
	"github.com/zarr/zarr/transfer"
)

// layoutFlags adds the flags that say how an array is stored.
func layoutFlags(cmd *cobra.Command, o *transfer.Options) {
	f := cmd.Flags()
	f.Var(parsed("SHAPE|auto", func(text string) (err error) {
		o.Chunks, err = parseUnit(text, "auto")
		return err
	}), "chunks", "unit of reading, in elements: 64,64,-1 or time=-1,lat=10 (-1 is a whole axis)")
	f.Var(parsed("SHAPE|auto|none", func(text string) (err error) {
		o.Shards, err = parseUnit(text, "auto", "none")
		return err
	}), "shards", "unit of writing, a multiple of the chunks")
	f.Var(parsed("NAME", func(text string) (err error) {
		o.AutoCompressor = text == "auto"
		o.Compressors, err = parseCompressor(text)
		return err
	}), "compressor", "auto, zstd[:LEVEL], blosc[:CNAME[:LEVEL[:SHUFFLE]]], gzip[:LEVEL] or none")
	f.Var(parsed("JSON", func(text string) error {
		list, err := jsondoc.Parse([]byte(text), reference.MaxJSONDepth)
		if err == nil {
			_, err = chain.ParseList(list, "codecs")
		}
		o.Codecs = json.RawMessage(list)
		return err
	}), "codecs", "whole codec chain of a chunk, as a Zarr v3 list")
	f.BoolVar(&o.NoChecksum, "no-checksum", false, "leave out the checksum that a compressor otherwise gets")
	cmd.MarkFlagsMutuallyExclusive("compressor", "codecs")
	complete(cmd, "chunks", "auto")
	complete(cmd, "shards", "auto", "none")
	complete(cmd, "compressor", "auto", "zstd", "blosc", "gzip", "none")
	complete(cmd, "codecs")
}

func formatFlag(cmd *cobra.Command, o *transfer.Options) {
	cmd.Flags().Var(parsed("2|3", func(text string) error {
		o.Format, _ = strconv.Atoi(text)
		if o.Format != 2 && o.Format != 3 {
			return errors.New("it has to be 2 or 3")
		}
		return nil
	}), "zarr-format", "version of Zarr")
	complete(cmd, "zarr-format", "2", "3")
}

// parseUnit reads the shape of chunks or shards, or one of the given words.
func parseUnit(text string, words ...string) (transfer.Shape, error) {
	if slices.Contains(words, text) {
		return transfer.Shape{Auto: text == "auto", None: text == "none"}, nil
	}
	s, err := parseShape(text)
	if err == nil && slices.ContainsFunc(s.Lengths, func(n int64) bool { return n == 0 || n < -1 }) {
		err = errors.New("a length has to be above 0, or -1 for a whole axis")
	}
	return s, err
}

// parseShape reads whole numbers by position or by name. Python's brackets may stand around them.
func parseShape(text string) (transfer.Shape, error) {
	s := transfer.Shape{Lengths: []int64{}}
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
		} else if slices.Contains(s.Names, t.Name) {
			return s, fmt.Errorf("%q is given twice", t.Name)
		} else if t.Named {
			s.Names = append(s.Names, t.Name)
		}
		s.Lengths = append(s.Lengths, t.Start)
	}
	return s, nil
}

// overlay returns a copy of base with the given numbers in their places, -1 included.
func overlay(s transfer.Shape, base []int64, dimensions []string) ([]int64, error) {
	if s.Names == nil && len(s.Lengths) != len(base) {
		return nil, fmt.Errorf("the array has %d axes, not %d", len(base), len(s.Lengths))
	} else if s.Names == nil {
		return slices.Clone(s.Lengths), nil
	}
	out := slices.Clone(base)
	for i, name := range s.Names {
		axis, err := index.Axis(name, dimensions)
		if err != nil {
			return nil, err
		}
		out[axis] = s.Lengths[i]
	}
	return out, nil
}

// parseCompressor reads the value of --compressor. It returns nil for the default.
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
	case text == "auto":
		return nil, nil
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
	return nil, errors.New("it has to be auto, zstd[:LEVEL], blosc[:CNAME[:LEVEL[:SHUFFLE]]], gzip[:LEVEL] or none")
}
