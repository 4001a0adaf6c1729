package icechunkstore

import (
	"bytes"
	"encoding/binary"
	"iter"
)

// A flex is a value in a FlexBuffer, for which Go's FlatBuffers package has no reader. Only maps
// and strings are needed. Like a record, it is read inside parse.
type flex struct {
	buffer    []byte
	at, width int  // of the value, or of the offset that leads back to it
	kind      byte // with the width of what the offset leads to in its lowest two bits
}

const (
	flexString = 5
	flexMap    = 9
)

// flexRoot returns the value with which a buffer ends, before its kind and its width.
func flexRoot(buffer []byte) flex {
	end := len(buffer) - 2
	width := int(buffer[end+1])
	return flex{buffer, end - width, width, buffer[end]}
}

func (f flex) number(at, width int) int {
	var wide [8]byte
	copy(wide[:width], f.buffer[at:at+width])
	return int(binary.LittleEndian.Uint64(wide[:]))
}

// follow returns where the elements of a string or a map start, their count, and the width of its numbers.
func (f flex) follow() (start, count, width int) {
	start, width = f.at-f.number(f.at, f.width), 1<<(f.kind&3)
	return start, f.number(start-width, width), width
}

// text returns a string, or nil for any other value.
func (f flex) text() []byte {
	if f.kind>>2 != flexString {
		return nil
	}
	start, count, _ := f.follow()
	return f.buffer[start:][:count]
}

// members yields the values of a map, each with the bytes from its key on. Any other value has none.
func (f flex) members() iter.Seq2[[]byte, flex] {
	return func(yield func([]byte, flex) bool) {
		if f.kind>>2 != flexMap {
			return
		}
		start, count, width := f.follow()
		keys := start - 3*width - f.number(start-3*width, width)
		keyWidth := f.number(start-2*width, width)
		for i, kind := range f.buffer[start+count*width:][:count] {
			at := keys + i*keyWidth
			if !yield(f.buffer[at-f.number(at, keyWidth):], flex{f.buffer, start + i*width, width, kind}) {
				return
			}
		}
	}
}

// member returns a value of a map, or null. It is for a struct's fields, and so looks no further than those go.
func (f flex) member(name string) flex {
	left, key := 256, []byte(name+"\x00")
	for found, value := range f.members() {
		if bytes.HasPrefix(found, key) {
			return value
		} else if left--; left == 0 {
			break
		}
	}
	return flex{}
}
