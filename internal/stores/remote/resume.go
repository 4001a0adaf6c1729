package remote

import (
	"context"
	"crypto/rand"
	"errors"
	"io"

	"github.com/zarr/zarr/internal/stores/retry"
	"github.com/zarr/zarr/store"
)

// Resumable is a [Bucket] that takes a large object in pieces, one after another.
type Resumable interface {
	// Start announces an object. It may read value, as for a checksum.
	Start(ctx context.Context, key string, value *io.SectionReader, cond store.Condition, tag string) (Session, error)
}

// A Session is an object that appears with its last piece. Once the service has
// dropped it, errors match [ErrPartsGone].
type Session interface {
	// Send sends the piece at offset, which may have been sent before, and returns how much the service holds.
	Send(ctx context.Context, offset int64, piece *io.SectionReader) (held int64, complete bool, err error)
	Abort(ctx context.Context)
}

func (s *Store) resume(ctx context.Context, bucket Resumable, key string, value store.Value, cond store.Condition) error {
	size, pieceSize := value.Size(), s.config.PartSize/2
	tag := rand.Text()

	var session Session
	err := s.config.Retry.Do(ctx, func(ctx context.Context) error {
		return conflict(cond, lend(ctx, value, 0, size, func(ctx context.Context, r *io.SectionReader) (err error) {
			session, err = bucket.Start(ctx, key, r, cond, tag)
			return err
		}))
	})
	if err != nil {
		return err
	}

	var offset int64
	send := func(ctx context.Context) error {
		length := min(pieceSize, size-offset)
		last := offset+length == size
		return lend(ctx, value, offset, length, func(ctx context.Context, r *io.SectionReader) error {
			held, complete, err := session.Send(ctx, offset, r)
			switch {
			case err != nil, complete && last:
				return err
			case complete:
				return errors.New("the server ended the upload before it had all of the object")
			case held < offset || held > size:
				return ErrPartsGone
			}
			moved := held > offset
			offset = held
			if last || !moved {
				return &retry.Transient{Err: errors.New("the server did not keep all that it was sent"), Refused: true}
			}
			return nil
		})
	}
	for err == nil && size-offset > pieceSize {
		err = s.config.Retry.Do(ctx, send)
	}
	if err == nil {
		err = s.commit(ctx, s.config.Retry, s.hasTag(key, tag), send)
	}
	if err != nil {
		abort(ctx, session.Abort)
	}
	return err
}
