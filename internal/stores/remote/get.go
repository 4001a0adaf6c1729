package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"net/http"
	"slices"

	"github.com/zarr/zarr/internal/stores/retry"
	"github.com/zarr/zarr/store"
)

const (
	// unpinnedLimit is the most that Get reads ahead of an object without a
	// version. Such a body cannot be resumed, but while no byte has been handed
	// on, it can be asked for again.
	unpinnedLimit = 8 << 20

	// skipLimit is the most that is skipped to reach a suffix, where a second request might avoid it.
	skipLimit = 1 << 20
)

// Get implements [store.Store].
func (s *Store) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	r := &opts.Range
	switch {
	case !s.valid(key):
		return nil, s.describe("get", key, errKey)
	case r.Length < 0 || r.Offset < 0 && r.Length != 0:
		return nil, s.describe("get", key, fmt.Errorf("not a valid range: %w", fs.ErrInvalid))
	case r.Offset >= 0 && r.Length > math.MaxInt64-r.Offset:
		r.Length = 0
	}
	var obj *store.Object
	var watch *retry.Watch
	err := s.config.Retry.Loop(ctx, func() (err error) {
		obj, watch, err = s.attempt(ctx, key, opts)
		return err
	})
	if err != nil {
		status := StatusOf(err)
		if (status == http.StatusUnauthorized || status == http.StatusForbidden) && errors.Is(err, fs.ErrPermission) {
			err = fmt.Errorf("%w: check the credentials, or if this server answers so for a missing key, pass the option MissingStatus for %d", err, status)
		}
		return nil, s.describe("get", key, err)
	}
	if _, ok := obj.Body.(memoryBody); ok {
		watch.End()
		return obj, nil
	}
	summed, _ := obj.Body.(summedBody)
	obj.Body = &body{
		ctx: ctx, store: s, key: key, version: obj.Version, size: obj.Size,
		next: obj.Offset, rest: obj.Length, response: obj.Body, watch: watch, sum: summed.sum,
	}
	return obj, nil
}

// attempt opens an object once. The watch goes on with the body, suspended.
func (s *Store) attempt(ctx context.Context, key string, opts store.GetOptions) (*store.Object, *retry.Watch, error) {
	ctx, watch := s.config.Retry.Watch(ctx)
	obj, err := s.open(ctx, key, opts)
	if err != nil {
		defer watch.End()
		return nil, nil, watch.Explain(err)
	}
	watch.Suspend()
	return obj, watch, nil
}

// open asks for a range in the way that the server accepts.
func (s *Store) open(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	suffix := opts.Range.Offset < 0
	if suffix && s.noSuffix.Load() {
		return s.openBySize(ctx, key, opts)
	}
	a, err := s.fetch(ctx, key, opts.Range, opts.Version)
	switch status := StatusOf(err); {
	case err == nil && suffix && a.ContentRange == "" && a.HasRanges && a.Length+opts.Range.Offset > skipLimit:
		// The server has ranges, but ignores those of this kind.
		a.Body.Close()
		s.noSuffix.Store(true)
		return s.openRange(ctx, key, opts, a.Length, a.version(a.Length))
	case err == nil:
		return s.accept(ctx, key, opts, a)
	case status == http.StatusRequestedRangeNotSatisfiable && opts.Range != (store.Range{}),
		suffix && (status == http.StatusBadRequest || status == http.StatusMethodNotAllowed || status == http.StatusNotImplemented):
		obj, err := s.openBySize(ctx, key, opts)
		// An empty object has no suffix on any server.
		if err == nil && suffix && obj.Size > 0 {
			s.noSuffix.Store(true)
		}
		return obj, err
	}
	return nil, err
}

// openBySize learns the size first. It asks for one byte and not for the
// headers alone, since a URL that is signed for GET allows no HEAD.
func (s *Store) openBySize(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	a, err := s.fetch(ctx, key, store.Range{Length: 1}, opts.Version)
	if StatusOf(err) == http.StatusRequestedRangeNotSatisfiable {
		return s.openWhole(ctx, key, opts)
	} else if err != nil {
		return nil, err
	}
	gzipped, err := a.compressed()
	_, _, size, spanErr := a.span()
	if gzipped || err != nil || spanErr != nil || size <= 0 {
		return s.accept(ctx, key, opts, a)
	}
	_ = Discard(a.Body, a.Length)
	return s.openRange(ctx, key, opts, size, a.version(size))
}

