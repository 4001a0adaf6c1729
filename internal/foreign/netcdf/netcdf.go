// Package netcdf presents netCDF files of every form, and other HDF5 files, as stores.
//
// It parses the classic forms itself, and has package hdf5 read the structure of the others.
package netcdf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/foreign"
	"github.com/zarr/zarr/store"
)

// ErrOtherFormat is matched when a file is of no format that this package knows of.
var ErrOtherFormat = errors.New("it is neither netCDF nor HDF5")

const (
	// Uncompressed values are presented in chunks of about slabBytes.
	slabBytes = 4 << 20
	// maxRank is HDF5's limit, and keeps a few bytes of a classic header from becoming a large document.
	maxRank = 32
)

var (
	netCDFEndings = []string{".nc", ".nc2", ".nc3", ".nc4", ".nc5", ".cdf", ".netcdf"}
	hdf5Endings   = []string{".h5", ".hdf5", ".he5", ".hdf", ".hd5", ".h5ad", ".nxs", ".nwb", ".loom"}
)

// HasName reports whether a name has one of the usual endings of such files.
func HasName(name string) bool { return endsIn(name, netCDFEndings) || endsIn(name, hdf5Endings) }

func endsIn(name string, endings []string) bool {
	return slices.Contains(endings, strings.ToLower(path.Ext(name)))
}

// Open presents the file at key, whatever its name, as a v3 group. The error
// matches [fs.ErrNotExist] only if there is no such object.
func Open(ctx context.Context, s store.Store, key string) (store.Store, error) {
	f, head, err := foreign.OpenFile(ctx, s, key)
	if err != nil {
		return nil, err
	}
	var presented store.Store
	if len(head) >= 4 && string(head[:3]) == "CDF" && classicNames[head[3]] != "" {
		presented, err = openClassic(ctx, f, head[3])
	} else if presented, err = openHDF5(ctx, f); errors.Is(err, ErrOtherFormat) {
		err = nameOther(head)
	}
	if err != nil && !errors.As(err, new(*fault.Corrupt)) { // which names the file itself
		err = fmt.Errorf("%s: %w", key, err)
	}
	return presented, err
}

// nameOther says what a file is that may have been taken for netCDF.
func nameOther(head []byte) error {
	for _, other := range []struct{ start, name string }{
		{"\x0e\x03\x13\x01", "HDF4"},
		{"GRIB", "GRIB"},
		{"BUFR", "BUFR"},
		{"\xcd\xf3\x00\x01", "NASA's CDF"},
		{"\xcd\xf2\x60\x02", "NASA's CDF"},
		{"\x1f\x8b", "compressed with gzip"},
		{"version https://git-lfs", "a pointer of Git LFS"},
	} {
		if bytes.HasPrefix(head, []byte(other.start)) {
			return fault.Refusal("it is " + other.name + ", which is not read; netCDF and HDF5 are")
		}
	}
	if len(head) == 0 {
		return fmt.Errorf("%w, but empty", ErrOtherFormat)
	}
	return ErrOtherFormat
}
