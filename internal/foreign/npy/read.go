// Package npy reads and writes the header of NumPy's .npy files. The elements
// follow the header, packed, so a file is a Zarr v2 chunk at an offset.
package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/element"
)

// Magic starts every .npy file.
const Magic = "\x93NUMPY"

const (
	maxHeader = 4 << 20
	maxRank   = 64 // as in NumPy
)

// A Header describes the elements of a .npy file.
type Header struct {
	// Type is that of the elements. The gaps of an aligned struct are raw fields,
	// which element.Convert skips.
	Type  dtype.Type
	Order element.Order

	// Descr is Type and Order as the dtype of a Zarr v2 array.
	Descr jsondoc.Value

	Shape   []int64
	Fortran bool

	// Offset and Size are the place and length of the elements, in bytes. Their
	// sum does not overflow.
	Offset, Size int64
}

// ReadHeader reads the header from r, and nothing after it.
func ReadHeader(r io.Reader) (Header, error) {
	text, offset, err := readText(r)
	if err != nil {
		return Header{}, err
	}
	h, err := parseHeader(text, offset)
	if err != nil {
		return Header{}, fmt.Errorf(".npy header: %w", err)
	}
	return h, nil
}

// readText returns the header's dictionary in UTF-8, and the offset of its end.
func readText(r io.Reader) (string, int64, error) {
	start, err := readExactly(r, len(Magic)+2)
	if !strings.HasPrefix(string(start), Magic) && (err == nil || errors.Is(err, io.ErrUnexpectedEOF)) {
		return "", 0, errors.New(`not a .npy file: it does not start with "\x93NUMPY"`)
	} else if err != nil {
		return "", 0, err
	}
	major, minor := start[len(Magic)], start[len(Magic)+1]
	if major < 1 || major > 3 || minor != 0 {
		return "", 0, &fault.Unsupported{Kind: ".npy version", Name: fmt.Sprintf("%d.%d", major, minor)}
	}
	field, err := readExactly(r, lengthSize(major))
	if err != nil {
		return "", 0, err
	}
	length := binary.LittleEndian.Uint32(append(field, 0, 0))
	if length > maxHeader {
		return "", 0, fault.FixedLimit("the size of the .npy header", maxHeader)
	}
	text, err := readExactly(r, int(length))
	if err != nil {
		return "", 0, err
	}
	offset := int64(len(start) + len(field) + len(text))
	if major < 3 {
		decoded, err := charmap.ISO8859_1.NewDecoder().Bytes(text)
		return string(decoded), offset, err
	}
	if !utf8.Valid(text) {
		return "", 0, errors.New(".npy header: the text is not UTF-8")
	}
	return string(text), offset, nil
}

// lengthSize returns the bytes that a version spends on the length of the header.
func lengthSize(major byte) int {
	if major == 1 {
		return 2
	}
	return 4
}

func readExactly(r io.Reader, n int) ([]byte, error) {
	b := make([]byte, n)
	n, err := io.ReadFull(r, b)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return b[:n], fmt.Errorf("reading the .npy header: %w", err)
	}
	return b, nil
}

func parseHeader(text string, offset int64) (Header, error) {
	literal, err := parseLiteral(text)
	if err != nil {
		return Header{}, err
	}
	members := literal.Object()
	h := Header{Descr: members.Get("descr"), Offset: offset}
	if len(members) != 3 || h.Descr == nil {
		return Header{}, errors.New("it has to be a dictionary of descr, fortran_order and shape")
	}
	h.Type, h.Order, err = element.ParseV2(h.Descr)
	if errors.Is(err, element.ErrObject) {
		return Header{}, &fault.Unsupported{Kind: "data type", Name: "|O",
			Reason: "NumPy pickles Python objects, and loading a pickle can run any code; save text with a fixed width, as from astype(str)"}
	} else if err != nil {
		return Header{}, fmt.Errorf("descr: %w", err)
	}
	var ok bool
	if h.Fortran, ok = members.Get("fortran_order").Any().(bool); !ok {
		return Header{}, errors.New("fortran_order has to be True or False")
	}
	if h.Shape, ok = members.Get("shape").Ints(); !ok {
		return Header{}, errors.New("shape has to be a tuple of 64-bit integers")
	}
	h.Size, err = dataSize(h.Type, h.Shape, offset)
	return h, err
}

// dataSize checks the axes of an empty array too, so that no stride overflows.
func dataSize(t dtype.Type, shape []int64, offset int64) (int64, error) {
	if len(shape) > maxRank {
		return 0, fault.FixedLimit("the rank", maxRank)
	}
	size := int64(t.Size())
	empty := false
	for _, length := range shape {
		switch {
		case length < 0:
			return 0, fmt.Errorf("the shape %v has a negative length", shape)
		case length == 0:
			empty = true
		case length > (math.MaxInt64-offset)/size:
			return 0, fault.FixedLimit(fmt.Sprintf("the size of the shape %v", shape), math.MaxInt64)
		default:
			size *= length
		}
	}
	if empty {
		return 0, nil
	}
	return size, nil
}
