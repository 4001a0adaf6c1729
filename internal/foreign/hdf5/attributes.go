package hdf5

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/zarr/zarr/internal/base/fault"
)

// An Attribute is a small array that describes an object.
type Attribute struct {
	Name  string
	Type  *Type
	Space Space
	Data  []byte // the elements in C order, as they are stored
	Err   error  // why this one cannot be read; it then has at most a name

	order int64
}

// Attributes returns an object's attributes, in the order of their creation if it tracks that, and otherwise by name.
func (o *Object) Attributes(ctx context.Context) ([]Attribute, error) {
	return o.f.newWalk(ctx, maxDescription).attributes(o)
}

func (w *walk) attributes(o *Object) ([]Attribute, error) {
	all, err := run(w, task{o.Address, "attributes"}, func() ([]Attribute, error) { return w.attributesIn(o.header) })
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(all, func(a, b Attribute) int { return cmp.Or(cmp.Compare(a.order, b.order), cmp.Compare(a.Name, b.Name)) })
	return all, nil
}

func (w *walk) attributesIn(h *header) ([]Attribute, error) {
	var all []Attribute
	// add fails only for what would strike the other attributes too.
	add := func(m message, err error) error {
		a := Attribute{Err: err}
		if err == nil {
			a = w.attribute(h.at, m)
		}
		if h.ordered {
			a.order = m.order
		}
		all = append(all, a)
		if a.Err == nil || isOwnFault(a.Err) || errors.Is(a.Err, fault.ErrLimit) {
			return w.makeEntry()
		}
		return a.Err
	}
	for _, m := range h.messages {
		if m.kind == attributeMessage {
			if err := add(m, nil); err != nil {
				return nil, err
			}
		}
	}
	if !h.has(attributeInfoMessage) {
		return all, nil
	}
	heap, names, err := w.denseStorage(w.required("attribute information", h, attributeInfoMessage), 2)
	if heap == nil {
		return all, err
	}
	err = w.btree2(names, attributeNameRecord, func(record *cursor) {
		id := record.bytes(8)
		m := message{kind: attributeMessage, shared: record.u8()&sharedFlag != 0, order: record.number(4)}
		var err error
		if m.shared {
			m.shared = false
			m.data, err = w.sharedMessage(m.kind, id)
		} else {
			m.data, err = w.heapObject(heap, id)
		}
		record.stop(add(m, err))
	})
	return all, err
}

func (w *walk) attribute(owner Address, m message) Attribute {
	const sharedType, sharedSpace = 1, 2
	c := w.body("attribute", owner, m)
	version, flags := c.version(1, 3), c.u8()
	nameLength, typeLength, spaceLength := c.u16(), c.u16(), c.u16()
	align := 1
	switch version {
	case 1:
		align, flags = 8, 0
	case 3:
		c.skip(1) // the name's character set
	}
	a := Attribute{Name: string(untilNull(c.bytes(roundUp(nameLength, align))))}
	typ := message{kind: typeMessage, shared: flags&sharedType != 0, data: c.bytes(roundUp(typeLength, align))}
	space := message{kind: spaceMessage, shared: flags&sharedSpace != 0, data: c.bytes(roundUp(spaceLength, align))}
	if c.err == nil {
		var err error
		a.Type, err = w.typeIn(owner, typ)
		c.stop(err)
	}
	if c.err == nil {
		body := w.body("dataspace", owner, space)
		a.Space = body.space()
		c.stop(body.err)
		a.Data = bytes.Clone(c.bytes(int(min(times(a.Space.Len(), int64(a.Type.Size)), math.MaxInt32))))
	}
	if c.err != nil {
		return Attribute{Name: a.Name, Err: c.err}
	}
	return a
}
