package dtype

import "strings"

// named returns the type without parameters that Zarr v3 calls name, or the zero Type.
func named(name string) Type {
	switch name {
	case "string":
		return description{kind: KindString, name: name}.intern()
	case "bytes", "variable_length_bytes":
		return description{kind: KindBytes, name: "bytes"}.intern()
	case "complex64", "complex_float32":
		return complexOf("complex64", realNamed("float32"))
	case "complex128", "complex_float64":
		return complexOf("complex128", realNamed("float64"))
	}
	if rest, ok := strings.CutPrefix(name, "complex_"); ok {
		return complexOf(name, realNamed(rest))
	}
	return realNamed(name)
}

func complexOf(name string, part Type) Type {
	if part.Kind() != KindFloat {
		return Type{}
	}
	return description{kind: KindComplex, name: name, size: 2 * part.Size(), bits: 2 * part.Bits(), elem: part}.intern()
}

func realNamed(name string) Type {
	var bits int
	kind := KindFloat
	if strings.HasPrefix(name, "int") {
		kind = KindInt
	} else if strings.HasPrefix(name, "uint") {
		kind = KindUint
	}
	switch name {
	case "bool":
		kind, bits = KindBool, 1
	case "int2", "uint2":
		bits = 2
	case "int4", "uint4", "float4_e2m1fn":
		bits = 4
	case "float6_e2m3fn", "float6_e3m2fn":
		bits = 6
	case "int8", "uint8", "float8_e3m4", "float8_e4m3", "float8_e4m3fn", "float8_e4m3fnuz",
		"float8_e4m3b11fnuz", "float8_e5m2", "float8_e5m2fnuz", "float8_e8m0fnu":
		bits = 8
	case "int16", "uint16", "float16", "bfloat16":
		bits = 16
	case "int32", "uint32", "float32":
		bits = 32
	case "int64", "uint64", "float64":
		bits = 64
	default:
		return Type{}
	}
	return description{kind: kind, name: name, size: (bits + 7) / 8, bits: bits}.intern()
}
