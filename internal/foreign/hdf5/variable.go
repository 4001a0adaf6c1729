package hdf5

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/foreign/blocks"
)

// Reference returns the object that an element of an object reference refers to, if it refers to any.
func (f *File) Reference(element []byte) (Address, bool) {
	at := f.parse("reference", 0, element).address()
	return at, at != 0 && at != undefined
}

// variableSize returns the size of what stands for a value of variable length: a count, a collection and a number in it.
func (f *File) variableSize() int { return 4 + f.offsetSize + 4 }

// A heapValue is a value of variable length, which lies in a collection of the global heap.
type heapValue struct {
	element int
	number  uint32
	extent  // of the collection until the value has been found in it
}

// Variable returns the values that the elements in data stand for, which are of a VarString or a
// Sequence. A sequence is elements of the type's Base, and a string ends at its first null byte.
func (f *File) Variable(ctx context.Context, t *Type, data []byte) ([][]byte, error) {
	if t.Class != VarString && t.Class != Sequence || len(data)%t.Size != 0 {
		return nil, fmt.Errorf("%d bytes of a %v are no values of variable length", len(data), t.Class)
	}
	values, total, err := f.heapValues(t, data)
	if err != nil {
		return nil, err
	}
	w := f.newWalk(ctx, maxValues)
	if err := w.findValues(values); err != nil {
		return nil, err
	}
	out := make([][]byte, len(data)/t.Size)
	buffer := make([]byte, 0, total)
	err = each(w, values, func(v heapValue) blocks.Span { return w.extentSpan(v.extent) }, func(v heapValue) error {
		c := w.peek("global heap object", v.at, v.length)
		if t.Class == VarString {
			c.data = untilNull(c.data)
		}
		buffer = append(buffer, c.data...)
		out[v.element] = slices.Clip(buffer[len(buffer)-len(c.data):])
		return c.err
	})
	return out, err
}

// heapValues lists the values that are not empty, and adds up their sizes.
func (f *File) heapValues(t *Type, data []byte) (values []heapValue, total int64, err error) {
	itemSize := int64(1)
	if t.Class == Sequence {
		itemSize = int64(t.Base.Size)
	}
	c := f.parse("variable-length value", 0, data)
	for i := 0; len(c.data) > 0; i++ {
		length, at, number := c.number(4)*itemSize, c.address(), c.u32()
		if length == 0 || at == 0 {
			continue
		}
		// Writers store each value by itself, even where all are the same.
		if total += length; total-1<<20 > f.r.Size() {
			return nil, 0, f.corrupt("its variable-length values are longer than its %d bytes", f.r.Size())
		} else if total > maxValues {
			return nil, 0, fault.FixedLimit("the size in bytes of the variable-length values in an HDF5 chunk or attribute", maxValues)
		}
		values = append(values, heapValue{i, number, extent{at, length}})
	}
	return values, total, c.err
}

// findValues gives each value its own address, for that of its collection.
func (w *walk) findValues(values []heapValue) error {
	const smallest = 4096
	needed := map[Address]collection{}
	for _, v := range values {
		needed[v.at] = nil
	}
	var unknown []Address
	for _, at := range slices.Sorted(maps.Keys(needed)) {
		if needed[at] = w.collections.get(at); needed[at] == nil {
			unknown = append(unknown, at)
		}
	}
	var extents []extent
	err := each(w, unknown, func(at Address) blocks.Span { return w.span(at, smallest) }, func(at Address) error {
		c := w.peek(collectionName, at, w.collectionPrefix())
		c.signature("GCOL")
		c.version(1, 1)
		c.skip(3)
		extents = append(extents, extent{at, c.length()})
		return c.err
	})
	if err != nil {
		return err
	}
	err = each(w, extents, w.extentSpan, func(e extent) (err error) {
		needed[e.at], err = w.collection(e)
		return err
	})
	if err != nil {
		return err
	}
	for i, v := range values {
		object := needed[v.at][v.number]
		if object.length < v.length {
			return w.corrupt("the %s at address %d has no object %d of %d bytes", collectionName, v.at, v.number, v.length)
		}
		values[i].at = object.at
	}
	return nil
}

const collectionName = "global heap collection"

// A collection says where its objects are, by their numbers.
type collection map[uint32]extent

// collectionPrefix returns the size of what precedes a collection's objects, and also each of them.
func (f *File) collectionPrefix() int64 { return int64(roundUp(8+f.lengthSize, 8)) }

func (w *walk) collection(e extent) (collection, error) {
	if _, err := w.locate(collectionName, e.at, e.length); err != nil {
		return nil, err
	}
	objects := collection{}
	prefix := w.collectionPrefix()
	for next := prefix; prefix <= e.length-next; {
		c := w.read(collectionName, e.at+Address(next), prefix)
		number := uint32(c.u16())
		if c.err == nil && number == 0 {
			break // the rest is free
		}
		c.skip(6)
		next += prefix
		length := c.uint(w.lengthSize)
		if c.err != nil {
			return nil, c.err
		}
		if _, twice := objects[number]; twice || length > uint64(e.length-next) {
			break // damage, which only those notice who ask for an object from here on
		}
		objects[number] = extent{e.at + Address(next), int64(length)}
		next += int64(length+7) &^ 7
	}
	w.collections.put(e.at, objects)
	return objects, nil
}

// collections keeps those that have been read, since one serves many attributes or chunks.
type collections struct {
	mu      sync.Mutex
	known   map[Address]collection
	objects int
}

func (c *collections) get(at Address) collection {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.known[at]
}

func (c *collections) drop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.known = nil
}

func (c *collections) put(at Address, objects collection) {
	const maxObjects = 1 << 18
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.known == nil || c.objects > maxObjects {
		c.known, c.objects = map[Address]collection{}, 0
	}
	c.known[at] = objects
	c.objects += 1 + len(objects)
}
