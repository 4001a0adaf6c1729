package reference

import (
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"math"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// A Target says where the bytes of one object are.
type Target struct {
	text           string // a path or URL, a key of the holder, or the bytes themselves
	offset, length int64
	check          func(*store.Object) error // or nil
	sum            uint32                    // of inline bytes
	kind           kind
}

type kind uint8

const (
	inline kind = iota
	whole
	span
	immutable
)

// Inline is the target that holds its own bytes.
func Inline(data string) Target {
	return Target{text: data, length: int64(len(data)), sum: crc32.ChecksumIEEE([]byte(data))}
}

// Whole is all of the object at a path or URL.
func Whole(ref string) Target { return Target{text: ref, kind: whole} }

// Span is part of the object at a path or URL.
func Span(ref string, offset, length int64) (Target, error) {
	if offset < 0 || length < 0 || length >= math.MaxInt64-offset {
		return Target{}, fmt.Errorf("offset %d and length %d are not a range of bytes", offset, length)
	}
	return Target{text: ref, offset: offset, length: length, kind: span}, nil
}

// Immutable is part of an object of the table's own holder, whose key never gets other bytes.
func Immutable(key string, offset, length int64) (Target, error) {
	t, err := Span(key, offset, length)
	t.kind = immutable
	return t, err
}

// Checked returns a span that is read only if check accepts what its store says of the file.
func (t Target) Checked(check func(*store.Object) error) Target {
	t.check = check
	return t
}

// version returns the version that is known without a request, or "". That of inline bytes
// follows them, since the document that holds them may be rewritten.
func (t Target) version() store.Version {
	switch t.kind {
	case inline:
		return storekit.ChecksumVersion(t.length, t.sum)
	case immutable:
		return store.Version(fmt.Sprintf("%s@%d+%d", t.text, t.offset, t.length))
	default:
		return ""
	}
}

// cut reads a range of the span that is the object at key.
func (t Target) cut(ctx context.Context, key string, from source, opts store.GetOptions) (*store.Object, error) {
	offset, length := opts.Range.Clip(t.length)
	// An empty range still needs the version, and a length of 0 would ask for all the rest.
	opts.Range = store.Range{Offset: t.offset + offset, Length: max(length, 1)}
	obj, err := from.store.Get(ctx, from.key, opts)
	if err != nil {
		return nil, err
	}
	if end := t.offset + t.length; obj.Size < end {
		obj.Body.Close()
		return nil, &fault.Corrupt{Key: key, Err: fmt.Errorf("it ends at byte %d of %s, which has %d bytes", end, from.key, obj.Size)}
	}
	if t.check != nil {
		if err := t.check(obj); err != nil {
			obj.Body.Close()
			return nil, err
		}
	}
	if obj.Offset < opts.Range.Offset || obj.Length > opts.Range.Length {
		// All of the file came, so the caller may as well have all of the span.
		offset, length = 0, t.length
	}
	body := obj.Body
	if obj.Length != length {
		if _, err := io.CopyN(io.Discard, body, t.offset+offset-obj.Offset); err != nil {
			body.Close()
			return nil, storekit.Early(err)
		}
		body = storekit.Exactly(body, body, length)
	}
	return &store.Object{Body: body, Offset: offset, Length: length, Size: t.length, Version: obj.Version, Recent: obj.Recent, Strong: obj.Strong}, nil
}
