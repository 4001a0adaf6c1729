package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/stores/reference"
	"github.com/zarr/zarr/location"
	"github.com/zarr/zarr/transfer"
)

type createFlags struct {
	layout   transfer.Options
	array    blueprint.Spec
	fill     *string
	group    bool
	metadata string
}

func (a *app) createCommand() *cobra.Command {
	var c createFlags
	cmd := &cobra.Command{
		Use:   "create LOC",
		Short: "Create an array or a group",
		Long: `Creates an array, and the groups that are missing above it, but never replaces a node.
It has the Zarr version of the group above it, or else 3, and compressed chunks of about
1 MiB with a checksum. An axis that a SHAPE by name leaves out is taken whole.`,
		Example: `  gozarr create demo.zarr/height --shape 100,200 --dtype float32 --fill NaN --dimensions y,x
  gozarr create scan.zarr --shape 2048,2048,2048 --dtype uint16 --chunks 64,64,64 --shards auto
  gozarr create old.zarr --group --zarr-format 2
  gozarr create twin.zarr --metadata scan.zarr/zarr.json`,
		Args: arguments("LOC"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := c.check(cmd); err != nil {
				return usageError{err}
			}
			ctx := cmd.Context()
			t, err := a.place(ctx, args[0], location.FindRoot(), location.Create())
			if err != nil {
				return err
			}
			defer t.Abort() //nolint:errcheck // it only clears up after another error
			if err := a.create(ctx, t, &c); err != nil {
				return t.blame(err)
			}
			return t.blame(t.Close())
		},
	}
	f := cmd.Flags()
	f.Var(parsed("SHAPE", c.setShape), "shape", `length of each axis, such as 100,200 or y=100,x=200; "" for a single value`)
	f.Var(parsed("TYPE", func(text string) (err error) {
		c.array.Type, err = dtype.Parse(text)
		return err
	}), "dtype", "data type, such as float32, string, datetime64[ns] or U10")
	f.Var(parsed("V", func(text string) error {
		c.fill = &text
		return nil
	}), "fill", "value of the elements that were never written")
	f.Var(parsed("NAMES", func(text string) error {
		c.array.Dimensions = []string{}
		if text != "" {
			for name := range strings.SplitSeq(text, ",") {
				c.array.Dimensions = append(c.array.Dimensions, strings.TrimSpace(name))
			}
		}
		return nil
	}), "dimensions", "name of each axis, such as y,x")
	f.BoolVar(&c.group, "group", false, "create a group")
	f.StringVar(&c.metadata, "metadata", "", "take a whole zarr.json, .zarray or .zgroup from `FILE`, or from stdin for \"-\"")
	layoutFlags(cmd, &c.layout)
	formatFlag(cmd, &c.layout)
	complete(cmd, "dtype", "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64",
		"float16", "bfloat16", "float32", "float64", "complex64", "complex128", "string", "bytes")
	for _, name := range []string{"shape", "fill", "dimensions"} {
		complete(cmd, name)
	}
	return cmd
}

func (c *createFlags) setShape(text string) error {
	s, err := parseShape(text)
	if err == nil && slices.ContainsFunc(s.Lengths, func(n int64) bool { return n < 0 }) {
		err = errors.New("a length cannot be negative")
	}
	c.array.Shape = s.Lengths
	if s.Names != nil {
		c.array.Dimensions = s.Names
	}
	return err
}

// check finds wrong usage, and completes the array but for what depends on its version.
func (c *createFlags) check(cmd *cobra.Command) error {
	given := cmd.Flags().Changed
	arrayFlags := []string{"shape", "dtype", "fill", "dimensions", "chunks", "shards", "compressor", "codecs", "no-checksum"}
	refuse := func(flag string, others ...string) error {
		if i := slices.IndexFunc(others, given); i >= 0 {
			return fmt.Errorf("--%s does not go with --%s", flag, others[i])
		}
		return nil
	}
	switch a := &c.array; {
	case c.metadata != "":
		return refuse("metadata", append(arrayFlags, "group", "zarr-format")...)
	case c.group:
		return refuse("group", arrayFlags...)
	case !given("shape") || !given("dtype"):
		return errors.New("create needs --shape and --dtype, or --group, or --metadata")
	case a.Dimensions != nil && len(a.Dimensions) != len(a.Shape):
		return fmt.Errorf("--dimensions has %d names for %d axes", len(a.Dimensions), len(a.Shape))
	}
	if c.fill != nil && (*c.fill != "null" || element.IsText(c.array.Type) && c.layout.Format != 2) {
		fill, err := parseFill(c.array.Type, *c.fill)
		if err != nil {
			return fmt.Errorf("--fill: %w", err)
		}
		c.array.Fill = &fill
	}
	return c.chooseUnits()
}

