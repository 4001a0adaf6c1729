package picture

import (
	"image/color"
	"math"
)

// Shades is the number of colours in a map. It leaves one place of a palette for what is missing.
const Shades = 255

// A Colormap is a path through the Oklab colour space, in which equal steps look equal.
type Colormap struct {
	Name string

	// at gives lightness, chroma and hue in degrees, for t from 0 to 1.
	at func(t float64) (l, c, h float64)
}

// Colormaps returns the maps. The first is the default.
func Colormaps() []Colormap {
	return []Colormap{
		{"ember", func(t float64) (l, c, h float64) {
			return 0.27 + 0.69*t, 0.08 + 0.11*math.Sin(math.Pi*t), 262 + 200*t
		}},
		{"lagoon", func(t float64) (l, c, h float64) {
			return 0.25 + 0.71*t, 0.09 + 0.04*math.Sin(math.Pi*t), 285 - 175*t
		}},
		{"diverging", func(t float64) (l, c, h float64) {
			away := math.Abs(2*t - 1)
			h = 45 - 25*away
			if t < 0.5 {
				h = 235 + 30*away
			}
			return 0.97 - 0.58*away, 0.16 * math.Sin(2.1*away), h
		}},
		{"gray", func(t float64) (l, c, h float64) { return 0.12 + 0.88*t, 0, 0 }},
	}
}

// Colors returns the map's colours, from that of the lowest value up.
func (m Colormap) Colors() []color.NRGBA {
	colors := make([]color.NRGBA, Shades)
	for i := range colors {
		l, c, h := m.at(float64(i) / (Shades - 1))
		// What a screen cannot show loses chroma, and keeps its lightness and hue.
		for ok := false; !ok; c = max(c-0.001, 0) {
			colors[i], ok = sRGB(l, c, h)
		}
	}
	return colors
}

// sRGB converts a colour, and reports whether it is within the gamut.
func sRGB(lightness, chroma, hue float64) (color.NRGBA, bool) {
	sin, cos := math.Sincos(hue * math.Pi / 180)
	a, b := chroma*cos, chroma*sin
	cube := func(x float64) float64 { return x * x * x }
	l := cube(lightness + 0.3963377774*a + 0.2158037573*b)
	m := cube(lightness - 0.1055613458*a - 0.0638541728*b)
	s := cube(lightness - 0.0894841775*a - 1.2914855480*b)
	inside := true
	encode := func(linear float64) uint8 {
		inside = inside && linear > -1e-4 && linear < 1+1e-4
		linear = min(max(linear, 0), 1)
		if linear <= 0.0031308 {
			return uint8(math.Round(255 * 12.92 * linear))
		}
		return uint8(math.Round(255 * (1.055*math.Pow(linear, 1/2.4) - 0.055)))
	}
	c := color.NRGBA{
		R: encode(4.0767416621*l - 3.3077115913*m + 0.2309699292*s),
		G: encode(-1.2684380046*l + 2.6097574011*m - 0.3413193965*s),
		B: encode(-0.0041960863*l - 0.7034186147*m + 1.7076147010*s),
		A: 255,
	}
	return c, inside
}
