package zstdframe

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestDecodePrefix(t *testing.T) {
	content, random := make([]byte, 600<<10), rand.New(rand.NewPCG(1, 2))
	for i := range content {
		content[i] = byte(random.IntN(7))
	}
	frame, _ := Encode(nil, content, 3, false)
	for _, n := range []int{1, 128 << 10, 128<<10 + 1, len(content)} {
		dst := make([]byte, len(content))
		if done, err := decodeEarly(dst, frame, n); !done || err != nil || !bytes.Equal(dst[:n], content[:n]) {
			t.Fatalf("the first %d bytes: done is %v, and the error %v", n, done, err)
		}
	}
	checked, _ := Encode(nil, content, 3, true)
	shorter, _ := Encode(nil, content[1:], 3, false)
	for name, src := range map[string][]byte{
		"a checksum": checked, "another size": shorter, "a cut": frame[:len(frame)-1], "a tail": append(bytes.Clone(frame), 0), "nothing": nil,
	} {
		if done, _ := decodeEarly(make([]byte, len(content)), src, 1); done {
			t.Errorf("a frame with %s was decoded only in part", name)
		}
	}
}
