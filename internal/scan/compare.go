package scan

import (
	"bytes"
	"math/big"
	"slices"
	"sync"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
)

// MaxMismatches is how many differing elements a comparison keeps.
const MaxMismatches = 5

// A Mismatch is an element that differs.
type Mismatch struct {
	Position []int64
	Values   [2]dtype.Values // one element each
}

// A Comparison counts the elements that differ between tiles of two views.
type Comparison struct {
	Types [2]dtype.Type
	Equal func(a, b []byte) bool // given one element of each

	mu    sync.Mutex
	Count big.Int
	First []Mismatch // in C order
}

// Add compares the elements of a box from number start on. It is safe for concurrent use.
func (c *Comparison) Add(b nd.Box, start int64, x, y dtype.Values) {
	const run = 512 // elements that are skipped together if their bytes agree
	typeA, typeB := c.Types[0], c.Types[1]
	var count int64
	var first []Mismatch
	n := element.Len(typeA, x)
	for from := 0; from < n; from += run {
		to := min(from+run, n)
		p, q := element.Slice(typeA, x, from, to), element.Slice(typeB, y, from, to)
		if typeA == typeB && bytes.Equal(p.Bytes, q.Bytes) && slices.Equal(p.Strings, q.Strings) {
			continue
		}
		for i := from; i < to; i++ {
			if c.Equal(element.At(typeA, x, i), element.At(typeB, y, i)) {
				continue
			}
			count++
			if count <= MaxMismatches {
				first = append(first, Mismatch{b.Position(start + int64(i)), [2]dtype.Values{keep(typeA, x, i), keep(typeB, y, i)}})
			}
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.Count.Add(&c.Count, big.NewInt(count))
	c.First = append(c.First, first...)
	slices.SortFunc(c.First, func(a, b Mismatch) int { return slices.Compare(a.Position, b.Position) })
	c.First = c.First[:min(len(c.First), MaxMismatches)]
}

// keep returns a copy of element i.
func keep(t dtype.Type, v dtype.Values, i int) dtype.Values {
	v = element.Slice(t, v, i, i+1)
	return dtype.Values{Bytes: slices.Clone(v.Bytes), Strings: slices.Clone(v.Strings)}
}
