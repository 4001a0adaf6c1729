// Package zarrerr declares the errors that callers take apart. It lies below all other
// packages, so that each can return them; the package zarr has them under its own names.
package zarrerr

import (
	"errors"
	"fmt"
)

// Unsupported reports an extension or field that is not understood.
type Unsupported struct {
	Kind    string // such as "codec" or "data type"
	Name    string
	Pointer string // its place in the metadata document, as a JSON pointer
	Reason  string // why it is refused, if there is more to say than "unknown"
}

func (e *Unsupported) Error() string {
	text := fmt.Sprintf("unsupported %s %q", e.Kind, e.Name)
	if e.Pointer != "" {
		text += " at " + e.Pointer
	}
	if e.Reason != "" {
		text += ": " + e.Reason
	}
	return text
}

// Is makes the error match errors.ErrUnsupported.
func (e *Unsupported) Is(target error) bool { return target == errors.ErrUnsupported }

// Corrupt reports an object whose bytes cannot be what its metadata describes.
type Corrupt struct {
	Key string // from the store's root
	Err error
}

func (e *Corrupt) Error() string { return fmt.Sprintf("%s is damaged: %v", e.Key, e.Err) }

// Unwrap returns the cause.
func (e *Corrupt) Unwrap() error { return e.Err }

var (
	// ErrLimit is matched when metadata asks for more than the limits allow.
	ErrLimit = errors.New("limit")
	// ErrStale is matched when an array's document no longer describes what a handle takes it to.
	ErrStale = errors.New("the metadata is stale")
	// ErrClash is matched when two writers change an array's shape at once.
	ErrClash = errors.New("another writer is changing the array's shape")
)
