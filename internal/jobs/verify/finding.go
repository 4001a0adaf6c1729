package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/foreign"
	"github.com/zarr/zarr/internal/format/meta"
)

// A Kind is a kind of Finding.
type Kind string

// The kinds are explained by the package inspect.
const (
	Damaged     Kind = "damaged"
	Unreadable  Kind = "unreadable"
	Stale       Kind = "stale"
	Unfinished  Kind = "unfinished"
	Stray       Kind = "stray"
	Nonstandard Kind = "nonstandard"

	Inconsistent   Kind = "inconsistent"
	Unconventional Kind = "unconventional"
)

// IsError tells errors from warnings.
func (k Kind) IsError() bool { return k != Stray && k != Nonstandard && k != Unconventional }

// A Finding is one thing that is wrong.
type Finding struct {
	Kind Kind
	Key  string
	Err  error
}

// Totals is explained by inspect.Totals.
type Totals struct {
	Groups, Arrays, Chunks, Bytes, Errors, Warnings int64
	Listed                                          bool
}

// maxPending bounds the findings that are held back to be sorted.
const maxPending = 1 << 16

func (v *verifier) addf(kind Kind, key, format string, args ...any) {
	if (kind == Stray || kind == Nonstandard) && foreign.KindOf(v.env.Tree.Store).Name != "" {
		return // the keys and documents of another format are of our own making
	}
	v.count(func(t *Totals) {
		if kind.IsError() {
			t.Errors++
		} else {
			t.Warnings++
		}
		v.pending = append(v.pending, Finding{kind, key, fmt.Errorf(format, args...)})
		if len(v.pending) == maxPending {
			v.flush()
		}
	})
}

// count changes the totals.
func (v *verifier) count(change func(*Totals)) {
	v.mu.Lock()
	defer v.mu.Unlock()
	change(&v.totals)
}

func (v *verifier) flush() {
	slices.SortFunc(v.pending, func(a, b Finding) int {
		return cmp.Or(meta.ComparePaths(a.Key, b.Key), cmp.Compare(a.Kind, b.Kind), strings.Compare(a.Err.Error(), b.Err.Error()))
	})
	for _, f := range v.pending {
		v.report(f)
	}
	v.pending = v.pending[:0]
}

// failed reports an error about key, if there is one. An interruption is not a finding.
func (v *verifier) failed(ctx context.Context, key string, err error) {
	var corrupt *fault.Corrupt
	switch {
	case err == nil || ctx.Err() != nil:
	case errors.As(err, &corrupt):
		v.addf(Damaged, corrupt.Key, "%w", corrupt.Err)
	default:
		v.addf(Unreadable, key, "%w", err)
	}
}
