package zipstore

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/zarr/zarr/internal/base/fault"
)

// The directory is parsed here because archive/zip keeps the offsets of entries
// to itself, and would find each with a request that cannot be cancelled.

// The records of PKWARE's APPNOTE: their signatures and fixed sizes.
const (
	localMagic, localSize     = "PK\x03\x04", 30
	centralMagic, centralSize = "PK\x01\x02", 46
	endMagic, endSize         = "PK\x05\x06", 22
	end64Magic, end64Size     = "PK\x06\x06", 56
	locatorMagic, locatorSize = "PK\x06\x07", 20
)

var errDirectory = errors.New("the zip archive's directory is damaged")

// A record is little-endian fields at fixed places.
type record []byte

func (r record) is(magic string) bool { return bytes.HasPrefix(r, []byte(magic)) }
func (r record) u16(at int) int       { return int(binary.LittleEndian.Uint16(r[at:])) }
func (r record) u32(at int) int64     { return int64(binary.LittleEndian.Uint32(r[at:])) }

// u64 is negative for a value that no archive can have.
func (r record) u64(at int) int64 { return int64(binary.LittleEndian.Uint64(r[at:])) }

// An extent says where the directory is.
type extent struct {
	start, size int64
	count       int64 // of entries; writers without zip64 let it wrap or saturate
	shift       int64 // the length of what was put before the archive, which its offsets leave out
}

// locate reads the end records.
func (a *archive) locate(ctx context.Context) (extent, error) {
	at, end := a.endRecord()
	if end == nil {
		return extent{}, errors.New("not a zip archive, or one that was cut short")
	}
	disk, count, size, offset := int64(end.u16(4)), int64(end.u16(10)), end.u32(12), end.u32(16)
	if at >= end64Size+locatorSize {
		end64, err := a.read(ctx, at-end64Size-locatorSize, end64Size+locatorSize)
		if err != nil {
			return extent{}, err
		}
		if locator := end64[end64Size:]; locator.is(locatorMagic) {
			at -= end64Size + locatorSize
			if !end64.is(end64Magic) {
				// The record is longer than usual.
				at = locator.u64(8)
				if end64, err = a.read(ctx, at, end64Size); err != nil || !end64.is(end64Magic) {
					return extent{}, cmp.Or(err, errDirectory)
				}
			}
			disk, count, size, offset = end64.u32(16), end64.u64(32), end64.u64(40), end64.u64(48)
		}
	}
	switch {
	case disk != 0:
		return extent{}, fmt.Errorf("%w: the zip archive is split over several files", errors.ErrUnsupported)
	case size < 0 || size > at || offset < 0 || offset > at-size:
		return extent{}, errDirectory
	}
	return extent{start: at - size, size: size, count: count, shift: at - size - offset}, nil
}

// endRecord finds the last end record whose comment fits in the archive.
func (a *archive) endRecord() (at int64, end record) {
	tail := a.tail[max(len(a.tail)-endSize-math.MaxUint16, 0):]
	for i := len(tail) - endSize; i >= 0; i-- {
		if end := record(tail[i:]); end.is(endMagic) && endSize+end.u16(20) <= len(end) {
			return a.size - int64(len(end)), end
		}
	}
	return 0, nil
}

// directory returns the entries by key.
func (a *archive) directory(ctx context.Context, limit int64) (map[string]*entry, error) {
	where, err := a.locate(ctx)
	if err != nil {
		return nil, err
	}
	if where.size > limit {
		return nil, fault.Limit("the size of the zip archive's directory", limit)
	}
	body, err := a.span(ctx, where.start, where.size)
	if err != nil {
		return nil, err
	}
	defer body.Close()

	var all []*entry
	byKey := map[string]*entry{}
	src := bufio.NewReaderSize(body, int(min(where.size, centralSize+3*math.MaxUint16)))
	for left := where.size; left > 0; {
		r, err := nextRecord(src, left)
		if err != nil {
			return nil, err
		}
		left -= int64(len(r))
		e, key, err := parseEntry(r, where)
		if err != nil {
			return nil, err
		}
		all = append(all, e)
		if key != "" {
			byKey[key] = e
		}
	}
	// An entry that went missing would read as fill.
	if where.count != math.MaxUint16 && uint16(where.count) != uint16(len(all)) {
		return nil, errDirectory
	}

	slices.SortFunc(all, func(a, b *entry) int { return cmp.Compare(b.header, a.header) })
	end := where.start
	for i, e := range all {
		if i > 0 && all[i-1].header != e.header {
			end = all[i-1].header
		}
		e.end = end
	}
	return byKey, nil
}

// nextRecord returns a directory record, which is valid until src is read again.
func nextRecord(src *bufio.Reader, left int64) (record, error) {
	peek := func(n int) (record, error) {
		if int64(n) > left {
			return nil, errDirectory
		}
		return src.Peek(n)
	}
	r, err := peek(centralSize)
	if err != nil || !r.is(centralMagic) {
		return nil, cmp.Or(err, errDirectory)
	}
	if r, err = peek(centralSize + r.u16(28) + r.u16(30) + r.u16(32)); err != nil {
		return nil, err
	}
	_, err = src.Discard(len(r))
	return r, err
}

// parseEntry returns an entry and its key, which is "" for one to leave out.
func parseEntry(r record, where extent) (*entry, string, error) {
	const unix, macOS, typeMask, linkType = 3, 19, 0o170000, 0o120000
	system := r[5]
	posix := system == unix || system == macOS
	e := &entry{
		encrypted: r.u16(8)&1 != 0,
		link:      posix && r.u16(40)&typeMask == linkType,
		method:    uint16(r.u16(10)),
		crc:       uint32(r.u32(16)),
		packed:    r.u32(20),
		size:      r.u32(24),
		header:    r.u32(42),
	}
	name, rest := r[centralSize:][:r.u16(28)], r[centralSize+r.u16(28):]
	wide := zip64Field(rest[:r.u16(30)])
	for _, field := range [...]*int64{&e.size, &e.packed, &e.header} {
		if *field == math.MaxUint32 && len(wide) >= 8 {
			*field, wide = wide.u64(0), wide[8:]
		}
	}
	if e.size < 0 || e.packed < 0 || e.header < 0 || e.header > where.start-where.shift {
		return nil, "", errDirectory
	}
	e.header += where.shift
	return e, keyOf(string(name), posix), nil
}

// zip64Field returns the content of the extra field that holds 64-bit values.
func zip64Field(extra record) record {
	for len(extra) >= 4 && 4+extra.u16(2) <= len(extra) {
		if extra.u16(0) == 1 {
			return extra[4:][:extra.u16(2)]
		}
		extra = extra[4+extra.u16(2):]
	}
	return nil
}
