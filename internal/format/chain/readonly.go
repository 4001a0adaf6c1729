package chain

import (
	"errors"
	"math"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/element"
)

// A ReadOnlyError refuses to encode with a codec that only decodes.
type ReadOnlyError struct{ Name, Pointer string }

func (e *ReadOnlyError) Error() string { return e.Unwrap().Error() }

// Unwrap returns the refusal as callers take it apart.
func (e *ReadOnlyError) Unwrap() error {
	return &fault.Unsupported{Kind: "codec", Name: e.Name, Pointer: e.Pointer, Reason: "it can be read, but not written"}
}

// IgnoreReadOnly returns nil for a ReadOnlyError, and any other error as it is. It is for
// a change that encodes nothing.
func IgnoreReadOnly(err error) error {
	if errors.As(err, new(*ReadOnlyError)) {
		return nil
	}
	return err
}

// Serializes reports whether a codec is a whole chain for a chunk.
func (r Registry) Serializes(e Entry, t dtype.Type, chunk []int64) bool {
	binder := Binder{Codecs: r, Format: 3, MaxChunk: math.MaxInt64, MaxDepth: TrialDepth}
	_, err := binder.Bind([]Entry{e}, "", codec.Spec{Type: t, Shape: chunk, Fill: element.DefaultFill(t)})
	return err == nil
}
