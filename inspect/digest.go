package inspect

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"iter"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/scan"
)

// A Digest is the SHA-256 of an array's values: little-endian elements in C order, and each
// one of variable length after a little-endian uint32 count of its bytes. Chunks, codecs and
// the version of Zarr do not change it. It does not cover the shape or the attributes.
type Digest struct {
	Path string // from the root of the inspection
	Sum  [sha256.Size]byte
}

// Digests yields the digest of each array at or below root.
func Digests(ctx context.Context, root *zarr.Node, o Options) iter.Seq2[Digest, error] {
	at := func(path string) Digest { return Digest{Path: path} }
	return eachArray(ctx, root, o, at, func(job *scan.Job, d Digest, a *core.Array) task[Digest] {
		r := job.Reader(scan.Whole(a))
		return func(ctx context.Context) (Digest, error) {
			hash := sha256.New()
			w := bufio.NewWriterSize(hash, 64<<10)
			// One hash keeps one core busy, so most of the memory is left for the next arrays.
			err := r.Stream(ctx, job.Memory.Size()/4, func(values dtype.Values) error { return element.WriteRaw(w, values) })
			if err = cmp.Or(err, w.Flush()); err == nil {
				hash.Sum(d.Sum[:0])
			}
			return d, err
		}
	})
}
