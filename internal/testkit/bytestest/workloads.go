package bytestest

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
)

// Ramp returns a cube of uint16 that compresses very well.
func Ramp(side int) []byte {
	return cube(side, func(z, y, x int) uint16 { return uint16(x + y*y/32 + z*z*z) })
}

// Image returns a cube of uint16 with a smooth signal under sensor noise.
func Image(side int) []byte {
	r := rand.New(rand.NewPCG(1, 1))
	return cube(side, func(z, y, x int) uint16 {
		return uint16(900 + 500*math.Sin(float64(z)/40+float64(y)/57)*math.Cos(float64(x)/83) + 6*r.NormFloat64())
	})
}

func cube(side int, value func(z, y, x int) uint16) []byte {
	b := make([]byte, 0, 2*side*side*side)
	for i := range side * side * side {
		b = binary.LittleEndian.AppendUint16(b, value(i/side/side, i/side%side, i%side))
	}
	return b
}

// Climate returns 24 hours of temperatures on a grid of 91 by 90, as float32.
func Climate() []byte {
	var b []byte
	r := rand.New(rand.NewPCG(2, 2))
	for i := range 24 * 91 * 90 {
		hour, lat, lon := float64(i/90/91), float64(i/90%91), float64(i%90)
		kelvin := 255 + 45*math.Sin(lat/57.3) + 6*math.Sin(hour/3.82+lon/57.3) + 0.4*r.NormFloat64()
		b = binary.LittleEndian.AppendUint32(b, math.Float32bits(float32(math.Round(kelvin*64)/64)))
	}
	return b
}
