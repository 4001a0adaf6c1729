package element

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/element/number"
)

// DefaultFill returns the fill value of a new array that was given none: NaT for
// times, and otherwise zeros or nothing, even for the times in a struct, as in zarr-python.
func DefaultFill(t Type) Values {
	fill := Make(t, 1)
	if number.IsTime(t) {
		store(fill.Bytes, 1<<63)
	}
	return fill
}

// ParseFill reads the fill_value of an array whose chunks are stored in order o.
// The forms of either format are accepted in both, since writers mix them up.
// null is the [DefaultFill], since zarr-python then stores no chunk of only NaT.
func ParseFill(t Type, v Value, format int, o Order) (Values, error) {
	return fillParser{overflows: true}.parse(t, v, format, o)
}

// ParseNewFill is ParseFill for an array that is being created. It refuses a number
// that is too large for a float, which readers would take for an infinity.
func ParseNewFill(t Type, v Value, format int, o Order) (Values, error) {
	return fillParser{}.parse(t, v, format, o)
}

// A fillParser reads an element from JSON or from text.
type fillParser struct {
	overflows bool // a number that is too large for a float is an infinity, as in IEEE 754
}

func (p fillParser) parse(t Type, v Value, format int, o Order) (Values, error) {
	if err := checkFormat(t, format); err != nil {
		return Values{}, err
	}
	if v.IsNull() {
		return DefaultFill(t), nil
	}
	fill := Make(t, 1)
	if text, _ := v.Text(); hasOpaqueFill(t, format) && strings.HasSuffix(text, "==") {
		if b, err := decodeBytes(v); err == nil && len(b) == 1 && b[0]>>t.Bits() == 0 {
			return Values{Bytes: b}, nil
		}
	}
	if err := p.parseElement(t, fill, v, o); err != nil {
		return Values{}, fmt.Errorf("fill_value %.60s does not suit %s: %w", v.Compact(), t, err)
	}
	return fill, nil
}

// hasOpaqueFill reports whether t is the one number whose fill value tensorstore
// writes, and will only read, as base64. No other v2 library has that type.
func hasOpaqueFill(t Type, format int) bool { return format == 2 && t.String() == "float4_e2m1fn" }

func checkFormat(t Type, format int) error {
	if t.Kind() == dtype.KindInvalid {
		return errors.New("fill_value: the data type is not set")
	}
	if format != 2 && format != 3 {
		return fmt.Errorf("fill_value: there is no Zarr format %d", format)
	}
	return nil
}

// parseElement sets dst, which is one element of zeros.
func (p fillParser) parseElement(t Type, dst Values, v Value, o Order) error {
	if v.IsNull() {
		return nil
	}
	text, quoted := v.Text()
	if !quoted {
		// Old writers put 0 on every type.
		if n, err := parseInteger(string(v[:min(len(v), maxNumberText+1)])); err == nil && n.Abs == 0 && !isNumber(t) {
			return nil
		}
	}
	switch t.Kind() {
	case dtype.KindRaw, dtype.KindFixedBytes, dtype.KindBytes:
		return parseBytes(t, dst, v)
	case dtype.KindStruct:
		return p.parseStruct(t, dst.Bytes, v, o)
	case dtype.KindList:
		return p.parseList(t.Elem(), dst, v)
	}
	items := v.List()
	switch {
	case len(items) == 1 && !items[0].IsList():
		return p.parseElement(t, dst, items[0], o)
	case len(items) == 2 && t.Kind() == dtype.KindComplex:
		return p.parseArray(t.Elem(), []int{2}, dst.Bytes, v)
	case t.Kind() == dtype.KindString && strings.IndexByte("-0123456789N", v[0]) >= 0:
		// An array of Python objects can have a number, such as NaN for missing text.
		// zarr-python spells it out.
		return putString(t, dst, 0, strings.ToLower(string(v)))
	case isUnicode(t) && !quoted:
		return errors.New("it is not a string")
	case t.Kind() == dtype.KindFixedString:
		return putString(t, dst, 0, strings.TrimRight(text, "\x00"))
	case t.Kind() == dtype.KindString:
		return putString(t, dst, 0, text)
	case !quoted:
		return p.parseNumber(t, dst.Bytes, string(v))
	}
	return p.parseSpelled(t, dst.Bytes, text)
}

