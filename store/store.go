// Package store defines what the library needs from a place that keeps objects:
// ranged and versioned reads, conditional writes and listings.
//
// The packages below it implement [Store]; storetest checks an implementation.
// This package links no other module, and not net/http.
package store

import (
	"context"
	"errors"
	"io"
	"iter"
	"time"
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

	// Recent says that the object has changed within this second, and that another change
	// in it may leave the version as it is, as on a web server that goes by whole seconds.
	Recent bool

	// Strong says that no other content of the object, however much later, will have this version.
	// Only then is a shard's index kept from one read to the next.
	Strong bool

	// ETag and Modified are what the service or the file system says of the object, if anything.
	// They are for comparing with what another program has recorded. Requests take a Version.
	ETag     string
	Modified time.Time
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

	// Version is the one that a Get of the object gives, or "" if the listing cannot tell.
	Version Version
	// Target is set where a symbolic link or a reference leads to the entry. It is the
	// address, as in [Capabilities], of the file or folder that really holds it.
	Target string
	// Err says why the entry cannot be reached, as with a link to a disk that is not
	// mounted. It may then stand for an object or for a whole folder.
	Err error
}

// Capabilities describes a store. It is data, so that a wrapper passes it on.
type Capabilities struct {
	Write             bool // Put and Delete work
	List              bool // List works
	ConditionalPut    bool // Put honours a Condition
	ConditionalDelete bool // Delete honours a Condition
	Lock              bool // the store is a Locker

	// Untested says that the service may turn out not to honour conditions. The store tests that at
	// its first conditional change. If they do not hold, that change fails with
	// [errors.ErrUnsupported], and ConditionalPut and ConditionalDelete are false from then on.
	// To find out beforehand, Put on a Condition with both a Version and Absent, which never holds.
	Untested bool

	// Local says that a request costs about as little as a system call.
	Local bool
	// Address says what the store is, so that a job can tell whether its output overlaps
	// its input. It is a URL without secrets, escapes or a final slash, such as
	// "file:///data/a.zarr" or "s3://bucket/a.zarr", and a slash and a key after it make
	// the address of an object. It is "" if the store cannot tell.
	Address string

	// Concurrency is how many requests at once suit the store; 0 leaves it to the caller.
	Concurrency int

	// JoinGap is how many unwanted bytes are cheaper to read than a second request is to make.
	JoinGap int64
}

// A Locker has exclusive locks that end with the process that holds them.
type Locker interface {
	// Lock waits for the lock called key. It blocks only other calls of Lock, not
	// a Put of that key, and never shows in a listing. Where only other machines can
	// hold it, Lock waits for its holder, and then fails with [errors.ErrUnsupported].
	Lock(ctx context.Context, key string) (unlock func(), err error)
}

// A Sharer lets many hold a lock at once, and others wait until they are done. Writers
// of chunks share one, so that none lands in an array that is cut or replaced meanwhile.
// Its methods may fail with [errors.ErrUnsupported], as a wrapper's do for a store without them.
type Sharer interface {
	// Share joins those who hold key, without waiting. Like a lock, its hold ends with
	// the process and never shows in a listing.
	Share(ctx context.Context, key string) (release func(), err error)
	// Drain waits until all who hold key at the time of the call have released it.
	Drain(ctx context.Context, key string) error
}

// A Mover moves objects without sending their bytes through the caller.
type Mover interface {
	// Move gives the object at from the key to, and replaces any object there. After a
	// failure the object is whole under one of the keys, or both. A store with real
	// folders also moves a folder, or a link as it is, to a key where nothing lies.
	// For what it cannot move, the error matches [errors.ErrUnsupported].
	Move(ctx context.Context, from, to string) error
}

// A Nested store is a folder of a larger one. A change follows it upwards through groups,
// to keep their consolidated metadata current.
type Nested interface {
	// Parents returns the folders directly above the store's root. There are two where a
	// symbolic link leads to it: the one that holds the link, and the one that holds its target.
	Parents() []Parent
}

// A Parent is the folder above a store's root, and the root's name in it.
type Parent struct {
	Store Store
	Name  string
}
