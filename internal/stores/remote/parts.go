package remote

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"time"

	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/stores/retry"
	"github.com/zarr/zarr/store"
)

// Multipart is a [Bucket] that takes a large object in parts.
type Multipart interface {
	Begin(ctx context.Context, key string, parts int, tag string) (Upload, error)
}

// An Upload is an object whose parts stay unseen until they are committed.
type Upload interface {
	// Part sends the part with index i. It is called concurrently.
	Part(ctx context.Context, i int, part *io.SectionReader) error
	Commit(ctx context.Context, cond store.Condition) error
	Abort(ctx context.Context)
}

// ErrPartsGone reports that the service no longer has the parts of an upload.
var ErrPartsGone = errors.New("the uploaded parts were discarded")

const (
	maxParts    = 10000 // S3's limit, which is the lowest
	partsAtOnce = 4
	abortTime   = 5 * time.Second
)

// putLarge sends an object in several requests, and starts over if the service drops what it has.
func (s *Store) putLarge(ctx context.Context, key string, value store.Value, cond store.Condition) error {
	maybeMade := false
	return s.config.Retry.Loop(ctx, func() (err error) {
		switch bucket := s.bucket.(type) {
		case Multipart:
			err = s.upload(ctx, bucket, key, value, cond)
		case Resumable:
			err = s.resume(ctx, bucket, key, value, cond)
		}
		maybeMade = maybeMade || errors.Is(err, errMaybeMade)
		if maybeMade && errors.Is(err, store.ErrChanged) {
			return fault.ErrInDoubt
		}
		// On Azure, a rival's commit discards the parts of every other upload to its key.
		if errors.Is(err, ErrPartsGone) {
			return &retry.Transient{Err: err}
		}
		return err
	})
}

func (s *Store) upload(ctx context.Context, bucket Multipart, key string, value store.Value, cond store.Condition) error {
	size := value.Size()
	tag := rand.Text()
	partSize := max(s.config.PartSize, (size-1)/maxParts+1)
	parts := int((size-1)/partSize + 1)

	var upload Upload
	err := s.config.Retry.Do(ctx, func(ctx context.Context) (err error) {
		upload, err = bucket.Begin(ctx, key, parts, tag)
		return err
	})
	if err != nil {
		return err
	}

	indexes := func(yield func(int) bool) {
		for i := range parts {
			if !yield(i) {
				return
			}
		}
	}
	err = budget.Range(ctx, budget.NewPool(partsAtOnce), indexes, func(ctx context.Context, i int) error {
		offset := int64(i) * partSize
		return s.config.Retry.Do(ctx, func(ctx context.Context) error {
			return lend(ctx, value, offset, min(partSize, size-offset), func(ctx context.Context, r *io.SectionReader) error {
				return upload.Part(ctx, i, r)
			})
		})
	})
	// Range reports the cause of a context's end, which could pass for an answer of the service.
	if err = cmp.Or(ctx.Err(), err); err == nil {
		err = s.commit(ctx, s.config.Retry.Patient(), s.hasTag(key, tag), func(ctx context.Context) error {
			return conflict(cond, upload.Commit(ctx, cond))
		})
	}
	if err != nil {
		abort(ctx, upload.Abort)
	}
	return err
}

// abort cleans up, also after ctx has ended, since what is left behind is billed.
func abort(ctx context.Context, clean func(context.Context)) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), abortTime)
	defer cancel()
	clean(ctx)
}