// parseSpelled is parseNumber for a string. Where datetimes count years, digits
// in a string are a year, as in NumPy and as AppendText writes it.
func (p fillParser) parseSpelled(t Type, b []byte, text string) error {
	unit, scale := t.Unit()
	year, err := strconv.ParseInt(text, 10, 32)
	if err != nil || unit != "Y" || t.Kind() != dtype.KindDatetime {
		return p.parseNumber(t, b, text)
	}
	if (year-1970)%int64(scale) != 0 {
		return errBetweenSteps
	}
	store(b, uint64((year-1970)/int64(scale)))
	return nil
}

// parseNumber reads a bool, a number or a time into b, which holds zeros.
func (p fillParser) parseNumber(t Type, b []byte, text string) error {
	switch text {
	case "true", "True":
		text = "1"
	case "false", "False":
		text = "0"
	}
	switch t.Kind() {
	case dtype.KindComplex:
		return p.parseFloat(t.Elem(), b[:len(b)/2], text)
	case dtype.KindFloat:
		return p.parseFloat(t, b, text)
	}
	n, err := parseInteger(text)
	if err != nil && number.IsTime(t) {
		n, err = parseTime(t, text)
	}
	if err == nil && !number.Of(t).StoreExact(b, 0, n.Value()) {
		return errRange
	}
	return err
}

var (
	errRange        = errors.New("it is out of range")
	errNotInteger   = errors.New("it is not an integer")
	errBetweenSteps = errors.New("it is out of range or between two steps")
)

const maxNumberText = 100

// parseInteger takes any decimal form, such as 1e3 or 2.0, without rounding it.
func parseInteger(text string) (number.Int, error) {
	x, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil || len(text) > maxNumberText || strings.Trim(text, "0123456789+-.eE") != "":
		return number.Int{}, errNotInteger
	case math.Abs(x) > 1<<64:
		return number.Int{}, errRange
	case text == "-9.223372036854776e+18", text == "-9.223372036854776e18":
		return number.IntOf[int64](math.MinInt64), nil // as a float64 prints it
	case x == 0: // the exponent may be too large to work with
		if digits, _, _ := strings.Cut(strings.ToLower(text), "e"); strings.Trim(digits, "+-0.") == "" {
			return number.Int{}, nil
		}
		return number.Int{}, errNotInteger
	}
	exact, ok := new(big.Rat).SetString(text)
	if !ok || !exact.IsInt() {
		return number.Int{}, errNotInteger
	}
	magnitude := new(big.Int).Abs(exact.Num())
	if !magnitude.IsUint64() {
		return number.Int{}, errRange
	}
	return number.Int{Negative: x < 0, Abs: magnitude.Uint64()}, nil
}

func parseTime(t Type, text string) (number.Int, error) {
	if strings.EqualFold(text, "NaT") {
		return number.IntOf[int64](dtype.NaT), nil
	}
	i, ok := parseDatetime(text)
	if !ok || t.Kind() != dtype.KindDatetime {
		return number.Int{}, errors.New(`it is not "NaT", a 64-bit count or, for a datetime, an ISO 8601 time`)
	}
	count, ok := clockOf(t).count(i)
	if !ok {
		return number.Int{}, errBetweenSteps
	}
	return number.IntOf(count), nil
}

