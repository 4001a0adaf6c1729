package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/zarr/zarr/internal/base/fault"
)

// The encodings that are read.
const (
	encodingPlain         = 0
	encodingOldDictionary = 2
	encodingRuns          = 3
	encodingDictionary    = 8
)

func unsupportedEncoding(encoding int64) error {
	return fault.Refusal(fmt.Sprintf("Parquet's encoding number %d is not read, but only plain values and dictionaries", encoding))
}

// A Column holds a value or null for each row, and no part of the file. The zero Column is all null.
type Column[T any] struct {
	values []T
	places []uint32 // by row: 0 for null, or else its place in values, counted from 1
	size   int64
}

// At returns the value in a row, unless it is null.
func (c *Column[T]) At(row int64) (value T, ok bool) {
	if c.places == nil || c.places[row] == 0 {
		return value, false
	}
	return c.values[c.places[row]-1], true
}

// Size returns about how many bytes the column takes.
func (c *Column[T]) Size() int64 { return c.size }

// Ints reads a column of integers. One that is absent is all null, and one that is all null may have any type.
func (f *File) Ints(name string) (Column[int64], error) {
	return readColumn(f, name, 8, map[int64]plain[int64]{typeInt32: plainInts(4), typeInt64: plainInts(8)})
}

// Strings is [File.Ints] for a column of text or bytes. The strings of a page share their memory.
func (f *File) Strings(name string) (Column[string], error) {
	return readColumn(f, name, 16, map[int64]plain[string]{typeByteArray: plainStrings})
}

// A plain decodes values in the plain encoding to fill dst. It says how many bytes they refer to.
type plain[T any] func(dst []T, src []byte) (held int, err error)

func plainInts(width int) plain[int64] {
	return func(dst []int64, src []byte) (int, error) {
		if len(src)/width < len(dst) {
			return 0, errShortPage
		}
		for i := range dst {
			if width == 4 {
				dst[i] = int64(int32(binary.LittleEndian.Uint32(src[4*i:])))
			} else {
				dst[i] = int64(binary.LittleEndian.Uint64(src[8*i:]))
			}
		}
		return 0, nil
	}
}

func plainStrings(dst []string, src []byte) (int, error) {
	all := string(src)
	for i := range dst {
		value, rest, err := cutCounted(src)
		if err != nil {
			return 0, err
		}
		end := len(all) - len(rest)
		dst[i], src = all[end-len(value):end], rest
	}
	return len(all), nil
}

// A columnReader gathers a column from its pages.
type columnReader[T any] struct {
	Column[T]
	file      *File
	nullable  bool
	decode    plain[T] // nil if the column has another type
	valueSize int64

	dictionary struct{ start, length uint32 } // the part of values that is the current chunk's
}

func readColumn[T any](f *File, name string, valueSize int64, types map[int64]plain[T]) (Column[T], error) {
	i := f.position(name)
	if i < 0 {
		return Column[T]{}, nil
	}
	r := columnReader[T]{file: f, nullable: f.fields[i].repetition == optional, decode: types[f.fields[i].kind], valueSize: valueSize}
	if err := r.read(i); err != nil {
		return Column[T]{}, fmt.Errorf("the column %q: %w", name, err)
	}
	if len(r.values) == 0 {
		return Column[T]{}, nil
	}
	r.size += 4*f.rows + valueSize*int64(cap(r.values))
	return r.Column, nil
}

func (r *columnReader[T]) read(position int) error {
	if err := r.spend(r.file.rows, 4); err != nil {
		return err
	}
	r.places = make([]uint32, r.file.rows)
	rest := r.places
	for _, g := range r.file.groups {
		if err := r.readChunk(g.chunks[position], rest[:g.rows]); err != nil {
			return err
		}
		rest = rest[g.rows:]
	}
	return nil
}

