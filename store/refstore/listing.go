package refstore

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/stores/reference"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

const (
	// readAhead is how many partitions a listing asks for at once.
	readAhead = 4

	// An array with up to fewPartitions is not worth a listing of its files.
	fewPartitions = 4

	// maxProbes bounds the partitions of an array that are asked for without knowing that
	// they exist, or a shape alone could keep a listing busy for ever.
	maxProbes = 1 << 20
)

// list yields those of the chunks that are stored, in the order of their numbers.
func (f *parquetFolder) list(ctx context.Context, chunks chunkRange) iter.Seq2[reference.Item, error] {
	return func(yield func(reference.Item, error) bool) {
		numbers, err := f.candidates(ctx, chunks)
		if err != nil {
			yield(reference.Item{}, err)
			return
		}
		g := chunks.grid
		load := func(ctx context.Context, i int) (*partition, error) { return f.partition(ctx, g, numbers[i]) }
		next := 0
		for p, err := range budget.Ahead(ctx, readAhead, len(numbers), load) {
			if err != nil {
				yield(reference.Item{}, err)
				return
			}
			start := numbers[next] * g.recordSize
			next++
			for row := max(chunks.first-start, 0); row < min(p.rows, chunks.end-start); row++ {
				target, err := p.target(row)
				if errors.Is(err, fs.ErrNotExist) {
					continue
				}
				if !yield(reference.Item{Key: g.key(start + row), Target: target}, err) || err != nil {
					return
				}
			}
		}
	}
}

// candidates returns the sorted numbers of the partitions that may hold some of the chunks.
func (f *parquetFolder) candidates(ctx context.Context, chunks chunkRange) ([]int64, error) {
	if chunks.first == chunks.end {
		return nil, nil
	}
	first, last := chunks.first/chunks.grid.recordSize, (chunks.end-1)/chunks.grid.recordSize
	count := last - first + 1
	if count > fewPartitions && f.holder.Capabilities().List {
		numbers, err := f.existing(ctx, chunks.grid, first, last)
		if err == nil && int64(len(numbers)) < count {
			err = f.checkUnchanged(ctx)
		}
		// A bucket may allow reading and deny listing.
		if !errors.Is(err, fs.ErrPermission) {
			return numbers, reference.Required(err)
		}
	}
	if count > maxProbes {
		return nil, fault.FixedLimit("the number of an array's partitions in a store that cannot list them", maxProbes)
	}
	numbers := make([]int64, count)
	for i := range numbers {
		numbers[i] = first + int64(i)
	}
	return numbers, nil
}

// existing returns the sorted numbers, from first to last, of the partitions that the holder lists.
func (f *parquetFolder) existing(ctx context.Context, g *grid, first, last int64) ([]int64, error) {
	var numbers []int64
	folder, _ := meta.Split(f.partitionKey(g, first))
	for e, err := range f.holder.List(ctx, folder, store.ListOptions{}) {
		if err != nil {
			return nil, err
		}
		digits := strings.TrimSuffix(strings.TrimPrefix(e.Key, storekit.Prefix(folder)+partitionPrefix), partitionSuffix)
		if n, err := strconv.ParseInt(digits, 10, 64); err == nil && first <= n && n <= last && e.Key == f.partitionKey(g, n) {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return numbers, nil
}
