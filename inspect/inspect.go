// Package inspect looks at stored arrays and changes nothing: it verifies, compares,
// hashes and summarizes them, in parallel and in bounded memory.
//
// Except for a digest, which has to take in every value, the work follows what is
// stored and not the shape, wherever the store can list.
//
// [Diff], [Digests] and [Summarize] yield a result for each node, each group before its
// members. For a node that fails they yield its path with an error, and go on.
//
// What values mean follows the CF conventions: packing is undone, the values that are marked
// as missing are set apart, and counts of time are dates in their own calendar.
//
// This package imports no cloud SDK.
package inspect

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/scan"
)

// Options is what all inspections share. Zero is the default.
type Options struct {
	// Memory bounds the values that are held at once, unless one chunk is larger. The reads
	// of each store get as much again for stored bytes and scratch space. The default is 64 MiB.
	Memory int64
	// Progress is told how many bytes of values are dealt with, and out of how many, one call at a time.
	Progress func(done, total int64)

	// Where has [Summarize] and [Digests] take only a part by its coordinates, such as "time=2023-03,lat=35:70".
	// In a group it applies to each array that has the dimension. The root's [zarr.WithWarnings] is told of nearest values.
	// [Diff] and [Verify] refuse it.
	Where string
	// Raw asks for the stored numbers, which [Diff] and [Digests] take by default, and Decode for what
	// they mean, which [Summarize] does. Only one can be set, and for [Verify] neither.
	Raw, Decode bool
}

func (o Options) check() error {
	if o.Raw && o.Decode {
		return errors.New("give Options.Raw or Options.Decode, not both")
	}
	return nil
}

func (o Options) job() *scan.Job { return scan.NewJob(cmp.Or(max(o.Memory, 0), 64<<20), o.Progress) }

// A Value is one element, or a mean, as JSON: a number with all its digits, or a string
// such as "NaN", a time or a text. It is nil if there is none.
type Value []byte

// String returns the JSON.
func (v Value) String() string { return string(v) }

// MarshalJSON returns the JSON, or null.
func (v Value) MarshalJSON() ([]byte, error) { return json.RawMessage(v).MarshalJSON() }

// Float64 returns the nearest float64 to a number, and NaN for anything else.
func (v Value) Float64() float64 {
	text := string(v)
	if text == `"Infinity"` || text == `"-Infinity"` {
		text = strings.Trim(text, `"`)
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return math.NaN()
	}
	return x
}

// nodes returns root and all below it, with reads that keep to the job's memory.
func nodes(ctx context.Context, job *scan.Job, root *zarr.Node) []core.Found {
	n := core.Of(root)
	o := n.Env().Options
	o.Memory = job.Memory.Size()
	return n.With(o).Snapshot(ctx)
}

// A task is the work on one node. All are made first, so that the progress has its total.
type task[R any] func(context.Context) (R, error)

func failed[R any](result R, err error) task[R] {
	return func(context.Context) (R, error) { return result, err }
}

var errStopped = errors.New("the caller wants no more")

// run does several tasks at once, and yields their results in order. An interruption ends it with that error.
func run[R any](ctx context.Context, tasks []task[R], yield func(R, error) bool) {
	type result struct {
		value R
		err   error
	}
	err := budget.InOrder(ctx, scan.ViewsAtOnce, len(tasks), func(ctx context.Context, i int) result {
		value, err := tasks[i](ctx)
		return result{value, err}
	}, func(r result) error {
		if !yield(r.value, r.err) {
			return errStopped
		}
		return nil
	})
	if err != nil && !errors.Is(err, errStopped) {
		yield(*new(R), err)
	}
}
