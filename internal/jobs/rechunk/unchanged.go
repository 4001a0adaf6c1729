package rechunk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sync/errgroup"

	"github.com/zarr/zarr/internal/base/lock"
	"github.com/zarr/zarr/store"
)

// ErrChanged is matched when a source is found to have changed during its copy.
var ErrChanged = errors.New("the source has changed during the copy")

// ErrOtherVersions is ErrChanged on the word of a server alone, which may be one of several
// mirrors, or give a new version for each request. The values can settle it.
var ErrOtherVersions = fmt.Errorf("%w: its objects have other versions", ErrChanged)

// listed is the store of a source, which makes no request for what the listing lacks, and
// notes the versions that the listing does not give.
type listed struct {
	store.Store
	source *Source
}

func (l listed) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	s := l.source
	coords, _ := s.Keys.Coords(key)
	known := s.Listed && !s.overflow
	if known && !s.stored.has(coords) {
		return nil, fs.ErrNotExist
	}
	got, err := l.settled(ctx, key, opts)
	absent := errors.Is(err, fs.ErrNotExist)
	if absent && known {
		return nil, fmt.Errorf("%w: %s%s has vanished since it was listed", ErrChanged, s.Engine.Path, key)
	}
	if !s.Versioned && (err == nil || absent) {
		s.reads.add(coords, got)
	}
	return got, err
}

// settled gets an object once its version would show a further change. A server that dates
// every answer anew is waited for only once.
func (l listed) settled(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	restless := &l.source.reads.restless
	got, err := l.Store.Get(ctx, key, opts)
	if err != nil || !got.Recent || restless.Load() {
		return got, err
	}
	got.Body.Close()
	if err := lock.Sleep(ctx, time.Second); err != nil {
		return nil, err
	}
	if got, err = l.Store.Get(ctx, key, opts); err == nil && got.Recent {
		restless.Store(true)
	}
	return got, err
}

// A versionLog sums up the state in which each object was first read.
type versionLog struct {
	sync.Mutex
	seen     *set
	sum      uint64
	overflow bool
	restless atomic.Bool // an object was still recent after a second
}

// add notes an object, which is nil if it is absent.
func (v *versionLog) add(coords []int64, got *store.Object) {
	v.Lock()
	defer v.Unlock()
	switch {
	case v.seen != nil && v.seen.has(coords):
	case v.seen == nil || !v.seen.add(coords):
		v.overflow = true
	default:
		v.sum += hashState(coords, got)
	}
}

func hashState(coords []int64, got *store.Object) uint64 {
	if got == nil {
		return xxhash.Sum64String(fmt.Sprint(coords))
	}
	return xxhash.Sum64String(fmt.Sprint(coords, got.Size, " ", got.Version))
}

// Tracked reports whether CheckUnchanged can speak for all that has been read through the source.
func (s *Source) Tracked() bool { return s.Versioned || !s.reads.overflow }

// CheckUnchanged fails unless the picked objects are as they were listed, or as they were
// read where the listing has no versions. No run may be under way.
func (s *Source) CheckUnchanged(ctx context.Context) error {
	if err := s.Engine.CheckStale(ctx, s.Picks.Selection(), false); err != nil {
		return err
	}
	if s.Listed {
		now, err := Survey(ctx, s.Array, s.Picks, s.memory)
		if err != nil {
			return err
		} else if now.Fingerprint != s.Fingerprint || now.Versions != s.Versions {
			return ErrChanged
		}
	}
	if s.Versioned || s.reads.seen == nil {
		return nil
	}
	var sum atomic.Uint64
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(int(s.Engine.Budget.Requests.Size()))
	for coords := range s.reads.seen.from(0) {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			got, err := s.Store.Get(ctx, s.Keys.Key(coords), store.GetOptions{Range: store.Range{Length: 1}})
			if err == nil {
				defer got.Body.Close()
			} else if !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			sum.Add(hashState(coords, got))
			return nil
		})
	}
	interrupted := context.Cause(ctx)
	if err := cmp.Or(group.Wait(), interrupted); err != nil || sum.Load() == s.reads.sum {
		return err
	}
	return ErrOtherVersions
}
