// Package natural orders names as people count: z2 before z10.
package natural

import (
	"cmp"
	"strings"
)

// Compare orders two names by their bytes, but runs of digits by their value. Only equal names tie.
func Compare(a, b string) int {
	for x, y := a, b; x != "" || y != ""; {
		p, q := digits(x), digits(y)
		if p == "" || q == "" {
			if p, q = x[:min(1, len(x))], y[:min(1, len(y))]; p != q {
				return strings.Compare(p, q)
			}
		}
		m, n := strings.TrimLeft(p, "0"), strings.TrimLeft(q, "0")
		if order := cmp.Or(cmp.Compare(len(m), len(n)), strings.Compare(m, n)); order != 0 {
			return order
		}
		x, y = x[len(p):], y[len(q):]
	}
	return strings.Compare(a, b)
}

// digits returns those that a text starts with.
func digits(text string) string {
	return text[:len(text)-len(strings.TrimLeft(text, "0123456789"))]
}
