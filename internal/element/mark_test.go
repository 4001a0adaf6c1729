package element

import (
	"bytes"
	"testing"

	"github.com/zarr/zarr/dtype"
)

func TestALostMarkIsFoundOnlyAsAWholeElement(t *testing.T) {
	for _, size := range []int{1, 2, 3, 4, 6, 8, 16} {
		typ, _ := dtype.Raw(size)
		fill := append(bytes.Repeat([]byte{7}, size-1), 9)
		mark := MarkLost(typ, fill, make([]byte, size))
		for at := range 20 * size {
			src := bytes.Repeat([]byte{7}, 21*size)
			copy(src[at:], fill)
			if err := mark.Check(src); (err != nil) != (at%size == 0) {
				t.Fatalf("with a mark of %d bytes at byte %d: %v", size, at, err)
			}
		}
	}
}
