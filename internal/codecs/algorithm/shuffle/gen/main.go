// Command gen writes the assembly of package shuffle. It is a module of its own so
// that avo stays out of the library's dependencies.
//
// Every kernel is built from one move. Number the bytes of 2^s vectors of 16: the
// top s bits of a number name the vector and the low four the place in it. Zipping
// each vector of the first half with its fellow in the second rotates every number
// left by one bit. So s rounds turn planes into elements, and four rounds turn
// elements into planes.
//
// The bit shuffle of a plane is its byte shuffle as elements of eight bytes, and
// then a transposition of bits across the eight vectors.
package main

import (
	"flag"
	"log"
	"os"

	"github.com/mmcloughlin/avo/build"
)

// A kernel is a pair of functions, split and join, that differ in direction.
type kernel struct {
	suffix  string
	vectors int
	bits    bool
}

var kernels = []kernel{{"2", 2, false}, {"4", 4, false}, {"8", 8, false}, {"Rows", 8, true}}

// A swap is one of the three stages of the bit transposition. It exchanges the bits
// of vector k+distance that mask selects with those distance higher in vector k.
type swap struct {
	distance int
	mask     byte
}

var swaps = []swap{{1, 0x55}, {2, 0x33}, {4, 0x0f}}

func main() {
	neonPath := flag.String("neon", "kernels_arm64.s", "the file for arm64")
	flag.Parse()

	build.ConstraintExpr("!purego")
	var arm neon
	arm.header()
	for _, k := range kernels {
		splitAVX2(k)
		joinAVX2(k)
		arm.split(k)
		arm.join(k)
	}
	build.Generate()
	if err := os.WriteFile(*neonPath, arm.text.Bytes(), 0o644); err != nil {
		log.Fatal(err)
	}
}
