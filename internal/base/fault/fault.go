// Package fault holds the errors that callers can take apart, so that every
// layer can return them. It imports only the standard library.
package fault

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
	Key string
	Err error
}

func (e *Corrupt) Error() string { return fmt.Sprintf("%s is damaged: %v", e.Key, e.Err) }

func (e *Corrupt) Unwrap() error { return e.Err }

// ErrBadRequest is matched when a server turns a request down for its form.
var ErrBadRequest = errors.New("bad request")

// ErrLimit is matched by every error that Limit returns.
var ErrLimit = errors.New("limit")

// Limit reports that what, such as "the rank", is past a limit.
func Limit(what string, limit int64) error {
	return fmt.Errorf("%s is past the %w of %d", what, ErrLimit, limit)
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
	"another writer's update; the option WithUnsafeWrites (--unsafe-writes) allows it")

// A Note is a warning that says only what a job does, where nothing is wrong.
type Note string

func (n Note) Error() string { return string(n) }
