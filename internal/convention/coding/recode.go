package coding

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
)

// Equal reports whether each stored element means the same in both.
func (c Coding) Equal(d Coding) bool {
	marked := func(c, d Coding) bool {
		return !slices.ContainsFunc(c.Marks, func(mark dtype.Values) bool { return !d.IsMissing(mark, 0) })
	}
	return c.Stored == d.Stored && c.sameNumbers(d) && c.Check(d) == nil && marked(c, d) && marked(d, c)
}

// sameNumbers reports whether each value that is not missing has the same number in both.
func (c Coding) sameNumbers(d Coding) bool {
	sameClock := c.Clock == nil || d.Clock == nil || c.Clock.Epoch == d.Clock.Epoch && c.Clock.Unit == d.Clock.Unit
	return c.Numbers == d.Numbers && c.Scale == d.Scale && c.Offset == d.Offset && sameClock
}

// Check fails unless c and d are codings of the same quantity.
func (c Coding) Check(d Coding) error {
	switch {
	case c.Clock != nil && d.Clock != nil:
		if !c.Clock.Calendar.Shares(d.Clock.Calendar) {
			return fmt.Errorf("its calendar is %s, and not %s", d.Clock.Calendar, c.Clock.Calendar)
		}
	case c.Clock != nil:
		return fmt.Errorf("its units %q give no dates, unlike the other's", d.Units)
	case d.Clock != nil:
		return fmt.Errorf("it holds dates, where the other has the units %q", c.Units)
	case c.Units != "" && d.Units != "" && plainUnits(c.Units) != plainUnits(d.Units):
		return fmt.Errorf("its units are %q, and not %q", d.Units, c.Units)
	}
	return nil
}

var spellings = strings.NewReplacer("**", "", "^", "", "degrees", "degree", "kelvin", "K", "Kelvin", "K")

// plainUnits takes out the commonest differences in spelling.
func plainUnits(units string) string {
	return spellings.Replace(strings.Join(strings.Fields(units), " "))
}

// Coarser reports whether c rounds values that d tells apart.
func (c Coding) Coarser(d Coding) bool {
	switch {
	case c.sameNumbers(d) || c.Clock != nil:
		return false
	case c.Packed:
		return !d.Packed || math.Abs(c.Scale) > math.Abs(d.Scale)
	}
	return d.Packed && !d.fitsIn(c.Numbers)
}

// Recode sets dst, in the coding c, to the values that src has in another, which has passed
// [Coding.Check]. Packing and unpacking round to the nearest. A count of time with a fraction may move
// within the precision of its own type, or of a float64 that gets it. Recode fails for a number that would
// change in any other way, or be taken for a missing one.
func (c Coding) Recode(dst dtype.Values, from Coding, src dtype.Values) error {
	var present func(dst, src []byte) error
	switch {
	case c.isOpaque() || from.isOpaque():
		return c.remark(dst, from, src)
	case c.Packed && !from.HasNumbers(), from.Packed && !c.HasNumbers():
		return errors.New("complex numbers cannot be packed")
	case c.Clock != nil && !c.sameNumbers(from):
		present = func(dst, src []byte) error { return c.recount(dst, from, src) }
	case c.sameNumbers(from) || !c.Packed && !from.Packed:
		present = func(dst, src []byte) error {
			return element.Convert(c.Numbers, dtype.Values{Bytes: dst}, from.Numbers, dtype.Values{Bytes: src})
		}
	default:
		present = func(dst, src []byte) error { return c.repack(dst, from, src) }
	}
	return from.convert(dst, c.Stored, src, c.MissingElement(), func(dst, src []byte) error {
		if err := present(dst, src); err != nil {
			return err
		}
		for i := range c.Missing(dtype.Values{Bytes: dst}) {
			return fmt.Errorf("the value %s would be stored as %s, which marks a missing one", from.text(src, i), element.AppendText(nil, c.Stored, dtype.Values{Bytes: dst}, i))
		}
		return nil
	})
}

