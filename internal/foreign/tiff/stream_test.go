package tiff

import (
	"bufio"
	"bytes"
	"testing"
)

// FuzzStreams holds the two forms of our own decoders to the same bytes.
func FuzzStreams(f *testing.F) {
	f.Add([]byte("\x80\x00\x60\x40\x18\x08"), uint16(4))
	f.Add([]byte("\xff\x01\x80\x01ab"), uint16(3))
	f.Add(bytes.Repeat([]byte("\x10\x08\x04\x02\x01\x00\x80\x41\x00"), 2000), uint16(9000))
	f.Fuzz(func(t *testing.T, src []byte, size uint16) {
		for _, compression := range []int64{lzwCompression, packBitsCompression} {
			d := decoders[compression]
			whole, err := d.whole(make([]byte, 0, size), src)
			var streamed bytes.Buffer
			failure := d.stream(&streamed, bufio.NewReaderSize(bytes.NewReader(src), 64<<10), int64(size))
			if ok := err == nil && len(whole) == int(size); ok != (failure == nil) || ok && !bytes.Equal(whole, streamed.Bytes()) {
				t.Errorf("compression %d gives %d bytes and %v in memory, but %d and %v as a stream", compression, len(whole), err, streamed.Len(), failure)
			}
		}
	})
}
