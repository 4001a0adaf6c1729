// Package storekit holds what several stores and their callers do alike: checking a
// request, cutting a range out of an object, and holding and listing a set of keys.
package storekit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strconv"

	"github.com/zarr/zarr/store"
)

// The capabilities that suit a store across a network.
const (
	NetworkConcurrency = 64
	NetworkJoinGap     = 1 << 20
)

// Error names the operation and the key that err arose from. It is nil if err is.
func Error(op, key string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: key, Err: err}
}

// Check refuses a request with an invalid key or a context that has ended.
func Check(ctx context.Context, key string) error {
	if !store.ValidKey(key) {
		return fmt.Errorf("%w: not a key below the store's root", fs.ErrInvalid)
	}
	return ctx.Err()
}

// CheckFolder is Check for a listing, where "" is the root.
func CheckFolder(ctx context.Context, folder string) error {
	if folder == "" {
		return ctx.Err()
	}
	return Check(ctx, folder)
}

// Holds returns store.ErrChanged unless an object in the given state meets cond.
func Holds(cond store.Condition, exists bool, version store.Version) error {
	if cond.Absent && exists || cond.Version != "" && (!exists || cond.Version != version) {
		return store.ErrChanged
	}
	return nil
}

// Pinned returns store.ErrChanged if opts asks for another version.
func Pinned(opts store.GetOptions, version store.Version) error {
	return Holds(store.Condition{Version: opts.Version}, true, version)
}

// ChecksumVersion returns the version of an object that is known by its size and CRC-32.
func ChecksumVersion(size int64, crc uint32) store.Version {
	return store.Version(strconv.FormatInt(size, 36) + "-" + strconv.FormatUint(uint64(crc), 36))
}

// Inside returns the capabilities of a read-only store whose bytes lie in holder.
func Inside(holder store.Store) store.Capabilities {
	c := holder.Capabilities()
	return store.Capabilities{List: true, Address: c.Address, Concurrency: c.Concurrency, JoinGap: c.JoinGap}
}

// ErrIrregular refuses a device, a pipe or a socket.
var ErrIrregular = errors.New("not a regular file")

// Regular refuses a file that cannot be an object. A folder is "not found".
func Regular(info fs.FileInfo) error {
	switch {
	case info.IsDir():
		return fs.ErrNotExist
	case !info.Mode().IsRegular():
		return ErrIrregular
	}
	return nil
}

// ReadOnly gives the store that embeds it a Put and a Delete that refuse.
type ReadOnly struct{}

func (ReadOnly) refuse(op, key string) error {
	return Error(op, key, fmt.Errorf("%w: the store is read-only", errors.ErrUnsupported))
}

// Put fails with an error that matches errors.ErrUnsupported.
func (r ReadOnly) Put(_ context.Context, key string, _ store.Value, _ store.Condition) error {
	return r.refuse("put", key)
}

// Delete fails with an error that matches errors.ErrUnsupported.
func (r ReadOnly) Delete(_ context.Context, key string, _ store.Condition) error {
	return r.refuse("delete", key)
}
