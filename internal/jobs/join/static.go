package join

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/scan"
)

// holdStatic reads the reference's static arrays as far as they fit in a share of the
// memory, so that those are not read again for each source.
func (e *examination) holdStatic(ctx context.Context) error {
	e.held = map[int]dtype.Values{}
	room := float64(e.opts.Memory / 16)
	for _, m := range e.Members {
		if !m.Node.Array || m.Axis != Static {
			continue
		}
		a, err := e.reference.nodes[m.Name].Readable()
		if err != nil {
			return err
		}
		v := scan.Whole(a).Within(e.reading)
		if t := v.Tiling(); a.Type.Size() > 0 && t.Bytes() <= room {
			room -= t.Bytes()
			e.held[m.number] = element.Make(a.Type, t.Box().Len())
			if err := v.Read(ctx, scan.Tile{Box: t.Box(), Values: e.held[m.number]}); err != nil {
				return fmt.Errorf("%s: %w", m, err)
			}
		}
	}
	return nil
}

// compareStatic fails unless an array of a source has the values that it has in the reference.
func (e *examination) compareStatic(ctx context.Context, m *Member, s *source, a *openArray) error {
	codings := [2]coding.Coding{*s.records[m.number].coding, *e.first.records[m.number].coding}
	if err := codings[1].Check(codings[0]); err != nil {
		return fmt.Errorf("%s: %w", m, err)
	}
	own := a.Within(e.reading)
	if held, ok := e.held[m.number]; ok && codings[0].Equal(codings[1]) {
		var same bool
		err := e.job.ReadWhole(ctx, own, 0, func(values dtype.Values) error {
			same = bytes.Equal(values.Bytes, held.Bytes)
			return nil
		})
		if same || err != nil {
			return err
		}
	}
	reference, err := e.reference.nodes[m.Name].Readable()
	if err != nil {
		return err
	}
	common, err := coding.Common([]coding.Coding{codings[1], codings[0]})
	if err != nil {
		return fmt.Errorf("%s: %w", m, err)
	}
	c := scan.Comparison{Types: [2]dtype.Type{common.Stored, common.Stored}, Equal: sameValue(common)}
	views := [2]scan.View{recoded(own, codings[0], common), recoded(scan.Whole(reference).Within(e.reading), codings[1], common)}
	if err := c.Run(ctx, e.job.Reader(views[0]), views[1], [2]string{s.Name, e.first.Name}); err != nil {
		return fmt.Errorf("%s: %w", m, err)
	} else if len(c.First) == 0 {
		return nil
	}
	first, place := c.First[0], ""
	if len(first.Position) > 0 {
		place = "at " + nd.Format(first.Position) + " "
	}
	return fmt.Errorf("%s differs, and is not joined along %s: %sit has %.80s, and not %.80s", m, e.opts.Dimension, place,
		valueText(common, first.Values[0]), valueText(common, first.Values[1]))
}

// sameValue returns the test of two elements in a coding.
func sameValue(c coding.Coding) func(a, b []byte) bool {
	if c.Stored.Size() == 0 {
		return bytes.Equal
	}
	return func(a, b []byte) bool {
		return element.Same(c.Stored, a, b) || c.IsMissing(dtype.Values{Bytes: a}, 0) && c.IsMissing(dtype.Values{Bytes: b}, 0)
	}
}

func valueText(c coding.Coding, one dtype.Values) string {
	if c.IsMissing(one, 0) {
		return "a missing value"
	}
	return string(c.AppendText(nil, one, 0))
}

// recodeFill returns a fill value in another coding. It may have none: netCDF's default is no date.
func recodeFill(fill dtype.Values, from, to coding.Coding) (_ dtype.Values, ok bool) {
	if to.Equal(from) {
		return fill, true
	}
	recoded := element.Make(to.Stored, 1)
	return recoded, to.Recode(recoded, from, fill) == nil
}

// recoded is scan.Recode for a view whose fill value matters only where it is met.
func recoded(v scan.View, from, to coding.Coding) scan.View {
	if _, ok := recodeFill(v.Fill(), from, to); !ok {
		return unlisted{scan.Recode(v, from, to)}
	}
	return scan.Recode(v, from, to)
}

// An unlisted view has all of its elements read.
type unlisted struct{ scan.View }

func (unlisted) Objects(context.Context) iter.Seq2[scan.Object, error] {
	return func(yield func(scan.Object, error) bool) { yield(scan.Object{}, errors.ErrUnsupported) }
}
