package lock

import (
	"context"
	"errors"
	"path"
	"strings"

	"github.com/zarr/zarr/store"
)

// HasConditions reports whether s honours the conditions of a put. A store that does not
// know yet is made to find out, in the folder of key.
func HasConditions(ctx context.Context, s store.Store, key string) (bool, error) {
	if caps := s.Capabilities(); !caps.Untested {
		return caps.ConditionalPut, nil
	}
	folder, _ := path.Split(key)
	never := store.Condition{Version: "none", Absent: true}
	switch err := s.Put(ctx, folder+".gozarr-conditions", strings.NewReader(""), never); {
	case errors.Is(err, store.ErrChanged):
		return true, nil
	case errors.Is(err, errors.ErrUnsupported):
		return false, nil
	default:
		return false, err
	}
}

// PutIfAble puts an object on a condition, or without it in a store that has none.
func PutIfAble(ctx context.Context, s store.Store, key string, value store.Value, cond store.Condition) error {
	caps := s.Capabilities()
	if !caps.ConditionalPut {
		cond = store.Condition{}
	}
	err := s.Put(ctx, key, value, cond)
	if caps.Untested && cond != (store.Condition{}) && errors.Is(err, errors.ErrUnsupported) {
		return s.Put(ctx, key, value, store.Condition{})
	}
	return err
}
