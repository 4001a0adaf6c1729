package hdf5

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"testing"
)

// pack joins text, bytes and little-endian numbers.
func pack(parts ...any) (out []byte) {
	for _, part := range parts {
		if text, isText := part.(string); isText {
			part = []byte(text)
		}
		var err error
		if out, err = binary.Append(out, binary.LittleEndian, part); err != nil {
			panic(err)
		}
	}
	return out
}

// A builder makes files that no library would write, in the forms that have no checksums.
type builder struct{ data []byte }

const superblockSize = 96

func (b *builder) next() Address { return Address(superblockSize + len(b.data)) }

func (b *builder) add(parts ...any) Address {
	at := b.next()
	b.data = append(b.data, pack(parts...)...)
	return at
}

func messageOf(kind messageKind, parts ...any) []byte {
	body := pack(parts...)
	return pack(uint16(kind), uint16(len(body)), uint32(0), body)
}

func (b *builder) header(messages ...[]byte) Address {
	all := slices.Concat(messages...)
	return b.add("\x01\x00", uint16(len(messages)), uint32(1), uint64(len(all)), all)
}

// file returns the file, with a root group of the given members.
func (b *builder) file(members ...Address) []byte {
	messages := [][]byte{messageOf(linkInfoMessage, "\x00\x00", undefined, undefined)}
	for i, at := range members {
		messages = append(messages, messageOf(linkMessage, "\x01\x00\x05", fmt.Sprintf("%05d", i), at))
	}
	root := b.header(messages...)
	super := pack(signature, "\x00\x00\x00\x00\x00\x08\x08\x00", uint64(0), Address(0), undefined, b.next(), undefined, uint64(0), root)
	return slices.Concat(super, make([]byte, superblockSize-len(super)), b.data)
}

var (
	byteType   = pack("\x10\x00\x00\x00", uint32(1), uint16(0), uint16(8))
	floatType  = pack("\x11\x20\x1f\x00", uint32(4), uint16(0), uint16(32), "\x17\x08\x00\x17", uint32(127))
	stringType = pack("\x19\x01\x00\x00", uint32(16), byteType)
)

func (b *builder) dataset(typ []byte, shape []uint64, layout ...any) Address {
	return b.header(messageOf(typeMessage, typ), messageOf(spaceMessage, "\x02", uint8(len(shape)), "\x00\x01", shape), messageOf(layoutMessage, layout...))
}

// chunked adds a dataset of bytes, each a chunk.
func (b *builder) chunked(tree Address) Address {
	return b.dataset(byteType, []uint64{1 << 40}, "\x03\x02\x02", tree, uint32(1), uint32(1))
}

func (b *builder) treeNode(level uint8, children ...Address) Address {
	at := b.add("TREE\x01", level, uint16(len(children)), undefined, undefined)
	for i, child := range children {
		b.add(uint32(1), uint32(0), uint64(i), uint64(0), child)
	}
	return at
}

func TestHostileFilesAreRefused(t *testing.T) {
	unallocated := pack("\x03\x01", undefined, uint64(0))
	for want, build := range map[string]func(b *builder) []Address{
		"continuation at address 96 is reached twice": func(b *builder) []Address {
			loop := messageOf(continuationMessage, b.next(), uint64(24))
			b.add(loop)
			return []Address{b.header(loop)}
		},
		"B-tree node at address 96 is reached twice": func(b *builder) []Address {
			return []Address{b.chunked(b.treeNode(1, b.next()))}
		},
		"is reached twice": func(b *builder) []Address { // 2^200 paths to one leaf
			node := b.treeNode(0, 0)
			for level := range uint8(200) {
				node = b.treeNode(level+1, node, node)
			}
			return []Address{b.chunked(node)}
		},
		"lists the chunk [0] twice": func(b *builder) []Address {
			return []Address{b.chunked(b.treeNode(1, b.treeNode(0, 0), b.treeNode(0, 1)))}
		},
		"and the chunk at address 1099511627776": func(b *builder) []Address {
			return []Address{b.chunked(b.treeNode(0, 1<<40))}
		},
		"its structures overlap": func(b *builder) []Address {
			const size = 1 << 16
			empty := b.add(make([]byte, 2*size))
			var continuations [][]byte
			for i := range Address(1000) {
				continuations = append(continuations, messageOf(continuationMessage, empty+i, uint64(size)))
			}
			return []Address{b.header(continuations...)}
		},
		"its objects share their structures": func(b *builder) (members []Address) {
			large := b.add(bytes.Repeat(messageOf(nilMessage, make([]byte, 1<<15-8)), 4))
			for range 1000 {
				members = append(members, b.header(messageOf(typeMessage, byteType), messageOf(continuationMessage, large, uint64(1<<17))))
			}
			return members
		},
		"the nesting of an HDF5 type": func(b *builder) []Address {
			return []Address{b.header(messageOf(typeMessage, bytes.Repeat(pack("\x19\x00\x00\x00", uint32(16)), 8000), byteType))}
		},
		"lacks the message that another shares": func(b *builder) []Address {
			itself := messageOf(typeMessage, "\x02\x00", b.next())
			itself[4] = sharedFlag
			return []Address{b.header(itself)}
		},
		`has no room for its field "b"`: func(b *builder) []Address {
			return []Address{b.header(messageOf(typeMessage, "\x36\x02\x00\x00", uint32(8), "a\x00\x00", floatType, "b\x00\x03", floatType))}
		},
		"the number of elements": func(b *builder) []Address {
			return []Address{b.dataset(byteType, []uint64{1 << 32, 1 << 32}, unallocated)}
		},
		"has 3 bytes for 4 elements": func(b *builder) []Address {
			return []Address{b.dataset(byteType, []uint64{4}, "\x03\x00", uint16(3), "abc")}
		},
		"has chunks of [0 1]": func(b *builder) []Address {
			return []Address{b.dataset(byteType, []uint64{4}, "\x03\x02\x02", undefined, uint32(0), uint32(1))}
		},
		"the array of chunks at address 0 needs": func(b *builder) []Address {
			return []Address{b.dataset(byteType, []uint64{1 << 60}, "\x04\x02\x00\x02\x01\x01\x01\x02", Address(0))}
		},
		"variable-length values are longer": func(b *builder) []Address {
			return []Address{b.dataset(stringType, []uint64{1}, "\x03\x00", uint16(16), uint32(1<<31), Address(8), uint32(1))}
		},
		"has no object 1 of 9 bytes": func(b *builder) []Address {
			heap := b.add("GCOL\x01\x00\x00\x00", uint64(40), uint64(1), uint64(8), "8 bytes.")
			return []Address{b.dataset(stringType, []uint64{1}, "\x03\x00", uint16(16), uint32(9), heap, uint32(1))}
		},
		`unsupported HDF5 header message "99"`: func(b *builder) []Address {
			unknown := messageOf(99)
			unknown[4] = mustUnderstandFlag
			return []Address{b.header(messageOf(typeMessage, byteType), unknown)}
		},
	} {
		b := &builder{}
		wantError(t, want, readAll(t, b.file(build(b)...), false)...)
	}
}
