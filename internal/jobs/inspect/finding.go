package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/base/fault"
)

// A Kind is a kind of Finding.
type Kind string

// The kinds of error: values cannot be read, or a reader may be misled.
const (
	Damaged    Kind = "damaged"    // a chunk, a shard or a document does not decode
	Unreadable Kind = "unreadable" // something could not be checked
	Stale      Kind = "stale"      // consolidated metadata, or the other version, disagrees with the documents
	Unfinished Kind = "unfinished" // the journal of a copy
)

// The kinds of warning: every value reads as it should.
const (
	Stray       Kind = "stray"       // a key that belongs to no node
	Nonstandard Kind = "nonstandard" // we read it, and a strict reader may not
)

// IsError tells errors from warnings.
func (k Kind) IsError() bool { return k != Stray && k != Nonstandard }

// A Finding is one thing that is wrong.
type Finding struct {
	Kind    Kind
	Key     string // from the store's root
	Message string
}

// Totals is what a verification has covered and found.
type Totals struct {
	Groups   int64 `json:"groups"`
	Arrays   int64 `json:"arrays"`
	Chunks   int64 `json:"chunks"` // in the objects that decoded
	Bytes    int64 `json:"bytes"`  // of all objects
	Errors   int64 `json:"errors"`
	Warnings int64 `json:"warnings"`

	// Listed is false if some folder could not be listed, so that stray keys would not show.
	Listed bool `json:"listed"`
}

// maxPending bounds the findings that are held back to be sorted.
const maxPending = 1 << 16

func (v *verifier) addf(kind Kind, key, format string, args ...any) {
	v.count(func(t *Totals) {
		if kind.IsError() {
			t.Errors++
		} else {
			t.Warnings++
		}
		v.pending = append(v.pending, Finding{kind, key, fmt.Sprintf(format, args...)})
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
		return cmp.Or(comparePaths(a.Key, b.Key), cmp.Compare(a.Kind, b.Kind), strings.Compare(a.Message, b.Message))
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
		v.addf(Damaged, corrupt.Key, "%v", corrupt.Err)
	default:
		v.addf(Unreadable, key, "%v", err)
	}
}