func (p fillParser) parseFloat(t Type, b []byte, text string) error {
	if digits, ok := strings.CutPrefix(strings.ToLower(text), "0x"); ok {
		pattern, err := strconv.ParseUint(digits, 16, t.Bits())
		if err != nil || len(digits) > 2*len(b) || 4*len(digits) < t.Bits() {
			return fmt.Errorf("it is not %d bits in hexadecimal", t.Bits())
		}
		store(b, pattern)
		return nil
	}
	width := 64
	if t == dtype.Float32 {
		width = 32 // rounding twice can miss the nearest
	}
	x, err := strconv.ParseFloat(text, width)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return errors.New("it is not a number")
	}
	format := number.Of(t)
	pattern, ok := format.Encode(x, number.NearestEven)
	// A format without zero has its least value for what is too small.
	fits := ok && err == nil || 0 <= x && x < 1
	if !fits && (!p.overflows || !format.HasInf()) {
		return errRange
	}
	store(b, pattern)
	return nil
}

// decodeBytes reads base64, with or without its padding, or a list of bytes.
func decodeBytes(v Value) ([]byte, error) {
	if text, ok := v.Text(); ok {
		b, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "=\r\n"))
		if err != nil {
			return nil, errors.New("it is not base64")
		}
		return b, nil
	}
	items, ok := v.Ints()
	if !ok || slices.ContainsFunc(items, func(n int64) bool { return n < 0 || n > 255 }) {
		return nil, errors.New("it is neither base64 nor a list of bytes")
	}
	b := make([]byte, len(items))
	for i, n := range items {
		b[i] = byte(n)
	}
	return b, nil
}

func parseBytes(t Type, dst Values, v Value) error {
	b, err := decodeBytes(v)
	switch {
	case err != nil:
		return err
	case t.Size() == 0:
		dst.Strings[0] = string(b)
	case len(bytes.TrimRight(b, "\x00")) > t.Size(), t.Kind() == dtype.KindRaw && v.IsList() && len(b) != t.Size():
		return fmt.Errorf("it has %d bytes, not %d", len(b), t.Size())
	}
	copy(dst.Bytes, b)
	return nil
}

func (p fillParser) parseStruct(t Type, b []byte, v Value, o Order) error {
	if _, packed := v.Text(); packed {
		if err := parseBytes(t, Values{Bytes: b}, v); err != nil {
			return err
		}
		o.Swap(b, b)
		if normalize := Normalizer(t); normalize != nil {
			normalize(b)
		}
		return nil
	}
	fields, items := t.Fields(), v.List()
	if members := v.Object().Map(); v.IsObject() && len(members) == len(fields) {
		for _, f := range fields {
			item, ok := members[f.Name]
			if !ok {
				return fmt.Errorf("it lacks the field %q", f.Name)
			}
			items = append(items, item)
		}
	}
	if len(items) != len(fields) {
		return fmt.Errorf("it is neither base64 nor a value for each of the %d fields", len(fields))
	}
	for i, f := range fields {
		var err error
		if f.Shape == nil {
			err = p.parseElement(f.Type, Values{Bytes: fieldBytes(b, f)}, items[i], o.field(f))
		} else {
			err = p.parseArray(f.Type, f.Shape, fieldBytes(b, f), items[i])
		}
		if err != nil {
			return fmt.Errorf("field %q: %w", f.Name, err)
		}
	}
	return nil
}

// parseArray reads nested lists.
func (p fillParser) parseArray(t Type, shape []int, b []byte, v Value) error {
	if len(shape) == 0 {
		return p.parseElement(t, Values{Bytes: b}, v, Order{})
	}
	items := v.List()
	if len(items) != shape[0] {
		return fmt.Errorf("it is not a list of %d", shape[0])
	}
	for i, item := range items {
		size := len(b) / len(items)
		if err := p.parseArray(t, shape[1:], b[i*size:][:size], item); err != nil {
			return err
		}
	}
	return nil
}

// maxListFill keeps a short list of large items from demanding gigabytes.
const maxListFill = 64 << 20

func (p fillParser) parseList(item Type, dst Values, v Value) error {
	if string(v) == `""` {
		return nil
	}
	if !v.IsList() {
		return errors.New("it is not a list")
	}
	n := len(v.List())
	if n > maxListFill/item.Size() {
		return fault.FixedLimit("the size of the list", maxListFill)
	}
	b := make([]byte, n*item.Size())
	err := p.parseArray(item, []int{n}, b, v)
	dst.Strings[0] = string(b)
	return err
}
