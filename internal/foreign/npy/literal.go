package npy

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/zarr/zarr/internal/base/jsondoc"
)

// maxDepth is past the nesting that a data type may have.
const maxDepth = 100

// parseLiteral turns the Python literal of a header into JSON, token by token.
// Tuples become lists. It leaves the grammar to the JSON parser.
func parseLiteral(text string) (jsondoc.Value, error) {
	var out []byte
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		token, rest, ok := nextToken(text)
		if !ok {
			return nil, fmt.Errorf("cannot read %.20q", text)
		}
		if token == "]" || token == "}" { // Python allows a last comma
			if n := len(out) - len(", "); n > 0 && out[n] == ',' {
				out = out[:n]
			}
		}
		out = append(append(out, token...), ' ')
		text = rest
	}
	v, err := jsondoc.Parse(out, maxDepth)
	if err != nil {
		return nil, fmt.Errorf("not a Python literal: %w", err)
	}
	return v.Compact(), nil
}

// nextToken returns the JSON for the token that starts text.
func nextToken(text string) (token, rest string, ok bool) {
	if i := strings.IndexByte("()[]{}:,", text[0]); i >= 0 {
		return "[][]{}:,"[i : i+1], text[1:], true
	}
	// Python 2 wrote u'name' and 3L.
	if quoted := strings.TrimPrefix(text, "u"); strings.IndexAny(quoted[:min(1, len(quoted))], `'"`) == 0 {
		return nextString(quoted)
	}
	rest = strings.TrimLeftFunc(text, func(r rune) bool { return r == '-' || unicode.IsLetter(r) || unicode.IsDigit(r) })
	switch word := text[:len(text)-len(rest)]; word {
	case "True", "False":
		return strings.ToLower(word), rest, true
	case "None":
		return "null", rest, true
	default:
		word = strings.TrimSuffix(word, "L")
		return word, rest, word != "" && strings.Trim(word, "-0123456789") == ""
	}
}

func nextString(text string) (token, rest string, ok bool) {
	quote, rest := text[0], text[1:]
	var value strings.Builder
	for rest != "" && rest[0] != quote {
		within := quote
		if strings.HasPrefix(rest, `\'`) || strings.HasPrefix(rest, `\"`) {
			within = rest[1] // unlike Go, Python lets either quote be escaped
		}
		r, _, tail, err := strconv.UnquoteChar(rest, within)
		if err != nil {
			return "", "", false
		}
		value.WriteRune(r)
		rest = tail
	}
	rest, ok = strings.CutPrefix(rest, string(quote))
	return string(jsondoc.Of(value.String())), rest, ok
}

// pythonString returns what Python's repr gives for text.
func pythonString(text string) string {
	quote := '\''
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		quote = '"'
	}
	out := []byte{byte(quote)}
	for _, r := range text {
		switch i := strings.IndexRune("\t\n\r", r); {
		case r == quote || r == '\\':
			out = append(out, '\\', byte(r))
		case i >= 0:
			out = append(out, '\\', "tnr"[i])
		case unicode.IsPrint(r):
			out = append(out, string(r)...)
		case r <= 0xff:
			out = fmt.Appendf(out, `\x%02x`, r)
		case r <= 0xffff:
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = fmt.Appendf(out, `\U%08x`, r)
		}
	}
	return string(append(out, byte(quote)))
}

// pythonTuple returns what Python's repr gives for a tuple of integers.
func pythonTuple[T int | int64](items []T) string {
	text := strings.ReplaceAll(strings.Trim(fmt.Sprint(items), "[]"), " ", ", ")
	if len(items) == 1 {
		text += ","
	}
	return "(" + text + ")"
}
