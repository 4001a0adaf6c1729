package inspect

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"iter"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/jobs/meaning"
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
//
// With [Options.Decode] it is that of the values as xarray decodes them, with NaN where one is missing. Dates
// are nanoseconds since 1970 if their calendar and their range allow it, and otherwise texts in ISO 8601.
func Digests(ctx context.Context, root *zarr.Node, o Options) iter.Seq2[Digest, error] {
	at := func(path string) Digest { return Digest{Path: path} }
	return arrayJob[Digest]{o, "", o.Decode, at, digest}.each(ctx, root)
}

func digest(job *scan.Job, d Digest, p part) task[Digest] {
	// One hash keeps one core busy, so most of the memory is left for the next arrays.
	memory := job.Memory.Size() / 4
	stored := scan.Select(p.array, p.picks)
	sum := func(ctx context.Context, r *scan.Reader) (Digest, error) {
		hash := sha256.New()
		w := bufio.NewWriterSize(hash, 64<<10)
		err := r.Stream(ctx, memory, func(values dtype.Values) error { return element.WriteRaw(w, values) })
		if err = cmp.Or(err, w.Flush()); err == nil {
			hash.Sum(d.Sum[:0])
		}
		return d, err
	}
	if !meaning.CountsTime(p.coding) {
		r := job.Reader(scan.Decode(stored, p.coding))
		return func(ctx context.Context) (Digest, error) { return sum(ctx, r) }
	}
	// The type of dates is known only once they have been read.
	return func(ctx context.Context) (Digest, error) {
		dates, err := meaning.Decode(ctx, stored, p.coding, memory/scan.ViewsAtOnce)
		if err != nil {
			return d, err
		}
		return sum(ctx, job.Reader(dates))
	}
}