// parseFill reads a fill value as JSON has it in metadata, or as read prints it.
func parseFill(t dtype.Type, text string) (dtype.Values, error) {
	v, err := jsondoc.Parse([]byte(text), reference.MaxJSONDepth)
	if err == nil {
		if quoted, ok := v.Text(); ok {
			text = quoted
		}
	}
	if element.IsText(t) {
		return element.Scalar(t, text)
	}
	if z, err := strconv.ParseComplex(strings.Replace(text, "j", "i", 1), 128); err == nil && t.Kind() == dtype.KindComplex {
		return element.Scalar(t, z)
	}
	if err != nil {
		v = jsondoc.Of(text)
	}
	return element.ParseNewFill(t, v, 3, element.Order{})
}

// chooseUnits sets the array's chunks and shards.
func (c *createFlags) chooseUnits() (err error) {
	a := &c.array
	whole := slices.Repeat([]int64{-1}, len(a.Shape))
	if c.layout.Shards.Lengths != nil {
		if a.Shards, err = overlay(c.layout.Shards, whole, a.Dimensions); err != nil {
			return fmt.Errorf("--shards: %w", err)
		}
		whole = slices.Clone(a.Shards)
	}
	if c.layout.Chunks.Lengths != nil {
		if a.Chunks, err = overlay(c.layout.Chunks, whole, a.Dimensions); err != nil {
			return fmt.Errorf("--chunks: %w", err)
		}
	}
	for axis, length := range a.Shape {
		length = max(length, 1)
		chunk := int64(1)
		if a.Chunks != nil {
			if a.Chunks[axis] == -1 {
				a.Chunks[axis] = length
			}
			chunk = a.Chunks[axis]
		}
		if a.Shards != nil && a.Shards[axis] == -1 {
			a.Shards[axis] = ((length-1)/chunk + 1) * chunk
		}
	}
	if c.layout.Shards.Auto {
		if a.Chunks == nil {
			a.Chunks = blueprint.AutoChunks(a.Shape, a.Type)
		}
		a.Shards = blueprint.AutoShards(a.Shape, a.Chunks, a.Type)
	}
	return nil
}

// chooseCodecs sets the chain of one chunk.
func (c *createFlags) chooseCodecs() (err error) {
	if c.layout.Codecs != nil {
		c.array.Codecs, err = chain.ParseList(jsondoc.Value(c.layout.Codecs), "/codecs")
		return err
	}
	compressors, err := blueprint.Entries(c.layout.Compressors...)
	c.array.Codecs = []chain.Entry{blueprint.Serializer(c.array.Type)}
	c.array.Compress(compressors, c.layout.NoChecksum)
	return err
}

func (a *app) create(ctx context.Context, t *target, c *createFlags) error {
	if c.metadata != "" {
		document, err := a.readDocument(ctx, c.metadata, t.env.Options.Limits.DocumentBytes)
		if err == nil {
			_, err = zarr.CreateNode(ctx, t.Store, t.Path, document, t.options...)
		}
		return err
	}
	_, err := t.env.Create(ctx, t.Path, func(format int) (*meta.Node, error) {
		format = cmp.Or(c.layout.Format, format)
		if c.group {
			return meta.Group(format), nil
		}
		if format == 3 && c.fill != nil && c.array.Fill == nil {
			return nil, usagef("--fill null is only for Zarr v2")
		}
		c.array.Format = format
		c.array.Registry = t.env.Options.Codecs
		if err := c.chooseCodecs(); err != nil {
			return nil, err
		}
		return c.array.Node()
	})
	return err
}

// readDocument reads a file, or stdin for "-".
func (a *app) readDocument(ctx context.Context, name string, limit int64) ([]byte, error) {
	var document bytes.Buffer
	if err := a.copyFile(ctx, &document, name, limit+1); err != nil {
		return nil, err
	} else if int64(document.Len()) > limit {
		return nil, fault.Limit("the size of "+name, limit)
	}
	return document.Bytes(), nil
}
