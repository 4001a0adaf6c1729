package remote

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"path"
	"strings"
	"sync/atomic"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// A support is what a service does with the conditions of a put.
type support int32

const (
	untested support = iota
	honoured
	honouredUnquoted // only if the ETag has no quotes, as on Ceph
	lacking          // it refuses them, or worse, ignores them
)

// A route is one way to store an object: in one request, or in several. Each has its own
// support, since a service may check the conditions of one and drop those of the other.
type route struct {
	put     func(ctx context.Context, key string, value store.Value, cond store.Condition) error
	support atomic.Int32
}

func (r *route) known() support { return support(r.support.Load()) }

// spell returns cond as the service takes it.
func (s support) spell(cond store.Condition) store.Condition {
	if s == honouredUnquoted {
		cond.Version = store.Version(strings.Trim(string(cond.Version), `"`))
	}
	return cond
}

const errNoConditions = fault.Refusal("the service does not honour conditions")

// requireConditions fails unless the service honours conditions.
func (s *Store) requireConditions(ctx context.Context, key string) error {
	found, err := s.supportOf(ctx, &s.whole, key)
	if found == lacking {
		return errNoConditions
	}
	return err
}

// probeName starts the name of the object on which conditions are tested. Listings leave it out.
const probeName = storekit.Reserved + "probe."

// supportOf finds out once what a route supports. It does so beside key, since credentials often cover one prefix only.
func (s *Store) supportOf(ctx context.Context, r *route, key string) (support, error) {
	if found := r.known(); found != untested {
		return found, nil
	}
	unlock, err := s.probing.Lock(ctx, probeName)
	if err != nil {
		return untested, ctx.Err()
	}
	defer unlock()
	if found := r.known(); found != untested {
		return found, nil
	}
	folder, _ := path.Split(key)
	probe := folder + probeName + rand.Text()
	defer abort(ctx, func(ctx context.Context) { _ = s.delete(ctx, probe, store.Condition{}) })
	found, err := s.probe(ctx, r, probe)
	if err != nil {
		return untested, fmt.Errorf("testing the service's conditions: %w", err)
	}
	r.support.Store(int32(found))
	return found, nil
}

// probe makes an object that nobody else knows of. A put at its version has to succeed, and
// then another at that version has to fail, as does one that wants the object absent.
func (s *Store) probe(ctx context.Context, r *route, key string) (support, error) {
	if err := s.whole.put(ctx, key, strings.NewReader("1"), store.Condition{}); err != nil {
		return untested, err
	}
	first, err := storekit.Stat(ctx, s, key)
	if err != nil {
		// That the object is not found must not pass for an answer about the caller's key.
		return untested, errors.New(err.Error())
	} else if first.Version == "" {
		return lacking, nil
	}
	put := func(text string, cond store.Condition) error {
		err := r.put(ctx, key, strings.NewReader(text), cond)
		if errors.Is(err, fault.ErrInDoubt) {
			return store.ErrChanged // since no rival can have replaced it
		}
		return err
	}
	current := store.Condition{Version: first.Version}
	found := honoured
	err = put("2", current)
	if errors.Is(err, store.ErrChanged) {
		found = honouredUnquoted
		err = put("2", found.spell(current))
	}
	if errors.Is(err, store.ErrChanged) || turnedDown(err) {
		return lacking, nil
	} else if err != nil {
		return untested, err
	}
	for _, cond := range []store.Condition{found.spell(current), {Absent: true}} {
		switch err := put("3", cond); {
		case err == nil, turnedDown(err):
			return lacking, nil
		case !errors.Is(err, store.ErrChanged):
			return untested, err
		}
	}
	return found, nil
}

// turnedDown reports whether a service that has stored an object refuses to replace it on a
// condition, for the request's form or by a rule that objects are written only once.
func turnedDown(err error) bool {
	switch StatusOf(err) {
	case http.StatusNotImplemented, http.StatusMethodNotAllowed, http.StatusForbidden:
		return true
	}
	return errors.Is(err, fault.ErrBadRequest)
}
