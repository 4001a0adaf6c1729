package refstore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strconv"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/stores/reference"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// A parquetFolder reads the files of Parquet references.
type parquetFolder struct {
	holder store.Store
	folder string
	limit  int64 // on a file, and on what it decodes to
	cache  *reference.Cache[string, *partition]

	// The folder's .zmetadata, as it was opened.
	metadata []byte
	version  store.Version
}

func newParquetFolder(holder store.Store, folder string, limit int64) *parquetFolder {
	return &parquetFolder{holder: holder, folder: folder, limit: limit, cache: reference.NewCache[string, *partition](reference.DefaultCache)}
}

func (f *parquetFolder) metadataKey() string { return meta.Join(f.folder, meta.V2Consolidated) }

// A partition's name is its number between these.
const partitionPrefix, partitionSuffix = "refs.", ".parq"

func (f *parquetFolder) partitionKey(g *grid, number int64) string {
	return storekit.Prefix(f.folder) + storekit.Prefix(g.array) + partitionPrefix + strconv.FormatInt(number, 10) + partitionSuffix
}

func (f *parquetFolder) readMetadata(ctx context.Context) (text []byte, err error) {
	f.metadata, f.version, err = reference.Read(ctx, f.holder, f.metadataKey(), f.limit)
	return f.metadata, err
}

// checkUnchanged is due before a partition that is missing counts as empty. A writer
// starts by deleting the folder, and a disk that is not mounted has no files either.
func (f *parquetFolder) checkUnchanged(ctx context.Context) error {
	e, err := storekit.Stat(ctx, f.holder, f.metadataKey())
	if err == nil && (e.Version == "" || e.Version != f.version) {
		// Mirrors give the same bytes different versions.
		var now []byte
		if now, _, err = reference.Read(ctx, f.holder, f.metadataKey(), f.limit); err == nil && !bytes.Equal(now, f.metadata) {
			err = fmt.Errorf("%s has changed since it was opened", f.metadataKey())
		}
	}
	if err != nil {
		return fmt.Errorf("a partition of the references is missing, and may be lost: %w", reference.Required(err))
	}
	return nil
}

// partition returns one of an array's partitions. Its error never matches fs.ErrNotExist.
func (f *parquetFolder) partition(ctx context.Context, g *grid, number int64) (*partition, error) {
	key := f.partitionKey(g, number)
	return f.cache.Get(ctx, key, func() (*partition, int64, error) {
		p := &partition{key: key}
		data, _, err := reference.Read(ctx, f.holder, key, f.limit)
		if errors.Is(err, fs.ErrNotExist) {
			return p, p.size(), f.checkUnchanged(ctx)
		} else if err != nil {
			return nil, 0, err
		}
		err = p.decode(data, g.rows(number), g.recordSize, f.limit)
		if errors.Is(err, fault.ErrLimit) || errors.Is(err, errors.ErrUnsupported) {
			return nil, 0, fmt.Errorf("%s: %w", key, err)
		} else if err != nil {
			return nil, 0, &fault.Corrupt{Key: key, Err: err}
		}
		return p, p.size(), nil
	})
}
