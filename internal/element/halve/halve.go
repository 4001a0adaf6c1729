// Package halve makes each level of a pyramid from the one before: it turns every block of
// two, four or eight neighbors into their mean or their most frequent value. A result depends
// only on the elements of its block, and is the same on every processor.
//
// Of this module it imports only dtype, base and number.
package halve

import (
	"fmt"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element/number"
)

// A Method is the way in which a block becomes one element.
type Method int

const (
	// Mean rounds to the nearest, with ties to even, so that levels of levels do not drift.
	// It leaves out NaN and the marks of missing values, and a block with nothing else gives
	// its first element. A mean that would be a mark is moved off it. Bools take the mode.
	Mean Method = iota

	// Mode takes the most frequent element, bit for bit. A tie goes to the first in C order
	// that is not zero, which is the background of labels. A mark counts like any other value.
	Mode
)

// maxBlock is the number of elements in a block that is halved along three axes.
const maxBlock = 8

// A run is a number of evenly spaced blocks of one shape. It counts in elements.
type run struct {
	from   [maxBlock]int // where the first block's elements are in the source, in C order
	size   int           // how many of them there are: 1, 2, 4 or 8
	step   int           // from one block to the next
	to     int           // where the first result goes
	toStep int
	count  int
}

// skip returns the run without its first n blocks.
func (r run) skip(n int) run {
	r = r.moved(n*r.step, n*r.toStep)
	r.count -= n
	return r
}

func (r run) moved(from, to int) run {
	for i := range r.size {
		r.from[i] += from
	}
	r.to += to
	return r
}

// paired returns the run with each element followed by its neighbor at a distance.
func (r run) paired(distance int) run {
	for i := r.size - 1; i >= 0; i-- {
		r.from[2*i], r.from[2*i+1] = r.from[i], r.from[i]+distance
	}
	r.size *= 2
	return r
}

// A reducer stores the result of each block of a run.
type reducer func(dst, src []byte, r run)

// A Kernel halves boxes of one type. It is safe for concurrent use.
type Kernel struct{ reduce reducer }

// New returns the kernel for a type of numbers or bools. Each of missing is one element of t.
func New(t dtype.Type, m Method, missing []dtype.Values) (*Kernel, error) {
	f := number.Of(number.Part(t))
	if f == nil || number.IsTime(t) {
		return nil, fmt.Errorf("elements of type %s cannot be downsampled: only numbers and bools can", t)
	}
	for _, mark := range missing {
		if len(mark.Bytes) != t.Size() {
			return nil, fmt.Errorf("a mark of %d bytes is no element of type %s", len(mark.Bytes), t)
		}
	}
	switch {
	case m != Mean && m != Mode:
		return nil, fmt.Errorf("there is no method %d of downsampling", m)
	case m == Mode || t == dtype.Bool:
		return &Kernel{modes[t.Size()]}, nil
	case f.IsFloat:
		return &Kernel{floatMean(t, missing)}, nil
	}
	return &Kernel{integerMean(t, missing)}, nil
}

// Apply halves src, which has the given shape, along the axes that are true, of which there
// are three at most. dst gets those lengths halved and rounded up, so a block at an odd edge
// has fewer elements. Both are contiguous, in C order, and do not overlap.
func (k *Kernel) Apply(dst, src []byte, shape []int64, axes []bool) {
	from, to := 1, 1
	for i, n := range shape {
		from, to = from*int(n), to*halved(int(n), axes[i])
	}
	if from > to {
		k.walk(dst, src, shape, axes, from, to, run{size: 1})
	} else if from > 0 {
		copy(dst, src)
	}
}

func halved(n int, marked bool) int {
	if marked {
		return (n + 1) / 2
	}
	return n
}

// walk halves what remains of the shape: from elements, which become to. r is the first
// block, as far as the axes before have made it.
func (k *Kernel) walk(dst, src []byte, shape []int64, axes []bool, from, to int, r run) {
	if from == to {
		r.step, r.toStep, r.count = 1, 1, to
		k.reduce(dst, src, r)
		return
	}
	n := int(shape[0])
	from, to = from/n, to/halved(n, axes[0])
	done := 0
	switch {
	case !axes[0]:
	case from == to && to < n:
		// This is the last axis to halve, and little follows it, such as a pixel's colors.
		for i := range to {
			along := r.paired(from).moved(i, i)
			along.step, along.toStep, along.count = 2*from, to, n/2
			k.reduce(dst, src, along)
		}
		done = n &^ 1
	default:
		for ; done+1 < n; done += 2 {
			k.walk(dst, src, shape[1:], axes[1:], from, to, r.paired(from).moved(done*from, done/2*to))
		}
	}
	for ; done < n; done++ {
		k.walk(dst, src, shape[1:], axes[1:], from, to, r.moved(done*from, halved(done, axes[0])*to))
	}
}
