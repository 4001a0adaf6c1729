package chain

import (
	"fmt"
	"unsafe"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
)

// slack is spare capacity that lets a decompressor copy in whole words up to the end.
const slack = 64

// Serialize runs the serializer and the bytes codecs. The result may be src itself.
func (c *Chain) Serialize(src dtype.Values) (Data, error) {
	s := &c.Steps[c.Core]
	data := Data{Bytes: src.Bytes}
	if !s.Identity {
		size := len(src.Bytes) + slack
		for _, text := range src.Strings {
			size += len(text) + 4
		}
		var err error
		data.Scratch = buffer.Get(size)
		if data.Bytes, err = s.Codec.(codec.Serializer).Serialize(data.Scratch[:0], src); err != nil {
			return Data{}, s.named(err)
		}
	}
	return c.Wrap(data)
}

// An extender is a bytes codec whose encoding may be its input with something after it.
type extender interface {
	// Extend encodes b within its own capacity, or reports false and does nothing.
	Extend(b []byte) (_ []byte, ok bool)
}

// Wrap runs the bytes codecs, and takes over data.
func (c *Chain) Wrap(data Data) (Data, error) {
	for i := c.Core + 1; i < len(c.Steps); i++ {
		s := &c.Steps[i]
		if e, ok := s.Codec.(extender); ok && within(data.Bytes, data.Scratch[:cap(data.Scratch)]) {
			if extended, ok := e.Extend(data.Bytes); ok {
				data.Bytes = extended
				continue
			}
		}
		size := s.Output.MaxSize
		if !s.In.Exact {
			size = min(size, int64(len(data.Bytes)+len(data.Bytes)/4+1024))
		}
		scratch := buffer.Get(int(size))
		encoded, err := s.Codec.(codec.BytesCodec).Encode(scratch[:0], data.Bytes)
		data.Release()
		if err != nil {
			return Data{}, s.named(err)
		}
		data = Data{encoded, scratch}
	}
	return data, nil
}

// Unwrap undoes the bytes codecs. The result may be part of src.
//
// If into is not nil, the last codec is given it as its destination. If spans is
// not nil, only the bytes that it lists have to be right.
func (c *Chain) Unwrap(src, into []byte, spans func() []codec.Extent) (Data, error) {
	data := Data{Bytes: src}
	for i := len(c.Steps) - 1; i > c.Core; i-- {
		s := &c.Steps[i]
		if err := CheckSize(s.Output, int64(len(data.Bytes))); err != nil {
			data.Release()
			return Data{}, err
		}
		if s.EncodeOnly {
			continue
		}
		var next Data
		dst := into[:0:len(into)]
		if i > c.Core+1 || into == nil {
			size := s.In.MaxSize
			if !s.In.Exact {
				size = min(size, 4*int64(len(data.Bytes)))
			}
			next.Scratch = buffer.Get(int(size) + slack)
			dst = next.Scratch[:0]
		}
		var err error
		if partly, ok := s.Codec.(codec.PartialDecoder); ok && spans != nil && i == c.Core+1 && s.In.Exact {
			next.Bytes = dst[:s.In.MaxSize]
			err = partly.DecodeSpans(next.Bytes, data.Bytes, spans())
		} else {
			next.Bytes, err = s.Codec.(codec.BytesCodec).Decode(dst, data.Bytes)
		}
		if err == nil && within(next.Bytes, data.Bytes) {
			next.Scratch, data.Scratch = data.Scratch, next.Scratch
		}
		data.Release()
		data = next
		if err != nil {
			data.Release()
			return Data{}, s.named(err)
		}
	}
	if err := CheckSize(c.Steps[c.Core].Output, int64(len(data.Bytes))); err != nil {
		data.Release()
		return Data{}, err
	}
	return data, nil
}

// within reports whether part starts inside whole.
func within(part, whole []byte) bool {
	return uintptr(unsafe.Pointer(unsafe.SliceData(part)))-uintptr(unsafe.Pointer(unsafe.SliceData(whole))) < uintptr(len(whole))
}

// CheckSize fails if size cannot be that of the bytes that spec describes.
func CheckSize(spec codec.Spec, size int64) error {
	switch {
	case spec.Exact && size != spec.MaxSize:
		return fmt.Errorf("found %d bytes where %d are expected", size, spec.MaxSize)
	case size == 0 && !spec.Exact:
		return fmt.Errorf("found 0 bytes where the encoding of %d elements, %d bytes, is expected", spec.Len(), spec.Len()*int64(spec.Type.Size()))
	}
	return nil
}

// Deserialize undoes the bytes codecs and the serializer.
func (c *Chain) Deserialize(dst dtype.Values, src []byte) error {
	s := &c.Steps[c.Core]
	var into []byte
	if s.Identity {
		into = dst.Bytes
	}
	data, err := c.Unwrap(src, into, nil)
	if err != nil {
		return err
	}
	defer data.Release()
	if !s.Identity {
		return s.Deserialize(dst, data.Bytes)
	}
	if unsafe.SliceData(data.Bytes) != unsafe.SliceData(into) {
		copy(into, data.Bytes)
	}
	return nil
}
