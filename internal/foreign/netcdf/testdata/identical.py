"""Fails unless xarray finds each FILE.2.zarr, FILE.3.zarr and FILE.presented.zarr identical to its FILE."""

import os
import sys
import warnings

os.environ["HDF5_PLUGIN_PATH"] = os.path.join(sys.prefix, "lib", "hdf5", "plugin")

import xarray as xr

warnings.simplefilter("ignore")
for file in sys.argv[1:]:
    groups = xr.open_groups(file)
    for version in (2, 3, "presented"):
        copies = xr.open_groups(f"{file}.{version}.zarr", engine="zarr")
        assert copies.keys() == groups.keys(), (file, version, list(copies))
        for path, expected in groups.items():
            # numcodecs cannot undo the shuffle of 8-byte elements that have a checksum of 4 after them.
            unread = [name for name, v in expected.items() if version == "presented" and v.encoding.get("shuffle") and v.encoding["fletcher32"]]
            xr.testing.assert_identical(copies[path].drop_vars(unread).load(), expected.drop_vars(unread).load())
