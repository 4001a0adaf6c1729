package cf

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention/calendar"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
)

const (
	scaleFactor  = "scale_factor"
	addOffset    = "add_offset"
	unsigned     = "_Unsigned"
	missingValue = "missing_value"
)

// Interpret fills in the coding of an array. If it holds the bounds of a coordinate, which
// is otherwise nil, it has that one's units and calendar unless it has its own.
func (Convention) Interpret(c *coding.Coding, l *layout.Layout, coordinate *meta.Node) (err error) {
	attrs := l.Node.Attributes()
	c.Numbers = signedness(l.Type, attrs.Get(unsigned))
	if c.Marks, err = marks(l, c.Numbers); err != nil {
		return err
	}
	if coordinate != nil {
		for _, name := range []string{"units", "calendar", "month_lengths", "leap_year", "leap_month"} {
			if inherited := coordinate.Attributes().Get(name); inherited != nil && attrs.Get(name) == nil {
				attrs = attrs.With(name, inherited)
			}
		}
	}
	c.Units, _ = attrs.Get("units").Text()
	if !number.IsReal(l.Type) {
		return nil
	}
	for i, field := range []*float64{&c.Scale, &c.Offset} {
		name := []string{scaleFactor, addOffset}[i]
		if v := attrs.Get(name); !v.IsNull() {
			var ok bool
			if *field, ok = float(v); !ok {
				return fmt.Errorf("the values cannot be unpacked: %s is %s", name, jsondoc.Brief(v))
			}
		}
	}
	c.Packed = c.Scale != 1 || c.Offset != 0
	if calendar.CountsFromDate(c.Units) {
		if c.Clock, c.NoClock = clockOf(c.Units, attrs); c.NoClock != nil {
			c.NoClock = fmt.Errorf("the units %q give no dates: %w", c.Units, c.NoClock)
		}
	}
	return nil
}

// single returns the item of a list of one, as HDF5 and netCDF keep a number, and any other value as it is.
func single(v jsondoc.Value) jsondoc.Value {
	if items := v.List(); len(items) == 1 {
		return items[0]
	}
	return v
}

// float reads a finite number, which may be written as text.
func float(v jsondoc.Value) (float64, bool) {
	text, isText := single(v).Text()
	if !isText {
		text = string(single(v))
	}
	x, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return x, err == nil && number.IsFinite(x)
}

// signedness returns the type that an integer is taken for, since netCDF classic has none without a sign.
func signedness(t dtype.Type, attribute jsondoc.Value) dtype.Type {
	var name string
	switch text := strings.ToLower(strings.Trim(string(single(attribute)), `"`)); {
	case text == "true" && t.Kind() == dtype.KindInt:
		name = "u" + t.String()
	case text == "false" && t.Kind() == dtype.KindUint:
		name = t.String()[1:]
	}
	if twin, err := dtype.Parse(name); err == nil && t.Bits() >= 8 {
		return twin
	}
	return t
}

func clockOf(units string, attrs jsondoc.Object) (*calendar.Clock, error) {
	name, _ := attrs.Get("calendar").Text()
	c, err := calendar.Named(name)
	if months, ok := attrs.Get("month_lengths").Ints(); ok && (err != nil || name == "") {
		leapMonth, given := single(attrs.Get("leap_month")).Int()
		if !given {
			leapMonth = 2
		}
		var leapYear *int64
		if year, ok := single(attrs.Get("leap_year")).Int(); ok {
			leapYear = &year
		}
		c, err = calendar.Explicit(name, months, leapYear, leapMonth)
	}
	if err != nil {
		return nil, err
	}
	clock, err := c.Clock(units)
	if err != nil {
		return nil, err
	}
	return &clock, nil
}

// Recode gives an array that had one coding another.
func (Convention) Recode(a *blueprint.Spec, from, to coding.Coding) {
	if to.Stored != from.Stored || to.Numbers != from.Numbers || to.Scale != from.Scale || to.Offset != from.Offset {
		for _, name := range []string{scaleFactor, addOffset, unsigned} {
			a.Attributes = a.Attributes.Without(name)
		}
		if to.Packed {
			a.Attributes = a.Attributes.With(scaleFactor, jsondoc.Of(to.Scale)).With(addOffset, jsondoc.Of(to.Offset))
		}
		if to.Numbers != to.Stored {
			a.Attributes = a.Attributes.With(unsigned, jsondoc.Of(strconv.FormatBool(to.Numbers.Kind() == dtype.KindUint)))
		}
	}
	if to.Scale != from.Scale || to.Offset != from.Offset || to.Clock != nil && to.Units != from.Units {
		Convention{}.ForgetLimits(a) // they would hide values of a part that had other limits
	}
	if to.Clock != nil && to.Units != from.Units && !number.IsTime(to.Stored) {
		a.Attributes = a.Attributes.With("units", jsondoc.Of(to.Units))
		if a.Attributes.Get("calendar") == nil {
			a.Attributes = a.Attributes.With("calendar", jsondoc.Of(to.Clock.Calendar.String()))
		}
	}
	if to.Stored == from.Stored && slices.EqualFunc(to.Marks, from.Marks, func(x, y dtype.Values) bool { return sameElement(to.Stored, x, y) }) {
		return
	}
	a.Type, a.Fill = to.Stored, nil
	a.Attributes = a.Attributes.Without(fillValue).Without(missingValue)
	if len(to.Marks) > 0 {
		a.Fill = &to.Marks[0]
		Convention{}.MarkFillMissing(a)
	}
}

// ForgetLimits takes out what says which stored numbers are valid.
func (Convention) ForgetLimits(a *blueprint.Spec) {
	a.Attributes = a.Attributes.Without("valid_min").Without("valid_max").Without("valid_range")
}

func sameElement(t dtype.Type, x, y dtype.Values) bool {
	return slices.Equal(x.Strings, y.Strings) && element.Same(t, x.Bytes, y.Bytes)
}
