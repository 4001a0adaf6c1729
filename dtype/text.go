package dtype

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/zarr/zarr/internal/base/fault"
)

// String returns a short name that [Parse] accepts: the v3 name of a type without
// parameters, and otherwise a form like "r24", "S6", "U10", "datetime64[ns]",
// "[]int32" or "struct{id int32; box [2][2]float32}".
func (t Type) String() string {
	d := t.describe()
	switch d.kind {
	case KindInvalid:
		return "invalid"
	case KindRaw:
		return "r" + strconv.Itoa(8*d.size)
	case KindFixedBytes:
		return "S" + strconv.Itoa(d.size)
	case KindFixedString:
		return "U" + strconv.Itoa(d.size/4)
	case KindDatetime:
		return "datetime64" + d.unitText()
	case KindTimedelta:
		return "timedelta64" + d.unitText()
	case KindList:
		return "[]" + d.elem.String()
	case KindStruct:
		var fields []string
		for _, f := range t.Fields() {
			fields = append(fields, f.text())
		}
		return "struct{" + strings.Join(fields, "; ") + "}"
	}
	return d.name
}

func (d description) unitText() string {
	switch {
	case d.scale != 1:
		return fmt.Sprintf("[%d%s]", d.scale, d.unit)
	case d.unit != "generic":
		return "[" + d.unit + "]"
	}
	return ""
}

func (f Field) text() string {
	text := f.Name
	if strings.ContainsFunc(text, endsName) {
		text = strconv.Quote(text)
	}
	text += " "
	for _, length := range f.Shape {
		text += "[" + strconv.Itoa(length) + "]"
	}
	return text + f.Type.String()
}

func endsName(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// Parse returns the type that text names. It accepts
//   - what [Type.String] returns;
//   - Zarr v3 names, and the JSON of a v3 data type;
//   - NumPy's spellings, such as "<f4", "f4", "U10", "M8[ns]" and "str";
//   - the JSON of a v2 struct, such as [["x", "<f4"], ["y", "<f4", [2]]].
//
// A byte order is accepted and ignored. A name that is not known gives an error
// that matches [errors.ErrUnsupported].
func Parse(text string) (Type, error) {
	text = strings.TrimSpace(text)
	if text != "" && strings.Contains(`{["`, text[:1]) && !strings.HasPrefix(text, "[]") {
		var t Type
		err := t.UnmarshalJSON([]byte(text))
		return t, err
	}
	p := parser{rest: text}
	t, err := p.typ(0)
	if err == nil && p.rest != "" {
		return Type{}, p.expected("the end")
	}
	return t, err
}

// A parser reads what String writes.
type parser struct{ rest string }

func (p *parser) take(token string) bool {
	var ok bool
	p.rest, ok = strings.CutPrefix(strings.TrimSpace(p.rest), token)
	return ok
}

func (p *parser) until(ends func(rune) bool) string {
	p.rest = strings.TrimSpace(p.rest)
	end := strings.IndexFunc(p.rest, ends)
	if end < 0 {
		end = len(p.rest)
	}
	word := p.rest[:end]
	p.rest = p.rest[end:]
	return word
}

func (p *parser) expected(what string) error {
	return fmt.Errorf("invalid data type: expected %s at %.20q", what, p.rest)
}

func (p *parser) typ(depth int) (Type, error) {
	if depth > maxDepth {
		return Type{}, errTooDeep()
	}
	if p.take("[]") {
		item, err := p.typ(depth + 1)
		if err != nil {
			return Type{}, err
		}
		return List(item)
	}
	word := p.until(func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("{};,", r) })
	if word == "" {
		return Type{}, p.expected("a name")
	}
	if word != "struct" {
		return parseWord(word)
	}
	if !p.take("{") {
		return Type{}, p.expected(`"{"`)
	}
	var fields []Field
	for !p.take("}") {
		if len(fields) > 0 && !p.take(";") && !p.take(",") {
			return Type{}, p.expected(`";" or "}"`)
		}
		f, err := p.field(depth)
		if err != nil {
			return Type{}, err
		}
		fields = append(fields, f)
	}
	return Struct(fields...)
}

