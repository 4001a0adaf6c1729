package hdf5

import (
	"bytes"
	"context"
)

// A Dataset describes an array, and how it is stored.
type Dataset struct {
	Space Space
	Type  *Type

	Fill          []byte // one element; nil where the file sets none, and what is not stored reads as zeros
	FillUndefined bool   // the writer has declined even those zeros
	NeverFill     bool   // storage was allocated without being filled

	Filters []Filter // in the order of writing
	Layout  Layout

	f       *File
	address Address
	index   index
}

// A Filter is one step in the encoding of chunks.
type Filter struct {
	ID       int
	Name     string // a comment, which is often absent
	Optional bool   // a chunk may have skipped it
	Values   []uint32
}

// Dataset describes an object of KindDataset.
func (o *Object) Dataset(ctx context.Context) (*Dataset, error) {
	w := o.f.newWalk(ctx, maxDescription)
	return run(w, task{o.Address, "dataset"}, func() (*Dataset, error) { return w.dataset(o.header) })
}

func (w *walk) dataset(h *header) (*Dataset, error) {
	t, err := w.typeOf(h)
	if err != nil {
		return nil, err
	}
	d := &Dataset{Type: t, f: w.File, address: h.at}
	c := w.required("dataspace", h, spaceMessage)
	if d.Space = c.space(); c.err != nil {
		return nil, c.err
	}
	if err := w.fill(d, h); err != nil {
		return nil, err
	}
	if m, found := h.find(filtersMessage); found {
		c = w.body("filter pipeline", h.at, m)
		if d.Filters = c.filters(); c.err != nil {
			return nil, c.err
		}
	}
	if h.has(externalFilesMessage) {
		d.Layout.Class = ExternalFiles
		return d, nil
	}
	c = w.required("data layout", h, layoutMessage)
	if c.layout(d); c.err != nil {
		return nil, c.err
	}
	return d, nil
}

// fill takes the old form of the message only where the new one is absent.
func (w *walk) fill(d *Dataset, h *header) error {
	m, found := h.find(fillMessage)
	if !found {
		if m, found = h.find(oldFillMessage); !found {
			return nil
		}
	}
	c := w.body("fill value", h.at, m)
	if m.kind == fillMessage && !c.fillSettings(d) {
		return c.err
	}
	if size := int(int32(c.u32())); size == d.Type.Size {
		d.Fill = bytes.Clone(c.bytes(size))
	} else if size > 0 { // -1 is another way to say that there is none
		c.fail("has %d bytes, and an element %d", size, d.Type.Size)
	}
	return c.err
}

// fillSettings reports whether a value follows them.
func (c *cursor) fillSettings(d *Dataset) bool {
	const never = 1
	if c.version(1, 3) < 3 {
		c.skip(1) // when storage is allocated
		d.NeverFill, d.FillUndefined = c.u8() == never, c.u8() == 0
		return !d.FillUndefined
	}
	flags := c.u8()
	d.NeverFill, d.FillUndefined = flags>>2&3 == never, flags&(1<<4) != 0
	return flags&(1<<5) != 0
}

func (c *cursor) filters() []Filter {
	const maxFilters, firstNamed = 32, 256
	version, count := c.version(1, 2), c.u8()
	if version == 1 {
		c.skip(6)
	}
	if count > maxFilters {
		c.fail("has %d filters", count)
	}
	var filters []Filter
	for ; count > 0 && c.err == nil; count-- {
		f := Filter{ID: c.u16()}
		nameLength := 0
		if version == 1 || f.ID >= firstNamed {
			nameLength = c.u16()
		}
		f.Optional = c.u16()&1 != 0
		values := c.u16()
		f.Name = string(untilNull(c.bytes(nameLength)))
		for len(f.Values) < values && c.err == nil {
			f.Values = append(f.Values, c.u32())
		}
		if version == 1 {
			c.skip(values % 2 * 4)
		}
		filters = append(filters, f)
	}
	return filters
}
