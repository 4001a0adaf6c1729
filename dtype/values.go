package dtype

// Values holds elements of a type that is known only at run time, in C order.
type Values struct {
	// Bytes holds elements of a fixed size, packed and little-endian.
	Bytes []byte

	// Strings holds elements of variable length, one each.
	Strings []string
}
