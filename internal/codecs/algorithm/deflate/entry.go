package deflate

// An entry of a decoding table says what the next bits of a block mean. From its
// lowest bit on, it holds:
//
//	16 bits  value: one or two literals, a length, or the start of a subtable
//	16 bits  distance: of a match
//	 8 bits  width: how many bits it takes from the stream
//	 8 bits  codeWidth: how many of those are not extra bits
//	 8 bits  size: how many bytes it yields, if one move of quickSize bytes writes them
//	 8 bits  kind
//
// Extra bits add to the value of a length, and to the distance of a match. The fields
// are laid out so that the sum of a length and a distance is a match.
type entry uint64

// The offsets of the fields in bytes, which the kernels use too.
const (
	distanceAt  = 2
	widthAt     = 4
	codeWidthAt = 5
	sizeAt      = 6
	kindAt      = 7
)

// The kinds of entry.
const (
	kindInvalid = iota
	kindLiterals
	kindLength
	kindDistance
	kindLink  // to a subtable, for a code that is longer than its table's index
	kindMatch // a length and its distance
	kindEnd
)

// These are a 1 in each field.
const (
	distanceUnit  entry = 1 << (8 * distanceAt)
	widthUnit     entry = 1 << (8 * widthAt)
	codeWidthUnit entry = 1 << (8 * codeWidthAt)
	sizeUnit      entry = 1 << (8 * sizeAt)
	kindUnit      entry = 1 << (8 * kindAt)

	codeBit = widthUnit + codeWidthUnit
)

const (
	quickSize = 16
	maxLength = 258
)

func (e entry) value() int      { return int(uint16(e)) }
func (e entry) distance() int   { return int(uint16(e / distanceUnit)) }
func (e entry) width() uint     { return uint(e/widthUnit) & 63 }
func (e entry) codeWidth() uint { return uint(e/codeWidthUnit) & 63 }
func (e entry) size() int       { return int(uint8(e / sizeUnit)) }
func (e entry) kind() int       { return int(e / kindUnit) }

// extra returns the extra bits of e, which stands at the start of bits.
func (e entry) extra(bits uint64) int { return int(bits & (1<<e.width() - 1) >> e.codeWidth()) }

// The sizes of the alphabets of RFC 1951, 3.2.5. The fixed codes have two more
// symbols in each, which mean nothing.
const (
	endSymbol       = 256
	mainSymbols     = 286 // literals, the end of the block, and lengths
	distanceSymbols = 30
)

// The entry of each symbol, without its code.
var mainAlphabet, distanceAlphabet = alphabets()

func alphabets() (main [mainSymbols + 2]entry, distances [distanceSymbols + 2]entry) {
	for i := range entry(endSymbol) {
		main[i] = kindLiterals*kindUnit + sizeUnit + i
	}
	main[endSymbol] = kindEnd * kindUnit
	length := entry(3)
	for i := range mainSymbols - endSymbol - 2 {
		extra := max(i/4-1, 0)
		main[endSymbol+1+i] = kindLength*kindUnit + entry(extra)*widthUnit + length
		length += 1 << extra
	}
	main[mainSymbols-1] = kindLength*kindUnit + maxLength

	distance := entry(1)
	for i := range distanceSymbols {
		extra := max(i/2-1, 0)
		distances[i] = kindDistance*kindUnit + entry(extra)*widthUnit + distance*distanceUnit
		distance += 1 << extra
	}
	return main, distances
}
