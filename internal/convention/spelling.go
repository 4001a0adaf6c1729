package convention

import (
	"github.com/zarr/zarr/internal/convention/cf"
	"github.com/zarr/zarr/internal/convention/coding"
)

var spellers = []speller{cf.Convention{}}

// A speller knows the attributes in which a coding is written.
type speller interface {
	Spelling(a, b coding.Coding) []string
}

// Spelling returns the attributes that say only how the values of two arrays are stored, and so
// need no comparing once those are decoded.
func Spelling(a, b coding.Coding) (names []string) {
	for _, c := range spellers {
		names = append(names, c.Spelling(a, b)...)
	}
	return names
}
