package hdf5

import (
	"context"
	"errors"

	"github.com/zarr/zarr/internal/foreign/blocks"
)

// A Kind says what an object is.
type Kind int

// The kinds of object.
const (
	KindGroup Kind = iota + 1
	KindDataset
	KindType // a named datatype
)

// An Object is a group, a dataset or a named datatype.
type Object struct {
	Address Address
	Kind    Kind

	f      *File
	header *header
}

// Object reads the header at an address.
func (f *File) Object(ctx context.Context, at Address) (*Object, error) {
	return f.newWalk(ctx, maxDescription).object(at)
}

func (w *walk) object(at Address) (*Object, error) {
	h, err := run(w, task{at, "header"}, func() (*header, error) { return w.header(at) })
	if err != nil {
		return nil, err
	}
	o := &Object{Address: at, f: w.File, header: h}
	switch {
	case h.has(symbolTableMessage) || h.has(linkInfoMessage):
		o.Kind = KindGroup
	case h.has(spaceMessage) || h.has(layoutMessage):
		o.Kind = KindDataset
	case h.has(typeMessage):
		o.Kind = KindType
	default:
		return nil, w.corrupt("the object at address %d is neither a group, a dataset nor a type", at)
	}
	return o, nil
}

// Type returns a named datatype, or that of a dataset.
func (o *Object) Type(ctx context.Context) (*Type, error) {
	w := o.f.newWalk(ctx, maxDescription)
	return run(w, task{o.Address, "type"}, func() (*Type, error) {
		if o.Kind == KindType {
			return w.committedType(o.Address)
		}
		return w.typeOf(o.header)
	})
}

// Prefetch brings the headers, attributes and links of a group's members into the cache. It
// follows them all in step, so the number of round trips does not grow with that of the members.
func (f *File) Prefetch(ctx context.Context, links []Link) error {
	const maxRounds, maxBytes = 12, 32 << 20 // more would push out what came first
	if f.r.Local() {
		return nil
	}
	var pending []Address
	seen := map[Address]bool{}
	for _, link := range links {
		if link.Kind == Hard && !seen[link.Address] {
			pending, seen[link.Address] = append(pending, link.Address), true
		}
	}
	before := f.r.Fetched()
	for round := 0; round < maxRounds && len(pending) > 0 && f.r.Fetched()-before < maxBytes; round++ {
		var missing []blocks.Span
		var unfinished []Address
		for _, at := range pending {
			if !f.isCached(ctx, at, &missing) {
				unfinished = append(unfinished, at)
			}
		}
		if err := f.r.Prefetch(ctx, missing); err != nil {
			return err
		}
		pending = unfinished
	}
	return ctx.Err()
}

// isCached reads an object in a dry run. What is wrong with it shows when it is read in earnest.
func (f *File) isCached(ctx context.Context, at Address, missing *[]blocks.Span) bool {
	dry := func() *walk {
		w := f.newWalk(ctx, maxDescription)
		w.missing = missing
		return w
	}
	o, err := dry().object(at)
	if err != nil {
		return !errors.Is(err, errMissing)
	}
	_, err = dry().attributes(o)
	var linksErr error
	if o.Kind == KindGroup {
		_, linksErr = dry().links(o)
	}
	return !errors.Is(errors.Join(err, linksErr), errMissing)
}
