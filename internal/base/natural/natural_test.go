package natural_test

import (
	"cmp"
	"testing"

	"github.com/zarr/zarr/internal/base/natural"
)

func TestNumbersCountByTheirValue(t *testing.T) {
	inOrder := []string{
		"", "0", "9", "10", "99999999999999999999998", "99999999999999999999999", "a",
		"z", "z-1", "z01", "z1", "z1.2", "z1.10", "z01a", "z1b", "z2", "z2/t9", "z2/t10", "z010", "z10", "za",
	}
	for i, a := range inOrder {
		for j, b := range inOrder {
			if got := natural.Compare(a, b); got != cmp.Compare(i, j) {
				t.Errorf("Compare(%q, %q) = %d", a, b, got)
			}
		}
	}
}
