package layout

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/zarr/zarr/internal/codecs/settings"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/store"
)

// Keys is a chunk key encoding.
type Keys struct {
	rank      int
	prefix    string // "c", or "" for v2's
	Separator string
}

// KeysOf returns the encoding "v2" if e has that name, and otherwise "default".
// With an error, the keys have that encoding's usual separator.
func KeysOf(e chain.Entry, rank int) (Keys, error) {
	prefix, usual := "c", "/"
	if e.Name == "v2" {
		prefix, usual = "", "."
	}
	r := settings.Read(e.Config)
	keys := Keys{rank, prefix, r.Text("separator", usual, "/", ".")}
	return keys, r.Err()
}

// Key returns the key of the object at coords.
func (k Keys) Key(coords []int64) string {
	key := append(make([]byte, 0, 32), k.prefix...)
	for _, coord := range coords {
		if len(key) > 0 {
			key = append(key, k.Separator...)
		}
		key = strconv.AppendInt(key, coord, 10)
	}
	if len(key) == 0 {
		return "0"
	}
	return string(key)
}

// V2Key returns the usual key of a v2 chunk.
func V2Key(coords []int64) string { return Keys{Separator: "."}.Key(coords) }

// Coords undoes Key. It reports false for any other key.
func (k Keys) Coords(key string) ([]int64, bool) {
	coords := make([]int64, k.rank)
	fields := strings.Split(key, k.Separator)
	if len(fields) < k.rank {
		return nil, false
	}
	for i, field := range fields[len(fields)-k.rank:] {
		n, err := strconv.ParseUint(field, 10, 63)
		if err != nil {
			return nil, false
		}
		coords[i] = int64(n)
	}
	return coords, k.Key(coords) == key
}

// StoredKey returns the key that the object at coords really has, once it has been read.
func (l *Layout) StoredKey(coords []int64) string {
	if s, ok := l.Store.(*eitherKeys); ok && s.form.Load() == nested {
		return s.nest(l.Keys.Key(coords))
	}
	return l.Keys.Key(coords)
}

// Separator returns what the keys of the stored chunks really have between coordinates.
func (l *Layout) Separator(ctx context.Context) (string, error) {
	if s, ok := l.Store.(*eitherKeys); ok {
		key, err := s.settled(ctx, "0.0")
		return key[1:2], err
	}
	return l.Keys.Separator, nil
}

// eitherKeys serves a v2 array without dimension_separator, whose chunks some
// writers put at "0/0". Above it every key is dotted.
type eitherKeys struct {
	store.Store
	keys Keys
	form atomic.Int32
}

const (
	unseen = iota
	dotted
	nested
)

func (s *eitherKeys) nest(key string) string { return strings.ReplaceAll(key, ".", "/") }

func (s *eitherKeys) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	switch s.form.Load() {
	case dotted:
		return s.Store.Get(ctx, key, opts)
	case nested:
		return s.Store.Get(ctx, s.nest(key), opts)
	}
	form := int32(dotted)
	got, err := s.Store.Get(ctx, key, opts)
	if errors.Is(err, fs.ErrNotExist) {
		form = nested
		got, err = s.Store.Get(ctx, s.nest(key), opts)
	}
	if err == nil {
		s.form.CompareAndSwap(unseen, form)
	}
	return got, err
}

// settled returns key in the form that the stored chunks have.
func (s *eitherKeys) settled(ctx context.Context, key string) (string, error) {
	if s.form.Load() == unseen {
		for _, err := range s.List(ctx, "", store.ListOptions{Recursive: true}) {
			if err != nil {
				return key, err
			} else if s.form.Load() != unseen {
				break
			}
		}
		s.form.CompareAndSwap(unseen, dotted)
	}
	if s.form.Load() == nested {
		return s.nest(key), nil
	}
	return key, nil
}

// undo returns the dotted form of a chunk's key in either form.
func (s *eitherKeys) undo(key string) (string, bool) {
	found := strings.ReplaceAll(key, "/", ".")
	_, ok := s.keys.Coords(found)
	return found, ok && (key == found || key == s.nest(found))
}

func (s *eitherKeys) Put(ctx context.Context, key string, value store.Value, cond store.Condition) error {
	key, err := s.settled(ctx, key)
	if err != nil {
		return err
	}
	return s.Store.Put(ctx, key, value, cond)
}

func (s *eitherKeys) Delete(ctx context.Context, key string, cond store.Condition) error {
	key, err := s.settled(ctx, key)
	if err != nil {
		return err
	}
	return s.Store.Delete(ctx, key, cond)
}

func (s *eitherKeys) List(ctx context.Context, folder string, opts store.ListOptions) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		for e, err := range s.Store.List(ctx, folder, opts) {
			if found, ok := s.undo(e.Key); ok && !e.Folder {
				form := int32(dotted)
				if found != e.Key {
					form = nested
				}
				s.form.CompareAndSwap(unseen, form)
				if s.form.Load() == form {
					e.Key = found
				}
			}
			if !yield(e, err) {
				return
			}
		}
	}
}

// AsInV2 reports whether a v2 array can have such keys.
func (k Keys) AsInV2() bool { return k.prefix == "" }
