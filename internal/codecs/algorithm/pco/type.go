package pco

import "fmt"

// A Type is a type of number, with the value of the byte that names it in a stream.
type Type byte

// The types of numbers.
const (
	Uint32 Type = iota + 1
	Uint64
	Int32
	Int64
	Float32
	Float64
	Uint16
	Int16
	Float16
	Uint8
	Int8
)

// A class says how the bits of a number follow from its latent, which is an unsigned
// integer of the same size that sorts as the number does.
type class byte

const (
	unsigned class = iota
	signed
	float
)

var types = [256]struct {
	size  uint8
	class class
}{
	Uint8: {1, unsigned}, Uint16: {2, unsigned}, Uint32: {4, unsigned}, Uint64: {8, unsigned},
	Int8: {1, signed}, Int16: {2, signed}, Int32: {4, signed}, Int64: {8, signed},
	Float16: {2, float}, Float32: {4, float}, Float64: {8, float},
}

// Size returns the number of bytes in a number, or 0 if t is unknown.
func (t Type) Size() int { return int(types[t].size) }

func (t Type) bits() uint   { return 8 * uint(types[t].size) }
func (t Type) class() class { return types[t].class }

func (t Type) String() string {
	if t.Size() == 0 {
		return fmt.Sprintf("the unknown type %d", byte(t))
	}
	return fmt.Sprint([...]string{unsigned: "uint", signed: "int", float: "float"}[t.class()], t.bits())
}
