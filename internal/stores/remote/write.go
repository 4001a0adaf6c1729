package remote

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/stores/retry"
	"github.com/zarr/zarr/store"
)

// TagName is the field of an object's metadata that identifies the write that made it.
const TagName = "zarrwrite"

// Metadata returns the metadata that holds tag, which is none for "".
func Metadata(tag string) map[string]string {
	if tag == "" {
		return nil
	}
	return map[string]string{TagName: tag}
}

var errReadOnly = fmt.Errorf("a web server is read-only: %w", errors.ErrUnsupported)

// Put implements [store.Store].
func (s *Store) Put(ctx context.Context, key string, value store.Value, cond store.Condition) error {
	return s.describe("put", key, s.put(ctx, key, value, cond))
}

func (s *Store) put(ctx context.Context, key string, value store.Value, cond store.Condition) error {
	switch {
	case s.bucket == nil:
		return errReadOnly
	case !s.valid(key):
		return errKey
	}
	r := &s.whole
	if s.large.put != nil && value.Size() > s.config.PartSize {
		r = &s.large
	}
	if cond == (store.Condition{}) {
		return r.put(ctx, key, value, cond)
	}
	if err := s.requireConditions(ctx, key); err != nil {
		return err
	} else if cond.Absent && cond.Version != "" {
		return store.ErrChanged
	}
	if found, err := s.supportOf(ctx, r, key); err != nil {
		return err
	} else if found == lacking {
		r = &s.whole
	}
	return r.put(ctx, key, value, r.known().spell(cond))
}

// putWhole sends an object in one request.
func (s *Store) putWhole(ctx context.Context, key string, value store.Value, cond store.Condition) error {
	tag := ""
	if cond != (store.Condition{}) {
		tag = rand.Text()
	}
	return s.commit(ctx, s.config.Retry, s.hasTag(key, tag), func(ctx context.Context) error {
		return conflict(cond, lend(ctx, value, 0, value.Size(), func(ctx context.Context, r *io.SectionReader) error {
			return s.bucket.Put(ctx, key, r, cond, tag)
		}))
	})
}

// conflict makes a clash with a rival transient for a put without a condition,
// whose caller has nothing to start over.
func conflict(cond store.Condition, err error) error {
	if cond == (store.Condition{}) && errors.Is(err, store.ErrChanged) {
		return &retry.Transient{Err: errors.New(err.Error()), Refused: true}
	}
	return err
}

// Delete implements [store.Store].
func (s *Store) Delete(ctx context.Context, key string, cond store.Condition) error {
	return s.describe("delete", key, s.delete(ctx, key, cond))
}

func (s *Store) delete(ctx context.Context, key string, cond store.Condition) error {
	switch {
	case s.bucket == nil:
		return errReadOnly
	case !s.valid(key):
		return errKey
	case cond != store.Condition{} && !s.config.ConditionalDelete:
		return fmt.Errorf("a delete cannot be conditional here: %w", errors.ErrUnsupported)
	case cond.Absent && cond.Version != "":
		return store.ErrChanged
	}
	if cond.Version != "" {
		if err := s.requireConditions(ctx, key); err != nil {
			return err
		}
	}
	gone := func(ctx context.Context) (bool, error) {
		_, exists, err := s.tagOf(ctx, key)
		return !exists, err
	}
	if cond.Absent {
		ok, err := gone(ctx)
		if err == nil && !ok {
			return store.ErrChanged
		}
		return err
	}
	return s.commit(ctx, s.config.Retry, gone, func(ctx context.Context) error {
		err := s.bucket.Delete(ctx, key, cond.Version)
		switch {
		case !errors.Is(err, fs.ErrNotExist):
			return err
		case cond.Version != "":
			return store.ErrChanged
		}
		return nil
	})
}

var errMaybeMade = errors.New("perhaps because it was completed, and the answer lost")

// commit retries a change. If an attempt took effect but its answer was lost,
// the next one fails against its own predecessor; done tells that case from a
// rival's change.
func (s *Store) commit(ctx context.Context, policy retry.Policy, done func(context.Context) (bool, error), attempt func(context.Context) error) error {
	var repeated, answerLost bool
	err := policy.Loop(ctx, func() error {
		ctx, watch := policy.Watch(ctx)
		defer watch.End()
		err := watch.Explain(attempt(ctx))
		if errors.Is(err, fs.ErrNotExist) && StatusOf(err) != 0 {
			return store.ErrChanged // the version that the condition names is gone
		}
		if t, ok := errors.AsType[*retry.Transient](err); ok {
			repeated = true
			answerLost = answerLost || !t.Refused
		}
		return err
	})
	if !repeated || !errors.Is(err, store.ErrChanged) && !errors.Is(err, ErrPartsGone) {
		return err
	}
	switch ok, checkErr := done(ctx); {
	case checkErr != nil:
		return fmt.Errorf("checking for a change whose answer was lost: %w", checkErr)
	case ok:
		return nil
	case answerLost && errors.Is(err, ErrPartsGone):
		return fmt.Errorf("%w: %w", err, errMaybeMade)
	case answerLost:
		return fault.ErrInDoubt
	}
	return err
}

// hasTag returns a check that the current object is the one written with tag.
// Equal content would prove less: a rival may have written the same bytes.
func (s *Store) hasTag(key, tag string) func(context.Context) (bool, error) {
	return func(ctx context.Context) (bool, error) {
		found, _, err := s.tagOf(ctx, key)
		return found == tag && tag != "", err
	}
}

func (s *Store) tagOf(ctx context.Context, key string) (tag string, exists bool, err error) {
	err = s.config.Retry.Do(ctx, func(ctx context.Context) (err error) {
		tag, err = s.bucket.Tag(ctx, key)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return "", false, nil
	}
	return tag, err == nil, err
}
