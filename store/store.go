// Package store defines what the library needs from a place that keeps objects:
// ranged and versioned reads, conditional writes and listings.
//
// The packages below it implement [Store]; storetest checks an implementation.
// This package imports only the standard library.
package store

import (
	"context"
	"errors"
	"io"
	"iter"
)

// A Store maps keys to objects. It is safe for concurrent use.
//
// A key is a path that satisfies [ValidKey]. Errors name the key, and never a
// credential. Only a definite "not found" matches [io/fs.ErrNotExist]; a denied
// request matches [io/fs.ErrPermission], and an operation that the store lacks
// matches [errors.ErrUnsupported].
type Store interface {
	// Get opens an object, or part of one. The caller closes the body.
	Get(ctx context.Context, key string, opts GetOptions) (*Object, error)

	// Put replaces an object whole and atomically. It does not use value after it returns.
	Put(ctx context.Context, key string, value Value, cond Condition) error

	// Delete removes an object. Removing an absent one without a condition succeeds.
	Delete(ctx context.Context, key string, cond Condition) error

	// List yields what lies in a folder, in any order; "" is the root. An absent
	// folder is empty. An error is the last thing yielded.
	List(ctx context.Context, folder string, opts ListOptions) iter.Seq2[Entry, error]

	// Capabilities says what the store can do. It makes no request.
	Capabilities() Capabilities
}

// ErrChanged reports that an object is not at the version that a request named.
var ErrChanged = errors.New("the object has changed")

// A Version identifies one state of an object. It is "" where a store cannot tell.
type Version string

// GetOptions narrows a Get. The zero value asks for all of the current object.
type GetOptions struct {
	Range Range

	// Version pins the read. If the object is at another version the error
	// matches ErrChanged; if it is gone, ErrChanged or fs.ErrNotExist.
	Version Version

	// AcceptWhole lets a store that had to fetch the whole object anyway return
	// it uncut, so that the caller need not ask for it again.
	AcceptWhole bool
}

// An Object is the answer to a Get.
type Object struct {
	// Body holds Length bytes of the object, from Offset on. A body that ends
	// early gives an error other than io.EOF.
	//
	// Where random access is as cheap as reading on, as in a file, Body is also an
	// io.ReaderAt whose offsets start at its own first byte. It then shows the
	// same version until it is closed.
	Body           io.ReadCloser
	Offset, Length int64

	Size    int64 // of the whole object
	Version Version
}

// A Value is the content of a Put. A store may read it more than once, and uses
// its WriteTo method, if it has one, at most once. *bytes.Reader is a Value.
type Value interface {
	io.ReaderAt
	Size() int64
}

// A Condition makes a change depend on the object's state. If it does not hold,
// nothing changes and the error matches ErrChanged. The zero value always holds.
type Condition struct {
	Version Version // the object exists, at this version
	Absent  bool    // the object does not exist
}

// ListOptions shapes a listing.
type ListOptions struct {
	// Recursive lists every object below the folder, and no folders.
	Recursive bool
}

// An Entry is an object or a folder in a listing.
type Entry struct {
	Key    string // from the store's root, without a trailing slash
	Size   int64
	Folder bool
}

// Capabilities describes a store. It is data, so that a wrapper passes it on.
type Capabilities struct {
	Write             bool // Put and Delete work
	List              bool // List works
	ConditionalPut    bool // Put honours a Condition
	ConditionalDelete bool // Delete honours a Condition
	Lock              bool // the store is a Locker

	// Concurrency is how many requests at once suit the store; 0 leaves it to the caller.
	Concurrency int

	// JoinGap is how many unwanted bytes are cheaper to read than a second request is to make.
	JoinGap int64
}

// A Locker has exclusive locks that end with the process that holds them.
type Locker interface {
	// Lock waits for the lock called key. It blocks only other calls of Lock, not
	// a Put of that key, and never shows in a listing.
	Lock(ctx context.Context, key string) (unlock func(), err error)
}
