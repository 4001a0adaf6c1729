// Package display prints values and users' text, so that neither a terminal nor a
// spreadsheet takes them for commands. It does no I/O but to the writers that it is given.
package display

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// isControl reports whether r would move a terminal's cursor or reorder the text around it.
func isControl(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Escape spells out control characters and invalid UTF-8 as Go does, such as \n and \x1b.
func Escape(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, isControl) {
		return text
	}
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		part := text[:size]
		if isControl(r) || r == utf8.RuneError && size == 1 {
			part = strings.Trim(strconv.QuoteToASCII(part), `"`)
		}
		out.WriteString(part)
		text = text[size:]
	}
	return out.String()
}

// EscapeJSON gives \u escapes to the control characters that JSON allows in a string.
func EscapeJSON(text []byte) []byte {
	out := make([]byte, 0, len(text))
	for _, r := range string(text) {
		if r > '~' && isControl(r) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return out
}
