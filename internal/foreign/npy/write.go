package npy

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/charmap"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/element"
)

const (
	alignment = 64

	// NumPy leaves room for the first axis to grow to this many digits.
	growthDigits = 21
)

// AppendHeader appends the header that np.save writes for a little-endian array
// in C order. A type that NumPy lacks gives an error that matches
// errors.ErrUnsupported.
func AppendHeader(dst []byte, t dtype.Type, shape []int64) ([]byte, error) {
	descr, err := describe(t)
	if err != nil {
		return dst, err
	}
	if _, err := dataSize(t, shape, maxHeader); err != nil {
		return dst, err
	}
	dictionary := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': %s, }", descr, pythonTuple(shape))
	if len(shape) > 0 {
		dictionary += strings.Repeat(" ", growthDigits-len(strconv.FormatInt(shape[0], 10)))
	}

	// The version is the oldest that can hold the text.
	major := byte(1)
	text, err := charmap.ISO8859_1.NewEncoder().Bytes([]byte(dictionary))
	if err != nil {
		major = 3
		text = []byte(dictionary)
	} else if paddedLength(major, text) > math.MaxUint16 {
		major = 2
	}
	length := paddedLength(major, text)
	dst = append(append(dst, Magic...), major, 0)
	dst = append(dst, binary.LittleEndian.AppendUint32(nil, uint32(length))[:lengthSize(major)]...)
	dst = append(append(dst, text...), bytes.Repeat([]byte{' '}, length-len(text)-1)...)
	return append(dst, '\n'), nil
}

// paddedLength adds at least one space, and a newline, to align the elements.
func paddedLength(major byte, text []byte) int {
	length := len(text) + 1
	return length + alignment - (len(Magic)+2+lengthSize(major)+length)%alignment
}

func describe(t dtype.Type) (string, error) {
	if code, ok := element.NumPyCode(t); ok {
		return pythonString(code), nil
	}
	if t.Kind() != dtype.KindStruct {
		reason := "a .npy file cannot hold it, since NumPy has no such type"
		if t.Size() == 0 {
			reason = "a .npy file can hold elements of variable length only as a pickle"
		}
		return "", &fault.Unsupported{Kind: "data type", Name: t.String(), Reason: reason}
	}
	var fields []string
	for _, f := range t.Fields() {
		descr, err := describe(f.Type)
		if err != nil {
			return "", fmt.Errorf("field %q: %w", f.Name, err)
		}
		if f.Shape != nil {
			descr += ", " + pythonTuple(f.Shape)
		}
		fields = append(fields, "("+pythonString(f.Name)+", "+descr+")")
	}
	return "[" + strings.Join(fields, ", ") + "]", nil
}
