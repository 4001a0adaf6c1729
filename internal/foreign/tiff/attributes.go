package tiff

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/foreign"
)

// maxAttribute bounds the bytes of a tag that is kept.
const maxAttribute = 1 << 20

// keptTags become attributes, in this order.
var keptTags = []struct {
	tag  uint16
	name string
}{
	{269, "DocumentName"}, {imageDescription, "ImageDescription"}, {271, "Make"}, {272, "Model"}, {285, "PageName"},
	{305, "Software"}, {306, "DateTime"}, {315, "Artist"}, {33432, "Copyright"}, {colorMap, "ColorMap"},
	{33550, "ModelPixelScale"}, {33922, "ModelTiepoint"}, {34264, "ModelTransformation"},
	{geoKeyDirectory, "GeoKeyDirectory"}, {34736, "GeoDoubleParams"}, {34737, "GeoAsciiParams"},
	{42112, "GDAL_METADATA"}, {gdalNoData, "GDAL_NODATA"}, {50844, "RPCCoefficient"},
}

var photometricNames = map[int64]string{
	whiteIsZero: "WhiteIsZero", palette: "Palette", 4: "TransparencyMask", separated: "Separated", yCbCr: "YCbCr",
	8: "CIELab", 9: "ICCLab", 10: "ITULab", 32803: "CFA", 34892: "LinearRaw",
}

// unlessDamage drops the error of a tag that is damaged or too large, where the pixels do not depend on it.
func unlessDamage(err error) error {
	if errors.As(err, new(*fault.Corrupt)) || errors.Is(err, fault.ErrLimit) {
		return nil
	}
	return err
}

// attributes returns the tags of the image's first page that say what its pixels mean.
func (m *image) attributes(ctx context.Context) (attrs jsondoc.Object, _ error) {
	p := m.first()
	for _, kept := range keptTags {
		var value jsondoc.Value
		var err error
		switch e := p.field(kept.tag); {
		case kept.tag == imageDescription && m.ownDescription:
			value = m.description
		case e.count == 0:
		case e.size() == 1:
			var text string
			text, err = p.text(ctx, kept.tag, maxAttribute)
			value = textAttribute(text)
		default:
			value, err = p.numbersAttribute(ctx, e)
		}
		if unlessDamage(err) != nil {
			return nil, err
		} else if err != nil {
			value = jsondoc.Of(fmt.Sprintf("(not read: %v)", err))
		}
		if value != nil {
			attrs = attrs.With(kept.name, value)
		}
	}
	if name := photometricNames[p.photometric]; name != "" && (p.photometric != yCbCr || !p.isJPEGColor()) {
		attrs = attrs.With("PhotometricInterpretation", jsondoc.Of(name))
	}
	for _, axis := range []byte("tz") {
		if s, known := m.spacings[axis]; known && m.length(axis) == 0 && s.Scale != 1 { // 1 is what writers put for none
			attrs = convention.WithSpacing(attrs, string(axis), s)
		}
	}
	turn, err := p.float(ctx, orientation, 1)
	if turn >= 2 && turn <= 8 {
		attrs = attrs.With("Orientation", jsondoc.Of(int(turn)))
	}
	return attrs, err
}

func textAttribute(text string) jsondoc.Value {
	if text == "" {
		return nil
	} else if len(text) > maxAttribute {
		text = fmt.Sprintf("(not read: a text of %d bytes)", len(text))
	}
	return jsondoc.Of(text)
}

func (p *page) numbersAttribute(ctx context.Context, e field) (jsondoc.Value, error) {
	numbers, err := p.floats(ctx, e.tag, maxAttribute)
	values := make([]jsondoc.Value, len(numbers))
	for i, x := range numbers {
		if e.kind == shortType {
			values[i] = jsondoc.Of(int(x))
		} else {
			values[i] = element.AppendJSON(nil, dtype.Float64, dtype.Values{Bytes: buffer.Bytes(numbers)}, i)
		}
	}
	return jsondoc.ListOf(values...), err
}

// markMissing sets the fill value of a level. It is GDAL's value for "no data" if there is one that the type holds, and otherwise zero.
func (m *image) markMissing(ctx context.Context, a *foreign.Array) error {
	a.Fill = element.Make(a.Type, 1)
	text, err := m.first().text(ctx, gdalNoData, 256)
	if err != nil || text == "" {
		return unlessDamage(err)
	}
	if mark, ok := parseMark(a.Type, strings.TrimSpace(text)); ok {
		a.Fill, a.Attributes = mark, convention.MarkMissingPixels(a.Type, mark)
	}
	return nil
}

// parseMark rounds a float to the type, since GDAL prints it with more digits than that has, or with too few.
func parseMark(t dtype.Type, text string) (dtype.Values, bool) {
	x, err := strconv.ParseFloat(strings.Replace(text, "-nan", "nan", 1), 64)
	if err != nil {
		return dtype.Values{}, false
	}
	var number any = x
	if t == dtype.Float32 {
		if math.Abs(math.Abs(x)/math.MaxFloat32-1) < 1e-5 {
			x = math.Copysign(math.MaxFloat32, x)
		}
		number = float32(x)
	} else if signed, err := strconv.ParseInt(text, 10, 64); err == nil {
		number = signed
	} else if unsigned, err := strconv.ParseUint(text, 10, 64); err == nil {
		number = unsigned
	}
	mark, err := element.Scalar(t, number)
	return mark, err == nil
}
