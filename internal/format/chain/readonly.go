package chain

import (
	"errors"

	"github.com/zarr/zarr/internal/base/fault"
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
