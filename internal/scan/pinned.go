package scan

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/base/lock"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/store"
)

// ErrChanged is matched when a source is found to have changed during its copy.
var ErrChanged = errors.New("the source has changed during the copy")

// ErrOtherVersions is ErrChanged on the word of a server alone, which may be one of several
// mirrors, or give a new version for each request. The values can settle it.
var ErrOtherVersions = fmt.Errorf("%w: its objects have other versions", ErrChanged)

// A pin is the store of an array that a job takes in one state. It makes no request for what
// the survey lacks, and notes the versions that the survey does not have.
type pin struct {
	store.Store
	array  *Selection
	survey *Survey
	reads  versionLog

	restless atomic.Bool // an object was still recent after a second
}

// Pin returns a view of the picked elements, of which a survey has been taken, for a job that
// may be resumed. Its Confirm fails if any object has changed.
func Pin(a *core.Array, picks index.Picks, s *Survey) *Selection {
	p := &pin{survey: s, reads: versionLog{seen: nd.NewSet(nd.Whole(a.Shape).Cells(a.Grid).Shape, s.memory)}}
	p.array = &Selection{Picks: picks, pin: p, confirm: p.confirm, Core: a.Through(func(s store.Store) store.Store {
		p.Store = s
		return p
	})}
	return p.array
}

// Narrow returns the view of other elements of an array that has been pinned as a whole.
func (s *Selection) Narrow(picks index.Picks) *Selection {
	narrow := *s
	narrow.Picks = picks
	return &narrow
}

// Tracked reports whether the Confirm of a view from Pin can speak for all that has been read.
func (s *Selection) Tracked() bool { return s.pin.survey.Versioned || !s.pin.reads.overflow }

func (p *pin) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	coords, _ := p.array.Core.Keys.Coords(key)
	known := p.survey.Listed && !p.survey.overflow
	if known && !p.survey.Has(coords) {
		return nil, fs.ErrNotExist
	}
	got, err := p.settled(ctx, key, opts)
	absent := errors.Is(err, fs.ErrNotExist)
	if absent && known {
		return nil, fmt.Errorf("%w: %s has vanished since it was listed", ErrChanged, p.array.Core.Key(key))
	}
	if !p.survey.Versioned && (err == nil || absent) {
		p.reads.add(coords, got)
	}
	return got, err
}

// confirm fails unless the picked objects are as they were listed, or as they were read
// where the listing has no versions. No read may be under way.
func (p *pin) confirm(ctx context.Context) error {
	a, s := p.array.Core, p.survey
	if err := a.Confirm(ctx, p.array.Picks.Selection()); err != nil {
		return err
	}
	if s.Listed {
		now, err := TakeSurvey(ctx, p.array, s.memory)
		if err != nil {
			return err
		} else if now.Fingerprint != s.Fingerprint || now.Versions != s.Versions {
			return ErrChanged
		}
	}
	if s.Versioned {
		return nil
	}
	var sum atomic.Uint64
	err := budget.Range(ctx, budget.NewPool(p.array.Tiling().workers()), p.reads.seen.From(0), func(ctx context.Context, coords []int64) error {
		got, err := p.Store.Get(ctx, a.Keys.Key(coords), store.GetOptions{Range: store.Range{Length: 1}})
		if err == nil {
			defer got.Body.Close()
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		sum.Add(hashState(coords, got))
		return nil
	})
	if err == nil && sum.Load() != p.reads.sum {
		return ErrOtherVersions
	}
	return err
}

// settled gets an object once its version would show a further change. A server that dates
// every answer anew is waited for only once.
func (p *pin) settled(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	got, err := p.Store.Get(ctx, key, opts)
	if err != nil || !got.Recent || p.restless.Load() {
		return got, err
	}
	got.Body.Close()
	if err := lock.Sleep(ctx, time.Second); err != nil {
		return nil, err
	}
	if got, err = p.Store.Get(ctx, key, opts); err == nil && got.Recent {
		p.restless.Store(true)
	}
	return got, err
}

// A versionLog sums up the state in which each object was first read.
type versionLog struct {
	sync.Mutex
	seen     *nd.Set
	sum      uint64
	overflow bool
}

// add notes an object, which is nil if it is absent.
func (v *versionLog) add(coords []int64, got *store.Object) {
	v.Lock()
	defer v.Unlock()
	switch {
	case v.seen.Has(coords):
	case !v.seen.Add(coords):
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
