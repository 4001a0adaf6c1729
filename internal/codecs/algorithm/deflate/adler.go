package deflate

import "hash/adler32"

// The kernels take whole steps, and so few that their sums cannot overflow.
const (
	adlerStep  = 32
	adlerBlock = 4096
)

// adler returns the Adler-32 checksum of RFC 1950.
func adler(data []byte) uint32 {
	if !vectorized {
		return adler32.Checksum(data)
	}
	const modulus = 65521
	a, b := uint64(1), uint64(0)
	for len(data) >= adlerStep {
		n := min(len(data), adlerBlock) &^ (adlerStep - 1)
		sum, weighted := sumsVector(data[:n])
		b = (b + uint64(n)*a + uint64(weighted)) % modulus
		a = (a + uint64(sum)) % modulus
		data = data[n:]
	}
	for _, x := range data {
		a += uint64(x)
		b += a
	}
	return uint32(b%modulus<<16 | a%modulus)
}
