package hdf5

import (
	"bytes"
	"fmt"
	"math"
	"math/bits"

	"github.com/zarr/zarr/internal/base/fault"
)

// A cursor takes the fields of one structure in turn. It keeps its first error, and gives
// zeros from then on, so a parser has to check only before it acts on what it has read.
type cursor struct {
	f    *File
	what string
	at   Address // of the structure, or of the one that holds it
	data []byte  // what is left
	err  error
}

func (f *File) parse(what string, at Address, data []byte) *cursor {
	return &cursor{f: f, what: what, at: at, data: data}
}

// stop ends the reading with err, unless that is nil or there is an earlier one.
func (c *cursor) stop(err error) {
	if c.err == nil && err != nil {
		c.err, c.data = err, nil
	}
}

// fail reports damage, in words that go on from "the structure at its address".
func (c *cursor) fail(format string, args ...any) {
	if c.err == nil {
		c.stop(c.f.corrupt("the %s at address %d %s", c.what, c.at, fmt.Sprintf(format, args...)))
	}
}

// refuse reports a value that a later version of the format may have given a meaning.
func (c *cursor) refuse(kind string, value any) {
	c.stop(&fault.Unsupported{Kind: "HDF5 " + kind, Name: fmt.Sprint(value)})
}

func (c *cursor) bytes(n int) []byte {
	if n < 0 || n > len(c.data) {
		c.fail("is too short for what it holds")
		return nil
	}
	out := c.data[:n:n]
	c.data = c.data[n:]
	return out
}

func (c *cursor) skip(n int) { c.bytes(n) }

// uint reads a little-endian number of up to 8 bytes.
func (c *cursor) uint(size int) (n uint64) {
	for i, b := range c.bytes(size) {
		n |= uint64(b) << (8 * i)
	}
	return n
}

func (c *cursor) u8() int     { return int(c.uint(1)) }
func (c *cursor) u16() int    { return int(c.uint(2)) }
func (c *cursor) u32() uint32 { return uint32(c.uint(4)) }

// number reads a count or a size.
func (c *cursor) number(size int) int64 { return c.atMost(c.uint(size), math.MaxInt64) }

// size reads the size of something that is held in memory.
func (c *cursor) size(size int) int { return int(c.atMost(c.uint(size), math.MaxInt32)) }

func (c *cursor) atMost(n, limit uint64) int64 {
	if n > limit {
		c.fail("has the impossible size %d", n)
		return 0
	}
	return int64(n)
}

func (c *cursor) length() int64 { return c.number(c.f.lengthSize) }

func (c *cursor) address() Address {
	n := c.uint(c.f.offsetSize)
	if n == allOnes(c.f.offsetSize) {
		return undefined
	}
	return Address(n)
}

// name reads text that ends in a null byte, and is padded to a multiple of align.
func (c *cursor) name(align int) string {
	n := bytes.IndexByte(c.data, 0)
	if n < 0 {
		c.fail("has a name without an end")
	}
	return string(untilNull(c.bytes(roundUp(n+1, align))))
}

func (c *cursor) signature(want string) {
	if string(c.bytes(len(want))) != want {
		c.fail("lacks the signature %s", want)
	}
}

func (c *cursor) version(first, last int) int {
	version := c.u8()
	if c.err == nil && (version < first || version > last) {
		c.refuse(c.what+" version", version)
	}
	return version
}

func allOnes(size int) uint64 { return 1<<(8*size) - 1 }

func roundUp(n, step int) int { return (n + step - 1) / step * step }

// bytesFor returns the size of a field that holds numbers up to n.
func bytesFor(n uint64) int { return max(1, (bits.Len64(n)+7)/8) }

// log2 returns the logarithm of a power of two, and -1 for any other number.
func log2(n int64) int {
	if n <= 0 || n&(n-1) != 0 {
		return -1
	}
	return bits.TrailingZeros64(uint64(n))
}

// times multiplies sizes. Where that would overflow it gives the largest number, which no file has room for.
func times(n int64, factors ...int64) int64 {
	for _, factor := range factors {
		high, low := bits.Mul64(uint64(n), uint64(factor))
		n = int64(low)
		if high != 0 || n < 0 {
			n = math.MaxInt64
		}
	}
	return n
}