// spend is the file's, and also keeps the count within 31 bits, however high the limit is.
func (r *columnReader[T]) spend(count, size int64) error {
	if err := r.file.spend(count, size); err != nil {
		return err
	}
	if count > math.MaxInt32-int64(len(r.values)) {
		return fault.FixedLimit("the number of values in a Parquet column", math.MaxInt32)
	}
	return nil
}

func (r *columnReader[T]) readChunk(c chunk, places []uint32) error {
	if c.values != int64(len(places)) || c.start < 0 || c.start > int64(len(r.file.body)) {
		return errors.New("its place or its length does not fit the file")
	}
	r.dictionary.length = 0
	for data := r.file.body[c.start:]; len(places) > 0; {
		p, rest, err := r.file.readPage(data, c.codec)
		if err != nil {
			return err
		}
		switch p.kind {
		case dictionaryPage:
			err = r.readDictionary(p)
		case dataPage, dataPageV2:
			if p.count > int64(len(places)) {
				return errors.New("it has more values than rows")
			}
			err = r.readData(p, places[:p.count])
			places = places[p.count:]
		}
		if err != nil {
			return err
		}
		data = rest
	}
	return nil
}

func (r *columnReader[T]) readDictionary(p page) error {
	if p.count == 0 || r.decode == nil {
		return nil
	}
	if p.encoding != encodingPlain && p.encoding != encodingOldDictionary {
		return unsupportedEncoding(p.encoding)
	}
	_, values, err := p.content(false)
	if err != nil {
		return err
	}
	r.dictionary.start, r.dictionary.length = uint32(len(r.values)), uint32(p.count)
	return r.addValues(values, p.count)
}

func (r *columnReader[T]) readData(p page, places []uint32) error {
	levels, values, err := p.content(r.nullable)
	if err != nil {
		return err
	}
	present, err := r.markPresent(places, levels)
	switch {
	case err != nil || present == 0:
		return err
	case r.decode == nil:
		return errors.New("its values have the wrong type")
	case p.encoding == encodingDictionary || p.encoding == encodingOldDictionary:
		return r.lookUp(places, values, present)
	case p.encoding != encodingPlain:
		return unsupportedEncoding(p.encoding)
	}
	last := uint32(len(r.values))
	for i, mark := range places {
		last += mark
		places[i] = mark * last
	}
	return r.addValues(values, present)
}

// markPresent sets places to 1 where there is a value and to 0 elsewhere, and counts the values.
func (r *columnReader[T]) markPresent(places []uint32, levels []byte) (present int64, err error) {
	if !r.nullable {
		repeat(places, []byte{1})
		return int64(len(places)), nil
	}
	if err := decodeRuns(places, levels, 1); err != nil {
		return 0, err
	}
	for _, level := range places {
		if level > 1 {
			return 0, errors.New("a page of a flat column has a definition level above 1")
		}
		present += int64(level)
	}
	return present, nil
}

// lookUp points the marked places into the dictionary.
func (r *columnReader[T]) lookUp(places []uint32, src []byte, present int64) error {
	if len(src) == 0 {
		return errShortPage
	}
	if err := r.file.spend(present, 4); err != nil {
		return err
	}
	indices := make([]uint32, present)
	if err := decodeRuns(indices, src[1:], int(src[0])); err != nil {
		return err
	}
	for i, mark := range places {
		if mark == 0 {
			continue
		}
		if indices[0] >= r.dictionary.length {
			return errors.New("a page refers to a value that its dictionary lacks")
		}
		places[i], indices = r.dictionary.start+indices[0]+1, indices[1:]
	}
	return nil
}

func (r *columnReader[T]) addValues(src []byte, count int64) error {
	if count > int64(len(src)/4) { // no value is shorter
		return errShortPage
	}
	if err := r.spend(count, r.valueSize); err != nil {
		return err
	}
	start := len(r.values)
	r.values = slices.Grow(r.values, int(count))[:start+int(count)]
	held, err := r.decode(r.values[start:], src)
	r.size += int64(held)
	return err
}