// openRange asks for an absolute range of an object that was just seen with the given size and version.
func (s *Store) openRange(ctx context.Context, key string, opts store.GetOptions, size int64, version store.Version) (*store.Object, error) {
	if opts.Version != "" && !sameVersion(opts.Version, version) {
		return nil, store.ErrChanged
	}
	offset, length := opts.Range.Clip(size)
	if length == 0 {
		return &store.Object{Body: memoryBody{bytes.NewReader(nil)}, Offset: offset, Size: size, Version: version}, nil
	}
	a, err := s.fetch(ctx, key, store.Range{Offset: offset, Length: length}, opts.Version)
	if err == nil {
		if _, _, now, err := a.span(); err != nil || now < 0 || now == size {
			return s.accept(ctx, key, opts, a)
		}
		_ = Discard(a.Body, a.Length)
	} else if StatusOf(err) != http.StatusRequestedRangeNotSatisfiable {
		return nil, err
	}
	return nil, &retry.Transient{Err: fmt.Errorf("its size differs between two requests: %w", store.ErrChanged)}
}

// openWhole asks for all of the object, and cuts the range out.
func (s *Store) openWhole(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	a, err := s.fetch(ctx, key, store.Range{}, opts.Version)
	if err != nil {
		return nil, err
	}
	if a.ContentRange != "" {
		a.Body.Close()
		return nil, errors.New("the server sent a range when asked for the whole object")
	}
	return s.accept(ctx, key, opts, a)
}

func (s *Store) fetch(ctx context.Context, key string, r store.Range, version store.Version) (*Answer, error) {
	a, err := s.fetcher.Fetch(ctx, key, r, version)
	retry.Progress(ctx)
	if status := StatusOf(err); status != 0 && slices.Contains(s.config.Missing, status) {
		return nil, StatusIs(fs.ErrNotExist, status, "")
	}
	return a, err
}

// accept turns an answer into the object that was asked for, or closes it.
func (s *Store) accept(ctx context.Context, key string, opts store.GetOptions, a *Answer) (*store.Object, error) {
	gzipped, err := a.compressed()
	offset, length, size := int64(0), a.Length, a.Length
	partial := a.ContentRange != ""
	if partial && !gzipped && err == nil {
		offset, length, size, err = a.span()
	}
	switch {
	case err != nil:
		a.Body.Close()
		return nil, err
	case partial && (gzipped || size < 0):
		// A range of the compressed bytes is of no use, nor is one without the size.
		_ = Discard(a.Body, a.Length)
		return s.openWhole(ctx, key, opts)
	case gzipped || size < 0:
		data, err := a.buffer(ctx, gzipped, s.config.MaxBuffer)
		if err != nil {
			return nil, err
		}
		size = int64(len(data))
		length = size
		a.Body = memoryBody{bytes.NewReader(data)}
	}

	obj := &store.Object{Body: a.Body, Length: size, Size: size, Version: a.version(size), Recent: a.recent(), Strong: a.strong()}
	obj.ETag, obj.Modified = a.ETag, a.LastModified
	if partial || !opts.AcceptWhole {
		obj.Offset, obj.Length = opts.Range.Clip(size)
	}
	switch {
	case opts.Version != "" && !sameVersion(opts.Version, obj.Version):
		err = store.ErrChanged
	case obj.Length > 0 && (obj.Offset < offset || obj.Offset >= offset+length):
		err = fmt.Errorf("the server sent Content-Range %q when asked for bytes %v", a.ContentRange, opts.Range)
	default:
		err = cut(ctx, obj, offset, length)
	}
	if err == nil && a.CRC32C != nil && !gzipped && obj.Length == size {
		err = expect(obj, *a.CRC32C)
	}
	if err != nil {
		_ = Discard(a.Body, a.Length)
		return nil, err
	}
	return obj, nil
}

// cut narrows obj.Body, which holds length bytes from offset on, to what obj
// describes. A body that stops short of that is resumed like any other.
func cut(ctx context.Context, obj *store.Object, offset, length int64) error {
	whole := obj.Body
	if obj.Length == 0 {
		obj.Body = memoryBody{bytes.NewReader(nil)}
		_ = Discard(whole, length)
		return nil
	}
	if _, err := io.CopyN(io.Discard, progressReader{ctx, whole}, obj.Offset-offset); err != nil {
		return brokenBody(err)
	}
	after := offset + length - obj.Offset - obj.Length
	if after != 0 {
		obj.Body = &cutBody{io.LimitedReader{R: whole, N: obj.Length + min(after, 0)}, whole, max(after, 0)}
	} else if _, ok := whole.(memoryBody); ok && obj.Offset > 0 {
		// Its ReadAt would count from the object's first byte, not from the body's.
		obj.Body = io.NopCloser(whole)
	}
	if obj.Version != "" || obj.Length > unpinnedLimit {
		return nil
	}
	data := make([]byte, obj.Length)
	if _, err := io.ReadFull(progressReader{ctx, obj.Body}, data); err != nil {
		return brokenBody(err)
	}
	_ = Discard(obj.Body, 0)
	obj.Body = memoryBody{bytes.NewReader(data)}
	return nil
}
