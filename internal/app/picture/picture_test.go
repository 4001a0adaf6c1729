package picture

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/internal/scan"
	"github.com/zarr/zarr/store/memstore"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func array[T any](t *testing.T, spec zarr.ArraySpec, values ...T) *core.Array {
	t.Helper()
	a, err := zarr.CreateArray(t.Context(), memstore.New(), "", spec)
	check(t, err)
	if len(values) > 0 {
		check(t, zarr.Write(t.Context(), a, values))
	}
	readable, err := core.Of(a).Readable()
	check(t, err)
	return readable
}

func pick(t *testing.T, a *core.Array, selection string) index.Picks {
	t.Helper()
	terms, err := index.Parse(selection)
	check(t, err)
	picks, err := index.Resolve(terms, a.Shape, a.DimensionNames)
	check(t, err)
	return picks
}

func codingOf(t *testing.T, a *core.Array) coding.Coding {
	t.Helper()
	c, err := convention.Coding(a.Layout, convention.Surroundings{})
	check(t, err)
	return c
}

// shades draws a selection, and returns each pixel's place in the colour map, or -1 if it is transparent.
func shades(t *testing.T, a *core.Array, selection string, maxKept int) (rows [][]int) {
	t.Helper()
	var file bytes.Buffer
	_, _, err := writePNG(t.Context(), &file, scan.Select(a, pick(t, a, selection)), codingOf(t, a), maxKept)
	check(t, err)
	img, err := png.Decode(&file)
	check(t, err)
	places := map[color.Color]int{color.NRGBA{}: -1}
	for i, c := range Colormaps()[0].Colors() {
		places[c] = i
	}
	for y := range img.Bounds().Dy() {
		rows = append(rows, nil)
		for x := range img.Bounds().Dx() {
			rows[y] = append(rows[y], places[color.NRGBAModel.Convert(img.At(x, y))])
		}
	}
	return rows
}

func TestPixels(t *testing.T) {
	row := func(t dtype.Type, format int, fill any, attributes map[string]any) zarr.ArraySpec {
		return zarr.ArraySpec{Shape: []int64{1, 4}, ChunkShape: []int64{1, 3}, DataType: t, Format: format, Fill: fill, Attributes: attributes}
	}
	nan, inf, named := math.NaN(), math.Inf(1), map[string]any{"_ARRAY_DIMENSIONS": []string{"y", "x"}}
	for name, c := range map[string]struct {
		array *core.Array
		want  string
	}{
		"NaN":              {array(t, row(dtype.Float64, 3, nil, nil), -1, nan, 0, 1), "[[0 -1 127 254]]"},
		"infinities":       {array(t, row(dtype.Float64, 3, nil, nil), inf, 1, 2, -inf), "[[254 0 254 0]]"},
		"the widest range": {array(t, row(dtype.Float64, 3, nil, nil), -math.MaxFloat64, 0, 1, math.MaxFloat64), "[[0 127 127 254]]"},
		"one value":        {array[uint8](t, row(dtype.Uint8, 3, 5, nil)), "[[127 127 127 127]]"},
		"nothing":          {array[float32](t, row(dtype.Float32, 3, nan, nil)), "[[-1 -1 -1 -1]]"},
		"a v2 fill":        {array[int16](t, row(dtype.Int16, 2, -999, named), 0, -999, 1, 2), "[[0 -1 127 254]]"},
		"a plain v2 fill":  {array[int16](t, row(dtype.Int16, 2, 0, nil), 0, 0, 1, 2), "[[0 0 127 254]]"},
		"packing":          {array[int8](t, row(dtype.Int8, 3, nil, map[string]any{"scale_factor": -2, "_Unsigned": "true", "_FillValue": -1}), 0, -1, 127, -2), "[[254 -1 127 0]]"},
		"a null v2 fill":   {array[int16](t, row(dtype.Int16, 2, nil, nil), 0, 0, 1, 2), "[[0 0 127 254]]"},
		"a v3 fill":        {array[int16](t, row(dtype.Int16, 3, 0, nil), 0, 0, 1, 2), "[[0 0 127 254]]"},
		"xarray's base64":  {array[float32](t, row(dtype.Float32, 3, nil, map[string]any{"_FillValue": "AAAAAICHw8A="}), 0, -9999, 1, 2), "[[0 -1 127 254]]"},
		"rounded markers":  {array[float32](t, row(dtype.Float32, 3, nil, map[string]any{"missing_value": []any{1e20, -0.1}}), 1e20, -0.1, 1, 2), "[[-1 -1 0 254]]"},
		"unfit markers":    {array[uint8](t, row(dtype.Uint8, 3, nil, map[string]any{"missing_value": -1, "_FillValue": "none"}), 255, 0, 255, 0), "[[254 0 254 0]]"},
		"large integers":   {array[int64](t, row(dtype.Int64, 2, 1<<62, named), 1<<62, 1<<62+1, 0, 0), "[[-1 254 0 0]]"},
		"NaT and a mark":   {array[int64](t, row(dtype.Int64, 3, nil, map[string]any{"units": "days since 2000-01-01", "_FillValue": -1}), dtype.NaT, -1, 1, 2), "[[-1 -1 0 254]]"},
		"bools":            {array(t, row(dtype.Bool, 3, nil, nil), true, false, false, true), "[[254 0 0 254]]"},
		"magnitudes":       {array[complex64](t, row(dtype.Complex64, 3, nil, nil), 0, 3-4i, -10, 10i), "[[0 127 254 254]]"},
	} {
		for _, kept := range []int{0, maxKept} {
			if got := fmt.Sprint(shades(t, c.array, "...", kept)); got != c.want {
				t.Errorf("%s: the pixels are %s, not %s", name, got, c.want)
			}
		}
	}
}

