package element

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
)

// ErrObject reports NumPy's "|O", which leaves it to a codec to say what the elements are.
var ErrObject = errors.New(`the data type "|O" holds Python objects`)

// ErrObjectField is the ErrObject of a field in a struct, at any depth.
var ErrObjectField = fmt.Errorf("%w, which are not read as part of a struct", ErrObject)

// ParseV3 reads the data_type of a v3 array.
func ParseV3(v Value) (Type, error) {
	if v.IsNull() || v.IsList() {
		return Type{}, errors.New("a data type has to be a name or an object with one")
	}
	var t Type
	if err := t.UnmarshalJSON(v); err != nil {
		return Type{}, err
	}
	if t.Kind() == dtype.KindList {
		return Type{}, &fault.Unsupported{Kind: "data type", Name: "vlen_array"}
	}
	return t, nil
}

// V3 returns the data_type of a v3 array of t.
func V3(t Type) (Value, error) {
	if t.Kind() == dtype.KindList {
		return nil, onlyIn(2, t, "lists")
	}
	if hasSubArray(t) {
		return nil, onlyIn(2, t, "a field that is an array")
	}
	return t.MarshalJSON()
}

func onlyIn(format int, t Type, what string) error {
	return &fault.Unsupported{Kind: "data type", Name: t.String(), Reason: fmt.Sprintf("only Zarr v%d can store %s", format, what)}
}

func hasSubArray(t Type) bool {
	for _, f := range t.Fields() {
		if f.Shape != nil || hasSubArray(f.Type) {
			return true
		}
	}
	return false
}

// ParseV2 reads the dtype of a v2 array.
func ParseV2(v Value) (Type, Order, error) {
	word, ok := v.Text()
	switch {
	case ok:
		return parseV2Word(word)
	case !v.IsList():
		return Type{}, Order{}, errors.New("a data type has to be a string or a list of fields")
	}
	// This also bounds the recursion below.
	if _, err := jsondoc.Parse(v, maxV2Depth); err != nil {
		return Type{}, Order{}, err
	}
	return parseV2Struct(v)
}

// maxV2Depth is past the nesting that dtype allows: a struct opens two brackets.
const maxV2Depth = 80

func parseV2Word(word string) (Type, Order, error) {
	code := strings.TrimLeft(word, "<>|=")
	if code == "O" || code == "O4" || code == "O8" {
		return Type{}, Order{}, ErrObject
	}
	// dtype.Parse also takes what a person would type. A document may not.
	if code == "" || strings.ContainsAny(code, "{\" \t\r\n") || code[0] == '[' {
		return Type{}, Order{}, &fault.Unsupported{Kind: "data type", Name: word}
	}
	t, err := dtype.Parse(word)
	if errors.Is(err, errors.ErrUnsupported) && word != code {
		if named, nameErr := dtype.Parse(code); nameErr == nil {
			t, err = named, nil
		}
	}
	switch {
	case err != nil:
		return Type{}, Order{}, err
	case t.Size() == 0:
		return Type{}, Order{}, &fault.Unsupported{Kind: "data type", Name: word}
	case word[0] == '>':
		return t, BigEndian(t), nil
	}
	return t, Order{}, nil
}

func parseV2Struct(v Value) (Type, Order, error) {
	var fields []dtype.Field
	var orders []Order
	for i, entry := range v.List() {
		f, order, err := parseV2Field(entry.List(), i)
		if err != nil {
			return Type{}, Order{}, err
		}
		fields = append(fields, f)
		orders = append(orders, order)
	}
	t, err := dtype.Struct(fields...)
	if err != nil {
		return Type{}, Order{}, err
	}
	return t, structOrder(t, orders), nil
}

func parseV2Field(parts []Value, index int) (f dtype.Field, order Order, err error) {
	ok := len(parts) == 2 || len(parts) == 3
	if ok {
		name := parts[0]
		if titled := name.List(); len(titled) == 2 {
			name = titled[1]
		}
		f.Name, ok = name.Text()
	}
	if !ok {
		return f, order, fmt.Errorf("field %d has to be a list of a name, a type and perhaps a shape", index)
	}
	parse := ParseV2
	if parts[1].IsList() {
		parse = parseV2Struct
	}
	f.Type, order, err = parse(parts[1])
	if errors.Is(err, ErrObject) && !errors.Is(err, ErrObjectField) {
		err = ErrObjectField
	}
	if err != nil {
		return f, order, fmt.Errorf("field %q: %w", f.Name, err)
	}
	if f.Name == "" {
		f.Name = paddingPrefix + strconv.Itoa(index)
	}
	if len(parts) == 3 {
		shape, ok := parts[2].Ints()
		if n, single := parts[2].Int(); single {
			shape = []int64{n}
		} else if !ok {
			return f, order, fmt.Errorf("field %q: the shape has to be a list of integers", f.Name)
		}
		for _, length := range shape {
			f.Shape = append(f.Shape, int(max(min(length, 1<<30), -1)))
		}
	}
	return f, order, nil
}

// NumPy describes the gaps in an aligned struct as raw fields without a name.
const paddingPrefix = "_pad"

func isPadding(f dtype.Field) bool {
	return f.Type.Kind() == dtype.KindRaw && strings.HasPrefix(f.Name, paddingPrefix)
}

// V2 returns the dtype of a little-endian v2 array of t.
func V2(t Type) (Value, error) {
	if t.Kind() != dtype.KindStruct {
		word, err := v2Word(t)
		if err != nil {
			return nil, err
		}
		return jsondoc.Of(word), nil
	}
	var fields [][]Value
	for _, f := range t.Fields() {
		typ, err := V2(f.Type)
		if err != nil {
			return nil, err
		}
		field := []Value{jsondoc.Of(f.Name), typ}
		if f.Shape != nil {
			field = append(field, jsondoc.Of(f.Shape))
		}
		fields = append(fields, field)
	}
	return jsondoc.Of(fields), nil
}

func v2Word(t Type) (string, error) {
	if code, ok := NumPyCode(t); ok {
		return code, nil
	}
	switch t.Kind() {
	case dtype.KindInvalid:
		return "", errors.New("the data type is not set")
	case dtype.KindComplex:
		return "", onlyIn(3, t, "complex numbers with such parts")
	case dtype.KindString, dtype.KindBytes, dtype.KindList:
		return "|O", nil
	}
	return t.String(), nil // as tensorstore names what NumPy lacks
}

// NumPyCode returns NumPy's string for a little-endian t, such as "<f4", if t has
// a fixed size, is no struct, and is built into NumPy.
func NumPyCode(t Type) (string, bool) {
	size := strconv.Itoa(t.Size())
	order := "<"
	if t.Size() == 1 {
		order = "|"
	}
	switch t.Kind() {
	case dtype.KindBool:
		return "|b1", true
	case dtype.KindInt:
		return order + "i" + size, t.Bits() >= 8
	case dtype.KindUint:
		return order + "u" + size, t.Bits() >= 8
	case dtype.KindFloat:
		return "<f" + size, t.Size() > 2 || t == dtype.Float16
	case dtype.KindComplex:
		return "<c" + size, t.Size() >= 8
	case dtype.KindDatetime:
		return "<M8" + strings.TrimPrefix(t.String(), "datetime64"), true
	case dtype.KindTimedelta:
		return "<m8" + strings.TrimPrefix(t.String(), "timedelta64"), true
	case dtype.KindRaw:
		return "|V" + size, true
	case dtype.KindFixedBytes:
		return "|S" + size, true
	case dtype.KindFixedString:
		return "<" + t.String(), true
	}
	return "", false
}
