package tiff

import (
	"context"
	"math"
	"strconv"
	"strings"
)

var prefixes = map[string]string{
	"Y": "yotta", "Z": "zetta", "E": "exa", "P": "peta", "T": "tera", "G": "giga", "M": "mega", "k": "kilo", "h": "hecto", "": "",
	"d": "deci", "c": "centi", "m": "milli", "n": "nano", "p": "pico", "f": "femto", "a": "atto", "z": "zepto", "y": "yocto",
	"u": "micro", "\u00b5": "micro", "\u03bc": "micro", `\u00B5`: "micro", // ImageJ escapes what is not ASCII
}

// spaceUnit returns OME-Zarr's name for a unit of OME-XML's or ImageJ's, or "".
func spaceUnit(symbol string) string {
	return unitNamed(symbol, "m", "meter", map[string]string{
		"micron": "micrometer", "microns": "micrometer", "\u00c5": "angstrom", "\u212b": "angstrom", `\u00C5`: "angstrom", "angstrom": "angstrom",
		"in": "inch", "inch": "inch", "inches": "inch", "ft": "foot", "yd": "yard", "mi": "mile", "pc": "parsec",
	})
}

// timeUnit is spaceUnit for time.
func timeUnit(symbol string) string {
	return unitNamed(symbol, "s", "second", map[string]string{
		"sec": "second", "msec": "millisecond", "min": "minute", "minute": "minute", "h": "hour", "hr": "hour", "hour": "hour", "d": "day", "day": "day",
	})
}

func unitNamed(symbol, baseSymbol, base string, others map[string]string) string {
	if name := others[symbol]; name != "" {
		return name
	}
	for short, long := range prefixes {
		if symbol == short+baseSymbol || strings.TrimSuffix(symbol, "s") == long+base {
			return long + base
		}
	}
	return ""
}

// parseNumber returns NaN for what is none.
func parseNumber(text string) float64 {
	x, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil {
		return math.NaN()
	}
	return x
}

// resolution returns the pixels to a unit, or NaN.
func (p *page) resolution(ctx context.Context) (x, y float64, err error) {
	if x, err = p.float(ctx, xResolution, math.NaN()); err == nil {
		y, err = p.float(ctx, yResolution, x)
	}
	return x, y, err
}

// float returns the one value of a field that the pixels do not depend on.
func (p *page) float(ctx context.Context, tag uint16, otherwise float64) (float64, error) {
	values, err := p.floats(ctx, tag, 64)
	if len(values) == 0 {
		return otherwise, unlessDamage(err)
	}
	return values[0], nil
}

// useResolution sets the size of the image's pixels from its tags, unless those are
// only what a program writes for a screen, or the image is a map.
func (m *image) useResolution(ctx context.Context) error {
	const inch, centimeter = 2, 3
	p := m.first()
	x, y, err := p.resolution(ctx)
	if err != nil || p.has(geoKeyDirectory) || m.within != "" && m.within != "yx" {
		return err
	}
	unit, err := p.float(ctx, resolutionUnit, inch)
	micrometers := map[float64]float64{inch: 25400, centimeter: 1e4, 4: 1e3, 5: 1}[unit]
	if dpi := math.Round(x * 25400 / micrometers); x != 1 && dpi != 72 && dpi != 96 {
		m.space('x', micrometers/x, "micrometer")
		m.space('y', micrometers/y, "micrometer")
	}
	return err
}

// useAperio takes the micrometers to a pixel from the description of a slide.
func (m *image) useAperio(description string) {
	_, rest, _ := strings.Cut(description, "|MPP =")
	size, _, _ := strings.Cut(rest, "|")
	m.space('x', parseNumber(size), "micrometer")
	m.space('y', parseNumber(size), "micrometer")
}
