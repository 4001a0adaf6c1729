package coding

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/convention/calendar"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
)

// Common returns a coding for the values of all, which have passed [Coding.Check] against each
// other. It is the first if that serves. Packing that differs is undone, into the smallest float
// that tells its steps apart, and times are counted from the first one's epoch.
func Common(all []Coding) (Coding, error) {
	first := all[0]
	switch {
	case !slices.ContainsFunc(all, func(c Coding) bool { return !c.sameNumbers(first) }):
		if i := slices.IndexFunc(all, func(c Coding) bool { return c.Stored == first.Stored && len(c.Marks) > 0 }); i >= 0 {
			first.Marks = all[i].Marks
		}
		return first, nil
	case first.Clock != nil:
		return commonClock(all), nil
	}
	var candidates []dtype.Type
	if !slices.ContainsFunc(all, func(c Coding) bool { return c.Packed }) {
		for _, c := range all {
			candidates = append(candidates, c.Numbers)
		}
		candidates = append(slices.Compact(candidates), dtype.Int16, dtype.Int32, dtype.Int64)
	}
	for _, t := range append(candidates, dtype.Float32, dtype.Float64) {
		if !slices.ContainsFunc(all, func(c Coding) bool { return !c.fitsIn(t) }) {
			common := Plain(t)
			common.Units, common.NoClock, common.Marks = first.Units, first.NoClock, commonMarks(t, all)
			return common, nil
		}
	}
	other := all[slices.IndexFunc(all, func(c Coding) bool { return !c.sameNumbers(first) })]
	return first, fmt.Errorf("no type holds the values of both %s and %s", first.Numbers, other.Numbers)
}

// fitsIn reports whether t holds every value, or for packed ones tells them apart.
func (c Coding) fitsIn(t dtype.Type) bool {
	if !c.Packed {
		return element.Lossless(t, c.Numbers)
	}
	to := number.Of(t)
	if t == dtype.Float64 || to == nil || !to.IsFloat || number.Of(c.Numbers).IsFloat {
		return t == dtype.Float64
	}
	low, high := c.span()
	largest := max(-low, high)
	return largest <= to.Max && (c.Scale == 0 || to.Nearest(c.Scale) != 0 && math.Ldexp(1, math.Ilogb(largest)-to.Mantissa()) < math.Abs(c.Scale))
}

// commonMarks returns a mark of type t if any of the codings has one.
func commonMarks(t dtype.Type, all []Coding) []dtype.Values {
	i := slices.IndexFunc(all, func(c Coding) bool { return len(c.Marks) > 0 })
	to := number.Of(t)
	if i < 0 || to == nil {
		return nil
	} else if b := nan(t); b != nil {
		return []dtype.Values{{Bytes: b}}
	}
	if same := slices.IndexFunc(all, func(c Coding) bool { return c.Numbers == t && len(c.Marks) > 0 }); same >= 0 {
		return all[same].Marks
	}
	// A narrower type's mark may be a value of the others, which the end of this type hardly is.
	mark := element.Make(t, 1)
	to.SetInt(mark.Bytes, 0, to.Limit(t.Kind() != dtype.KindUint))
	return []dtype.Values{mark}
}

// commonClock keeps whole counts whole, in a finer unit if need be.
func commonClock(all []Coding) Coding {
	first, t := all[0], dtype.Int64
	clocks := make([]calendar.Clock, len(all))
	for i, c := range all {
		clocks[i] = *c.Clock
		if c.Unpacked().Kind() == dtype.KindFloat {
			t = dtype.Float64
		}
	}
	clock := calendar.Common(clocks)
	if t == dtype.Float64 {
		clock = *first.Clock
	}
	common := Plain(t)
	common.Clock, common.Marks = &clock, commonMarks(t, all)
	if clock == *first.Clock && !number.IsTime(first.Stored) {
		common.Units = first.Units
	}
	common.Units = cmp.Or(common.Units, clock.String())
	return common
}