func TestSelections(t *testing.T) {
	a := array[uint8](t, zarr.ArraySpec{Shape: []int64{2, 2, 3}, ChunkShape: []int64{1, 1, 2}, DataType: dtype.Uint8}, 9, 9, 9, 9, 9, 9, 0, 1, 2, 100, 200, 254)
	for selection, want := range map[string]string{"1": "[[0 1 2] [100 200 254]]", "1,::-1,[2,0]": "[[254 100] [2 0]]", ":,:,-1": "[[7 7] [0 254]]"} {
		if got := fmt.Sprint(shades(t, a, selection, maxKept)); got != want {
			t.Errorf("%s: the pixels are %s, not %s", selection, got, want)
		}
	}
}

func TestPictureOfSeveralBlocks(t *testing.T) {
	const side = 2100
	values := make([]uint8, side*side)
	for i := range values {
		values[i] = uint8((i/side + 3*(i%side)) % Shades)
	}
	a := array(t, zarr.ArraySpec{Shape: []int64{side, side}, ChunkShape: []int64{side, 500}, DataType: dtype.Uint8}, values...)
	img := image.NewPaletted(image.Rect(0, 0, side, side), nil)
	blocks := 0
	check(t, eachPatch(t.Context(), scan.Select(a, pick(t, a, "...")), codingOf(t, a), func(p patch) {
		blocks++
		p.paint(img, Range{0, Shades - 1})
	}))
	if blocks < 2 || !bytes.Equal(img.Pix, values) {
		t.Errorf("%d blocks do not add up to the array", blocks)
	}
}

func TestAdvice(t *testing.T) {
	for _, c := range []struct {
		shape             []int64
		selection, advice string
	}{
		{[]int64{9, 9, 9}, "...", "0,:,:"},
		{[]int64{9, 9, 9}, "4,5", "4,:,:"},
		{[]int64{9, 9, 9}, "4,5,6", "4,:,:"},
		{[]int64{9, 9, 9}, "-2:", "7,:,:"},
		{[]int64{9, 9, 9}, "2,3:3", "2,:,:"},
		{[]int64{9, 9, 9, 9}, "...,5", "0,:,:,5"},
		{[]int64{9, 9, 3}, "...", ":,:,0"},
		{[]int64{1, 1, 9}, "...", "0,:,:"},
		{[]int64{1e5, 1e5}, "...", "0:4096,0:4096"},
		{[]int64{1e5, 1e5}, "99999", "99999:104095,0:4096"},
	} {
		a := array[uint8](t, zarr.ArraySpec{Shape: c.shape, DataType: dtype.Uint8})
		if err := checkPlane(a.Shape, pick(t, a, c.selection)); !strings.HasSuffix(fmt.Sprint(err), "try -s '"+c.advice+"'") {
			t.Errorf("%v: %v", c, err)
		}
		check(t, checkPlane(a.Shape, pick(t, a, c.advice)))
	}
}

func TestRangeLeavesOutOnlyOutliers(t *testing.T) {
	ramp := make([]float64, 200_001)
	for i := range ramp {
		ramp[i] = float64(i)
	}
	sparse := make([]float64, 10_000)
	sparse[77] = 5
	for name, c := range map[string]struct {
		numbers   []float64
		want      Range
		tolerance float64
	}{
		"even":        {ramp, Range{0, 200_000}, 0},
		"a hot pixel": {append([]float64{1e9}, ramp...), Range{200, 199_800}, 30},
		"sparse":      {sparse, Range{0, 5}, 0},
	} {
		var s Survey
		for part := range slices.Chunk(c.numbers, 999) {
			s.Add(part)
		}
		if got, _ := s.Range(); math.Abs(got.Low-c.want.Low) > c.tolerance || math.Abs(got.High-c.want.High) > c.tolerance || len(s.sample) > maxSample {
			t.Errorf("%s: the range is %v, from a sample of %d", name, got, len(s.sample))
		}
	}
}

func TestColormaps(t *testing.T) {
	// The corners of sRGB: red, lime and blue.
	for want, lch := range map[color.NRGBA][3]float64{
		{R: 255, A: 255}: {0.627955, 0.257683, 29.2339}, {G: 255, A: 255}: {0.86644, 0.294827, 142.4953}, {B: 255, A: 255}: {0.452014, 0.313214, 264.052},
	} {
		if got, _ := sRGB(lch[0], lch[1], lch[2]); got != want {
			t.Errorf("%v is %v, not %v", lch, got, want)
		}
	}
	for _, m := range Colormaps() {
		colors := m.Colors()
		for i := 8; i < Shades; i++ {
			brighter := color.Gray16Model.Convert(colors[i]).(color.Gray16).Y > color.Gray16Model.Convert(colors[i-8]).(color.Gray16).Y
			if m.Name != "diverging" && !brighter {
				t.Errorf("%s gets darker at %d", m.Name, i)
			}
		}
	}
}
