package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/jobs/coordinate"
	"github.com/zarr/zarr/internal/jobs/meaning"
)

// An inputForm is what the user has said of the values of a .npy file.
type inputForm struct{ raw, decode bool }

func (f *inputForm) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.decode, "decode", false, "the .npy file has decoded values: pack them, and mark those that are missing")
	cmd.Flags().BoolVar(&f.raw, "raw", false, "the .npy file has stored numbers, whatever their type")
	cmd.MarkFlagsMutuallyExclusive("raw", "decode")
}

// prepare makes the values those that dst stores, and fails unless all fit. finder is that of dst.
func (in *input) prepare(ctx context.Context, form inputForm, dst *core.Array, finder *coordinate.Finder) error {
	switch {
	case form.decode:
		return in.encode(ctx, finder)
	case form.raw:
		return in.checkValues(ctx, dst.Type)
	}
	return in.checkStored(ctx, dst)
}

// checkStored is checkValues for values that nobody has said are stored ones.
func (in input) checkStored(ctx context.Context, dst *core.Array) error {
	c := storedCoding(dst)
	if c.Packed && in.Type.Kind() == dtype.KindFloat && in.Type != dst.Type {
		return fmt.Errorf("the array is packed into %s, and the values are %s: give --decode to have them packed, or --raw if they are packed already", dst.Type, in.Type)
	}
	err := in.checkValues(ctx, dst.Type)
	switch {
	case err != nil && (c.Changes() || meaning.CountsTime(c)):
		return fmt.Errorf("%w (give --decode if the values are decoded ones)", err)
	case err == nil && c.Packed:
		in.app.notef("gozarr: the array is packed, and the values are stored as they are; --decode would pack them")
	case err == nil && meaning.CountsTime(c):
		in.app.notef("gozarr: the values are stored as they are, and so count %s; --decode would take dates", c.Units)
	}
	return err
}

// encode turns the values into the numbers that the finder's array stores for them, and fails unless all fit.
func (in *input) encode(ctx context.Context, finder *coordinate.Finder) error {
	c, err := finder.Coding(ctx)
	if err != nil {
		return err
	}
	if in.view, err = meaning.Encode(in.view, c); err != nil {
		return err
	}
	return in.checkReading(ctx, in.view)
}
