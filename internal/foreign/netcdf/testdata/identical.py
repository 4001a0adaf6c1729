"""Fails unless xarray finds each FILE.2.zarr and FILE.3.zarr identical to its FILE."""

import os
import sys
import warnings

os.environ["HDF5_PLUGIN_PATH"] = os.path.join(sys.prefix, "lib", "hdf5", "plugin")

import xarray as xr

warnings.simplefilter("ignore")
for file in sys.argv[1:]:
    groups = xr.open_groups(file)
    for version in (2, 3):
        copies = xr.open_groups(f"{file}.{version}.zarr", engine="zarr")
        assert copies.keys() == groups.keys(), (file, version, list(copies))
        for path, expected in groups.items():
            xr.testing.assert_identical(copies[path].load(), expected.load())
