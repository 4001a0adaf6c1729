// Package fault holds the errors that every layer can return.
package fault

import (
	"errors"
	"fmt"

	"github.com/zarr/zarr/zarrerr"
)

// Unsupported reports an extension or field that is not understood.
type Unsupported = zarrerr.Unsupported

// Corrupt reports an object whose bytes cannot be what its metadata describes.
type Corrupt = zarrerr.Corrupt

// ErrLimit is matched by every error that Limit returns.
var ErrLimit = zarrerr.ErrLimit

// ErrBadRequest is matched when a server turns a request down for its form.
var ErrBadRequest = errors.New("bad request")

// Limit reports that what, such as "the rank", is past a limit.
func Limit(what string, limit int64) error {
	return fmt.Errorf("%s is past the %w of %d", what, ErrLimit, limit)
}

// A Fixed is the error of a limit that no option raises.
type Fixed struct{ error }

func (f Fixed) Unwrap() error { return f.error }

// FixedLimit is Limit for one that no option raises.
func FixedLimit(what string, limit int64) error { return Fixed{Limit(what, limit)} }

// A Found is the error of a repository, or of references, that a search has found. Unlike
// a failure of the search, it says more than the absence that led to it.
type Found struct{ Err error }

func (f Found) Error() string { return f.Err.Error() }
func (f Found) Unwrap() error { return f.Err }

// At puts the path of a node before an error, unless that is nil or the node is the root.
func At(path string, err error) error {
	if err == nil || path == "" {
		return err
	}
	return fmt.Errorf("%s: %w", path, err)
}

// A Refusal is an error that matches errors.ErrUnsupported, in its own words.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Is makes the error match errors.ErrUnsupported.
func (Refusal) Is(target error) bool { return target == errors.ErrUnsupported }

// ErrInDoubt ends a conditional change. It does not match store.ErrChanged, which promises that nothing was done.
var ErrInDoubt = errors.New("the server's answer was lost and the object has changed since, so this change may or may not have been made")

// ErrUnsafe refuses a read-modify-write that could lose another writer's update.
const ErrUnsafe = Refusal("the store cannot commit conditionally, so changing part of an object could lose " +
	"another writer's update; the option WithUnsafeWrites allows it")

// A Note is a warning that says only what a job does, where nothing is wrong.
type Note string

func (n Note) Error() string { return string(n) }
