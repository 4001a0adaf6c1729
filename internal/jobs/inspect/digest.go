package inspect

import (
	"cmp"
	"context"
	"crypto/sha256"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/app/display"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd/index"
)

// A Digest is the SHA-256 of an array's values in the raw format, unless Err is set.
type Digest struct {
	Path string
	Sum  []byte
	Err  error
}

// Digests gives use the digest of each array at or below root, in order. It goes on
// past an array that cannot be read.
func Digests(ctx context.Context, root *core.Node, o Options, use func(Digest) error) error {
	j := newJob(o)
	var tasks []func(context.Context) Digest
	for f := range j.arrays(ctx, root) {
		var m *meter
		if f.err == nil {
			m = j.meter(weight(f.array.Type, f.array.Shape))
		}
		tasks = append(tasks, func(ctx context.Context) Digest {
			d := Digest{Path: f.path, Err: f.err}
			if d.Err == nil {
				defer m.finish()
				d.Sum, d.Err = j.digest(ctx, f.array, m)
			}
			return d
		})
	}
	return inOrder(ctx, tasks, use)
}

func (j *job) digest(ctx context.Context, a *core.Array, m *meter) ([]byte, error) {
	hash, picks := sha256.New(), index.Box(nil, a.Shape)
	out := display.Raw(hash)
	memory := j.streamMemory(a)
	a, confirm := a.Witnessed()
	err := j.holding(ctx, min(memory, 2*weight(a.Type, a.Shape)), func() error {
		return a.Stream(ctx, picks, memory, func(values dtype.Values) error {
			m.add(weight(a.Type, []int64{int64(element.Len(a.Type, values))}))
			return out.Print(ctx, values)
		})
	})
	if err == nil {
		err = cmp.Or(confirm(ctx), out.End(ctx))
	}
	return hash.Sum(nil), err
}

// streamMemory returns room for two rows of chunks, so that none is decoded twice. One
// hash keeps one core busy, so what an array does not need is left for the next.
func (j *job) streamMemory(a *core.Array) int64 {
	row := a.ChunkShape()
	for axis, wide := 0, false; axis < len(row); axis++ {
		if wide || row[axis] > a.Shape[axis] {
			row[axis] = a.Shape[axis]
		}
		wide = wide || row[axis] > 1
	}
	return min(max(2*weight(a.Type, row), j.Memory/4), j.Memory)
}
