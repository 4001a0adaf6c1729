package hdf5

// A Class is a family of types.
type Class int

// The classes. The format counts VarString as a kind of Sequence, and numbers the others as here.
const (
	Integer Class = iota
	Float
	Time
	String
	Bitfield
	Opaque
	Compound
	Reference
	Enum
	Sequence
	Array
	Complex
	VarString
)

func (c Class) String() string {
	return [...]string{
		"integer", "float", "time", "string", "bitfield", "opaque", "compound", "reference",
		"enum", "variable-length sequence", "array", "complex", "variable-length string",
	}[c]
}

// Padding says what follows a string that is shorter than its type.
type Padding int

// The kinds of padding.
const (
	NullTerminated Padding = iota
	NullPadded
	SpacePadded
)

// A Type describes the elements of a dataset or an attribute.
type Type struct {
	Class Class
	Size  int // of an element in the file; for VarString and Sequence, of what [File.Variable] takes

	// These describe numbers. Enum and Complex have them from their Base.
	BigEndian, Signed bool
	Offset, Precision int // in bits
	// Standard says that this is an integer or bitfield that uses all of 1, 2, 4 or 8 bytes, or an IEEE float of 2, 4 or 8.
	Standard bool

	Padding Padding // of String and VarString
	UTF8    bool

	Base            *Type    // of Enum, Sequence, Array and Complex
	Shape           []int64  // of Array
	Fields          []Field  // of Compound, in the file's order; they lie inside it, and do not overlap
	Members         []Member // of Enum
	Tag             string   // of Opaque
	ObjectReference bool     // this is the kind of Reference that [File.Reference] reads

	Committed Address // the named datatype that this is, or 0
}

// A Field is part of a compound.
type Field struct {
	Name   string
	Offset int
	Type   *Type
}

// A Member is one value of an enum.
type Member struct {
	Name  string
	Value []byte // an element of the base type
}
