package scan

import (
	"bytes"
	"iter"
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

// A Judge compares elements whose bytes alone do not say whether they differ. It is safe for concurrent use.
type Judge interface {
	// Differing yields, in order, the number of each element that differs between x and y.
	Differing(x, y dtype.Values, position func(i int) []int64) iter.Seq[int]
	// Repeated takes one element of each side, for a number of places that are not read.
	// If there are such places, some others that hold the same are read.
	Repeated(x, y dtype.Values, times *big.Int) (differ bool)
}

// A Comparison counts the elements that differ between tiles of two views.
type Comparison struct {
	Types [2]dtype.Type
	Equal func(a, b []byte) bool // given one element of each
	Judge Judge                  // stands for Equal, unless it is nil

	mu    sync.Mutex
	Count big.Int
	First []Mismatch // in C order
}

// Add compares the elements of a box from number start on. It is safe for concurrent use.
func (c *Comparison) Add(b nd.Box, start int64, x, y dtype.Values) {
	position := func(i int) []int64 { return b.Position(start + int64(i)) }
	differing := c.differing(x, y)
	if c.Judge != nil {
		differing = c.Judge.Differing(x, y, position)
	}
	var count int64
	var first []Mismatch
	for i := range differing {
		count++
		if count <= MaxMismatches {
			first = append(first, Mismatch{position(i), [2]dtype.Values{keep(c.Types[0], x, i), keep(c.Types[1], y, i)}})
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.Count.Add(&c.Count, big.NewInt(count))
	c.First = append(c.First, first...)
	slices.SortFunc(c.First, func(a, b Mismatch) int { return slices.Compare(a.Position, b.Position) })
	c.First = c.First[:min(len(c.First), MaxMismatches)]
}

func (c *Comparison) differing(x, y dtype.Values) iter.Seq[int] {
	const run = 512 // elements that are skipped together if their bytes agree
	typeA, typeB := c.Types[0], c.Types[1]
	return func(yield func(int) bool) {
		for from, n := 0, element.Len(typeA, x); from < n; from += run {
			to := min(from+run, n)
			p, q := element.Slice(typeA, x, from, to), element.Slice(typeB, y, from, to)
			if typeA == typeB && bytes.Equal(p.Bytes, q.Bytes) && slices.Equal(p.Strings, q.Strings) {
				continue
			}
			for i := from; i < to; i++ {
				if !c.Equal(element.At(typeA, x, i), element.At(typeB, y, i)) && !yield(i) {
					return
				}
			}
		}
	}
}

// keep returns a copy of element i.
func keep(t dtype.Type, v dtype.Values, i int) dtype.Values {
	v = element.Slice(t, v, i, i+1)
	return dtype.Values{Bytes: slices.Clone(v.Bytes), Strings: slices.Clone(v.Strings)}
}
