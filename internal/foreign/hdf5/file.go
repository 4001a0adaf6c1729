// Package hdf5 reads the structure of an HDF5 file, as the HDF5 File Format Specification
// describes it: groups, attributes, types, and where each dataset's bytes lie. It decodes no
// chunk, and knows neither Zarr nor netCDF.
//
// An object is read when it is asked for, so one that is damaged or not understood fails alone.
// All is safe for concurrent use. Results may be shared, and must not be changed.
package hdf5

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/foreign/blocks"
)

const signature = "\x89HDF\r\n\x1a\n"

// ErrSignature is matched by the error for a file of another format.
var ErrSignature = errors.New("it has no HDF5 signature")

// An Address is a place in the file, counted from the superblock. That of its header identifies an object.
type Address uint64

// undefined is the address of what has not been allocated.
const undefined = ^Address(0)

// A File is an open HDF5 file.
type File struct {
	r                      *blocks.Reader
	base                   int64 // where the superblock lies
	offsetSize, lengthSize int
	root                   Address
	sharedHeaps            map[messageKind]Address
	ignoreChecksums        bool // lets a fuzzer reach what lies behind them

	ledger      ledger
	collections collections
	committed   sync.Map // Address to *Type
	heaps       sync.Map // Address to *fractalHeap, for shared messages
	groups      sync.Map // Address to map[string]Link, for those that Resolve has passed through
}

// Open reads the superblock.
func Open(ctx context.Context, r *blocks.Reader) (*File, error) {
	f := &File{r: r}
	if err := f.open(ctx); err != nil {
		return nil, err
	}
	return f, nil
}

// Root returns the address of the root group.
func (f *File) Root() Address { return f.root }

// Drop frees what the file and its reader keep at hand. Both can still be used.
func (f *File) Drop() {
	f.r.Drop()
	f.collections.drop()
	f.heaps.Clear()
	f.groups.Clear()
}

func (f *File) open(ctx context.Context) error {
	if err := f.findSignature(ctx); err != nil {
		return err
	}
	w := f.newWalk(ctx, maxDescription)
	super, err := w.superblock()
	if err != nil {
		return err
	}
	f.root = super.root
	// A file that is divided among several looks truncated, so its driver has to be noticed first.
	if super.driver != undefined {
		c := w.read("driver information", super.driver, 16)
		c.skip(8)
		if name := c.bytes(8); c.err == nil {
			return unsupportedDriver(name)
		}
		err = c.err
	} else if super.extension != undefined {
		err = w.extension(super.extension)
	}
	// The end counts from the base that was written, which is wrong once a user block has been put in front.
	size := uint64(super.end-super.base) + uint64(f.base)
	if size > uint64(f.r.Size()) && !super.beingWritten && !errors.Is(err, errors.ErrUnsupported) {
		return f.corrupt("it is truncated: it has %d of its %d bytes", f.r.Size(), size)
	}
	return err
}

// findSignature looks at the start, and then behind a user block of 512 bytes, 1024, and so on.
func (f *File) findSignature(ctx context.Context) error {
	const length = int64(len(signature))
	var places []blocks.Span
	for at := int64(0); at >= 0 && at <= f.r.Size()-length; at = max(2*at, 512) {
		places = append(places, blocks.Span{Offset: at, Length: length})
		if at > f.r.Size()/2 {
			break
		}
	}
	for i, place := range places {
		if !f.r.Holds(place) {
			if err := f.r.Prefetch(ctx, places[i:]); err != nil {
				return err
			}
		}
		found, err := f.r.Read(ctx, place.Offset, length)
		if err != nil || string(found) == signature {
			f.base = place.Offset
			return err
		}
	}
	return fmt.Errorf("%s: %w", f.r.Key(), ErrSignature)
}

type superblock struct {
	base, end, root, driver, extension Address
	// beingWritten says that a writer which allows readers has the file open, and may not have reached the end yet.
	beingWritten bool
}

func (w *walk) superblock() (superblock, error) {
	const what = "superblock"
	s := superblock{driver: undefined, extension: undefined}
	c := w.read(what, 0, 16)
	c.skip(len(signature))
	version := c.version(0, 3)
	if version < 2 {
		c.skip(4)
	}
	w.offsetSize, w.lengthSize = c.u8(), c.u8()
	for _, size := range []int{w.offsetSize, w.lengthSize} {
		if size != 2 && size != 4 && size != 8 {
			c.refuse("size of offsets or lengths", size)
		}
	}
	if c.err != nil {
		return s, c.err
	}
	if version >= 2 {
		c = w.checked(what, 0, 12+4*int64(w.offsetSize))
		c.skip(11)
		s.beingWritten = c.u8()&4 != 0 && version == 3
		s.base, s.extension, s.end, s.root = c.address(), c.address(), c.address(), c.address()
		return s, c.err
	}
	prefix := 24 + 4*version
	c = w.read(what, 0, int64(prefix+5*w.offsetSize+w.lengthSize))
	c.skip(prefix)
	s.base, _, s.end, s.driver = c.address(), c.address(), c.address(), c.address()
	c.length() // the root's name
	s.root = c.address()
	return s, c.err
}

// extension reads the messages that concern the whole file.
func (w *walk) extension(at Address) error {
	h, err := w.header(at)
	if err != nil {
		return err
	}
	for _, m := range h.messages {
		c := w.parse("superblock extension", at, m.data)
		switch m.kind {
		case driverMessage:
			c.skip(1)
			c.stop(unsupportedDriver(c.bytes(8)))
		case cacheImageMessage:
			c.stop(&fault.Unsupported{Kind: "HDF5 feature", Name: "metadata cache image", Reason: "h5clear removes it"})
		case sharedTableMessage:
			c.version(0, 0)
			if table, count := c.address(), c.u8(); c.err == nil {
				c.stop(w.sharedTable(table, count))
			}
		}
		if c.err != nil {
			return c.err
		}
	}
	return nil
}

func unsupportedDriver(name []byte) error {
	return &fault.Unsupported{Kind: "HDF5 file driver", Name: string(untilNull(name)), Reason: "it divides the data among several files"}
}

func (f *File) corrupt(format string, args ...any) error {
	return &fault.Corrupt{Key: f.r.Key(), Err: fmt.Errorf(format, args...)}
}

func untilNull(text []byte) []byte {
	text, _, _ = bytes.Cut(text, []byte{0})
	return text
}