func (p *parser) field(depth int) (f Field, err error) {
	f.Name = p.until(endsName)
	if f.Name == "" {
		quoted, err := strconv.QuotedPrefix(p.rest)
		if err != nil {
			return f, p.expected("the name of a field")
		}
		f.Name, _ = strconv.Unquote(quoted)
		p.rest = p.rest[len(quoted):]
	}
	for p.take("[") {
		length, err := strconv.Atoi(p.until(endsName))
		if err != nil || !p.take("]") {
			return f, p.expected("a length in brackets")
		}
		f.Shape = append(f.Shape, length)
	}
	f.Type, err = p.typ(depth + 1)
	return f, err
}

// parseWord reads a v3 name or one of NumPy's spellings.
func parseWord(word string) (Type, error) {
	if t, err := parseName(word); t != (Type{}) || err != nil {
		return t, err
	}
	code := word
	if strings.IndexAny(word, "<>|=") == 0 {
		code = word[1:]
	}
	if name, ok := numpyAliases[code]; ok {
		return named(name), nil
	}
	switch head, _, _ := strings.Cut(code, "["); head {
	case "M8", "datetime64":
		return parseUnit(KindDatetime, code[len(head):])
	case "m8", "timedelta64":
		return parseUnit(KindTimedelta, code[len(head):])
	}
	if n, ok := numberAfter(code, "S"); ok {
		return FixedBytes(n)
	}
	if n, ok := numberAfter(code, "U"); ok {
		return FixedString(n)
	}
	if n, ok := numberAfter(code, "V"); ok {
		return Raw(n)
	}
	unknown := &fault.Unsupported{Kind: "data type", Name: word}
	if code == "f12" || code == "f16" || code == "c24" || code == "c32" {
		unknown.Reason = "the format of a long double depends on the machine that wrote it"
	}
	return Type{}, unknown
}

// parseName returns the zero Type and no error if name is not a v3 name.
func parseName(name string) (Type, error) {
	bits, ok := numberAfter(name, "r")
	if !ok {
		return named(name), nil
	}
	if bits%8 != 0 {
		return Type{}, fmt.Errorf("data type %q: the number of bits has to be a multiple of 8", name)
	}
	return Raw(bits / 8)
}

// numberAfter saturates, so that a huge length meets the limit on sizes.
func numberAfter(text, prefix string) (int, bool) {
	digits, ok := strings.CutPrefix(text, prefix)
	if !ok || digits == "" || strings.Trim(digits, "0123456789") != "" {
		return 0, false
	}
	n, _ := strconv.ParseUint(digits, 10, 64)
	return int(min(n, 16*maxSize)), true
}

// parseUnit reads "", "[ns]" or "[10s]".
func parseUnit(kind Kind, text string) (Type, error) {
	if text == "" {
		return temporal(kind, "generic", 1)
	}
	inner, ok := strings.CutSuffix(text[1:], "]")
	unit := strings.TrimLeft(inner, "0123456789")
	scale := 1
	var err error
	if unit != inner {
		scale, err = strconv.Atoi(inner[:len(inner)-len(unit)])
	}
	if !ok || err != nil {
		return Type{}, fmt.Errorf("%q is not a unit of time", text)
	}
	return temporal(kind, unit, scale)
}

// numpyAliases holds the v3 names for NumPy's spellings of the types without parameters.
var numpyAliases = map[string]string{
	"b1": "bool", "?": "bool",
	"i1": "int8", "i2": "int16", "i4": "int32", "i8": "int64", "int": "int64",
	"u1": "uint8", "u2": "uint16", "u4": "uint32", "u8": "uint64", "uint": "uint64",
	"f2": "float16", "half": "float16",
	"f4": "float32", "single": "float32",
	"f8": "float64", "double": "float64", "float": "float64",
	"c8": "complex64", "c16": "complex128", "complex": "complex128",
	"str": "string", "T": "string",
}