// isOpaque reports whether the elements are neither real nor complex numbers.
func (c Coding) isOpaque() bool { return number.Of(number.Part(c.Numbers)) == nil }

// remark is Recode for texts and the like. Zarr v3 has no mark for them, so where c has none a marked
// one stays what it is.
func (c Coding) remark(dst dtype.Values, from Coding, src dtype.Values) error {
	err := element.Convert(c.Stored, dst, from.Stored, src)
	if err == nil && len(c.Marks) > 0 {
		from.fillMissing(dst, c.Stored, src, c.Marks[0])
	}
	return err
}

func (c Coding) text(src []byte, i int) []byte { return c.AppendText(nil, dtype.Values{Bytes: src}, i) }

// repack is Recode for numbers that are not missing, where either side is packed.
func (c Coding) repack(dst []byte, from Coding, src []byte) error {
	conversion := number.Conversion{From: number.Of(from.Numbers), Formula: from.formula(), To: number.Of(c.Numbers)}
	switch {
	case c.Packed:
		conversion.Change = func(block []float64, _ int) {
			for i, x := range block {
				block[i] = (x - c.Offset) / c.Scale
			}
		}
	case !conversion.To.IsFloat:
		// Plain integers have no step to round to: one that is not whole is made unfit.
		conversion.Change = func(block []float64, _ int) {
			for i, x := range block {
				if x != math.Trunc(x) {
					block[i] = math.NaN()
				}
			}
		}
	}
	return conversion.Run(dst, src, func(i int, _ float64) error {
		if low, high := c.span(); c.Packed && !conversion.To.IsFloat {
			return fmt.Errorf("the value %s does not fit the packing, which holds %s to %s", from.text(src, i), c.AppendUnpacked(nil, low), c.AppendUnpacked(nil, high))
		}
		return fmt.Errorf("the value %s does not fit in %s", from.text(src, i), c.Numbers)
	})
}

// span returns the least and the greatest value of packed integers.
func (c Coding) span() (low, high float64) {
	f := number.Of(c.Numbers)
	low, high = f.Limit(true).Float()*c.Scale+c.Offset, f.Limit(false).Float()*c.Scale+c.Offset
	return min(low, high), max(low, high)
}

// recount is Recode for times that are not missing.
func (c Coding) recount(dst []byte, from Coding, src []byte) error {
	in, out := dtype.Values{Bytes: src}, dtype.Values{Bytes: dst}
	for i := range len(src) / from.Stored.Size() {
		t, ok := from.Instant(in, i)
		if !ok {
			return fmt.Errorf("the count %s is no date in %q", from.text(src, i), from.Units)
		}
		count, _ := c.Clock.Count(t)
		if c.Packed {
			count = number.FloatValue((count.Float() - c.Offset) / c.Scale)
		}
		fits := number.Of(c.Numbers).Store(dst, i, count, number.Rule{})
		back, _ := c.Clock.At(c.Number(out, i))
		slack := from.slack(in, i)
		nearest := slack > 0 && c.Numbers == dtype.Float64
		if !fits || !nearest && math.Abs(back.Since(t)) > slack {
			return fmt.Errorf("the time %s is no count of %s that %s holds", from.text(src, i), cmp.Or(c.Units, c.Clock.String()), c.Numbers)
		}
	}
	return nil
}

// slack returns how many seconds the time of element i may be from the one that was meant: none
// unless its count has a fraction, which is then only as exact as its type.
func (c Coding) slack(src dtype.Values, i int) float64 {
	count := c.Number(src, i)
	if _, fraction := count.Parts(); fraction == 0 {
		return 0
	}
	mantissa := number.Of(c.Unpacked()).Mantissa()
	return max(math.Ldexp(math.Abs(count.Float()), -mantissa)*c.Clock.Unit.Seconds(), 1e-6)
}
