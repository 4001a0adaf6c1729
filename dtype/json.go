package dtype

import (
	"errors"
	"fmt"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
)

// MarshalJSON returns t as the data_type of a v3 array. Two things that only v2
// can store get a form of the same style: a field has a "shape", and a list is
// named "vlen_array".
func (t Type) MarshalJSON() ([]byte, error) {
	if t == (Type{}) {
		return nil, errors.New("the data type is not set")
	}
	return t.json(), nil
}

func (t Type) json() jsondoc.Value {
	d := t.describe()
	configured := func(name string, config ...jsondoc.Member) jsondoc.Value {
		return jsondoc.Object{member("name", name), member("configuration", jsondoc.Object(config).Value())}.Value()
	}
	switch d.kind {
	case KindRaw:
		return configured("raw_bytes", member("length_bytes", d.size))
	case KindFixedBytes:
		return configured("null_terminated_bytes", member("length_bytes", d.size))
	case KindFixedString:
		return configured("fixed_length_utf32", member("length_bytes", d.size))
	case KindDatetime:
		return configured("numpy.datetime64", member("unit", d.unit), member("scale_factor", d.scale))
	case KindTimedelta:
		return configured("numpy.timedelta64", member("unit", d.unit), member("scale_factor", d.scale))
	case KindList:
		return configured("vlen_array", member("data_type", d.elem.json()))
	case KindStruct:
		var fields []jsondoc.Value
		for _, f := range t.Fields() {
			field := jsondoc.Object{member("name", f.Name), member("data_type", f.Type.json())}
			if f.Shape != nil {
				field = append(field, member("shape", f.Shape))
			}
			fields = append(fields, field.Value())
		}
		return configured("struct", member("fields", fields))
	}
	return jsondoc.Of(d.name)
}

func member(name string, x any) jsondoc.Member {
	return jsondoc.Member{Name: name, Value: jsondoc.Of(x)}
}

// UnmarshalJSON reads what MarshalJSON writes, the other spellings of v3, and
// the list that describes a struct in v2.
func (t *Type) UnmarshalJSON(data []byte) error {
	v, err := jsondoc.Parse(data, 4*(maxDepth+1)) // each struct opens four brackets
	if err != nil {
		return err
	}
	parse := fromV3
	if v.IsList() {
		parse = fromV2
	}
	parsed, err := parse(v)
	if err == nil {
		*t = parsed
	}
	return err
}

func fromV2(v jsondoc.Value) (Type, error) {
	if word, ok := v.Text(); ok {
		return parseWord(word)
	}
	return structFrom(v, fromV2)
}

func fromV3(v jsondoc.Value) (Type, error) {
	name, ok := v.Text()
	object := v.Object()
	if !ok {
		if name, ok = object.Get("name").Text(); !ok {
			return Type{}, fmt.Errorf("a data type has to be a name or an object with one, not %.40s", v.Compact())
		}
	}
	config := object.Get("configuration").Object()
	switch name {
	case "raw_bytes":
		return sizedFrom(name, config, KindRaw, 1)
	case "null_terminated_bytes":
		return sizedFrom(name, config, KindFixedBytes, 1)
	case "fixed_length_utf32":
		return sizedFrom(name, config, KindFixedString, 4)
	case "numpy.datetime64":
		return temporalFrom(name, config, KindDatetime)
	case "numpy.timedelta64":
		return temporalFrom(name, config, KindTimedelta)
	case "struct", "structured":
		return structFrom(config.Get("fields"), fromV3)
	case "vlen_array":
		item, err := fromV3(config.Get("data_type"))
		if err != nil {
			return Type{}, err
		}
		return List(item)
	}
	t, err := parseName(name)
	switch {
	case err != nil:
		return Type{}, err
	case t == Type{}:
		return Type{}, &fault.Unsupported{Kind: "data type", Name: name}
	case len(config) > 0: // it could change what the bytes mean
		return Type{}, &fault.Unsupported{Kind: "data type", Name: name, Reason: fmt.Sprintf("it has no setting %q", config[0].Name)}
	}
	return t, nil
}

func sizedFrom(name string, config jsondoc.Object, kind Kind, width int) (Type, error) {
	size, ok := config.Get("length_bytes").Int()
	if !ok || size < 1 || size%int64(width) != 0 {
		return Type{}, fmt.Errorf("data type %q: length_bytes has to be a positive multiple of %d", name, width)
	}
	return sized(kind, narrow(size)/width, width)
}

func temporalFrom(name string, config jsondoc.Object, kind Kind) (Type, error) {
	unit, ok := config.Get("unit").Text()
	if !ok {
		return Type{}, fmt.Errorf("data type %q needs a unit", name)
	}
	scale := int64(1)
	if v := config.Get("scale_factor"); !v.IsNull() {
		if scale, ok = v.Int(); !ok || scale != int64(int32(scale)) {
			return Type{}, fmt.Errorf("data type %q: scale_factor has to be a 32-bit integer", name)
		}
	}
	return temporal(kind, unit, int(scale))
}

// structFrom reads fields that are objects, or lists of a name, a type and a shape.
func structFrom(list jsondoc.Value, parse func(jsondoc.Value) (Type, error)) (Type, error) {
	if !list.IsList() {
		return Type{}, errors.New("the fields of a struct have to be a list")
	}
	var fields []Field
	for _, entry := range list.List() {
		parts := entry.List()
		if object := entry.Object(); object != nil {
			parts = []jsondoc.Value{object.Get("name"), object.Get("data_type"), object.Get("shape")}
		}
		if len(parts) < 2 || len(parts) > 3 {
			return Type{}, fmt.Errorf("a field needs a name and a type, unlike %.40s", entry.Compact())
		}
		var f Field
		var err error
		f.Name, _ = parts[0].Text()
		if f.Type, err = parse(parts[1]); err != nil {
			return Type{}, fmt.Errorf("field %q: %w", f.Name, err)
		}
		if len(parts) == 3 && !parts[2].IsNull() {
			shape, ok := parts[2].Ints()
			if n, single := parts[2].Int(); single {
				shape = []int64{n}
			} else if !ok {
				return Type{}, fmt.Errorf("field %q: the shape has to be a list of integers", f.Name)
			}
			for _, length := range shape {
				f.Shape = append(f.Shape, narrow(length))
			}
		}
		fields = append(fields, f)
	}
	return Struct(fields...)
}

// narrow converts a length to int. One that is out of range stays so, also where int has 32 bits.
func narrow(n int64) int { return int(max(min(n, 2*maxSize), -1)) }
