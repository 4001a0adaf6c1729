//go:build mips || mips64 || ppc64 || s390x

package buffer

// Values are little-endian in memory and are viewed as Go numbers in place. Not
// building is better than misreading them.
var _ = bigEndianProcessorsAreNotSupported
