package location

import (
	"context"
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/foreign/netcdf"
	"github.com/zarr/zarr/internal/foreign/tiff"
)

// otherFormat returns the format that a name promises, if it is one that may be taken for netCDF.
func otherFormat(name string) string {
	switch strings.ToLower(path.Ext(name)) {
	case ".grib", ".grb", ".grib1", ".grb1", ".grib2", ".grb2":
		return "GRIB"
	case ".hdf4", ".h4", ".he4":
		return "HDF4"
	}
	return ""
}

// unwrittenFormat returns the format that a name promises, if it is one that no location is written in.
func unwrittenFormat(name string) string {
	if netcdf.HasName(name) {
		return "netCDF or HDF5"
	}
	if tiff.HasName(name) {
		return "TIFF"
	}
	switch ending := strings.ToLower(path.Ext(name)); ending {
	case ".parq", ".parquet":
		return "Parquet"
	case ".npy", ".npz":
		return "a file of NumPy's"
	case ".csv", ".tsv", ".png", ".jpg", ".jpeg", ".xlsx", ".tar":
		return strings.ToUpper(ending[1:])
	}
	return otherFormat(name)
}

// checkNewNames refuses to make a folder with the name of another format, on the way to p or at it.
// Below a folder named *.zarr, names are those of nodes, which promise nothing.
func (o *opener) checkNewNames(ctx context.Context, p place) error {
	for i, name := range p.names {
		if strings.HasSuffix(strings.ToLower(name), ".zarr") || isZipName(name) {
			break
		}
		format := unwrittenFormat(name)
		if format == "" {
			continue
		}
		if folder, err := o.isFolder(ctx, p.head(i+1)); err != nil {
			return err
		} else if !folder {
			return fault.Refusal(fmt.Sprintf("the name %s promises %s, but all formats other than Zarr are read-only: use a name such as %s.zarr",
				name, format, strings.TrimSuffix(name, path.Ext(name))))
		}
	}
	return nil
}

func (o *opener) isFolder(ctx context.Context, p place) (bool, error) {
	if p.isFile() {
		info, err := os.Stat(p.String())
		return err == nil && info.IsDir(), nil
	}
	s, err := o.elsewhere(ctx, p, false)
	if err != nil {
		return false, err
	}
	missing, err := isMissing(ctx, p, s)
	return !missing, err
}
