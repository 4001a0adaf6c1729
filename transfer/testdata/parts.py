"""Writes a dataset in both versions, or checks the parts and roundings that were copied of it."""

import sys
import warnings
from pathlib import Path

import numpy as np
import xarray as xr
import zarr

warnings.simplefilter("ignore")
folder = Path(sys.argv[2])


def write():
    rng = np.random.default_rng(1)
    lat, lon = np.arange(60.1, 0, -10), np.arange(0, 360, 30)
    time = xr.date_range("2023-01-20T12", periods=20, calendar="noleap")
    grid = ("time", "lat", "lon")
    t = rng.normal(280, 5, (20, 7, 12))
    t[:, 0, :3] = np.nan
    ds = xr.Dataset(
        {
            "t2m": (grid, t, {"grid_mapping": "crs"}),
            "sst": (grid, t.astype("f4")),
            "ice": (grid, t.astype("f4")),
            "seen": ("time", 19000 + rng.random(20), {"units": "days since 1970-01-01"}),
            "crs": ((), 0),
            "lon_bnds": (("lon", "side"), np.stack([lon - 15.1, lon + 14.9], 1)),
        },
        {
            "time": time,
            "lat": ("lat", lat.astype("f4"), {"units": "degrees_north"}),
            "lon": ("lon", lon.astype("u2"), {"units": "degrees_east", "bounds": "lon_bnds", "valid_range": [0, 360]}),
            "zone": ("lat", list("abcdefg")),
            "member": ("run", [1.1, 2.2]),
        },
    )
    for version in (2, 3):
        ds.to_zarr(folder / f"v{version}", zarr_format=version, encoding={
            "t2m": {"dtype": "i2", "scale_factor": 0.01, "add_offset": 273.15, "_FillValue": -32767, "chunks": (4, 7, 12)},
            "sst": {"_FillValue": 1e20}, "ice": {"missing_value": -9999.0, "_FillValue": None},
            "time": {"dtype": "f8", "units": "hours since 1900-01-01", "chunks": (3,)}, "lon": {"chunks": (1,)},
        })


def compare(source, name, got):
    ds, stored = xr.load_dataset(source, engine="zarr"), zarr.open_group(folder / name)
    match name.split("-")[1]:
        case "point":
            xr.testing.assert_identical(got, ds.isel(lat=1, lon=11).sel(time=slice("2023-02", "2023-02")))
        case "zone":
            xr.testing.assert_identical(got, ds.isel(lat=[4, 1], run=0))
        case "seam":
            assert set(got.variables) == {"t2m", "crs", "lon_bnds", "time", "lat", "lon", "zone"}, got
            want = ds.isel(lat=[1, 2, 3], lon=[10, 11, 0, 1])
            np.testing.assert_array_equal(got.t2m, want.t2m)
            np.testing.assert_array_equal(got.lon, [-60, -30, 0, 30])
            np.testing.assert_allclose(got.lon_bnds[:, 0], got.lon - 15.1)
            assert "valid_range" not in got.lon.attrs and "coordinates" not in stored.attrs
        case "series":
            xr.testing.assert_identical(got, ds)
            assert [stored[v].chunks for v in ("t2m", "time", "lat", "zone", "seen")] == [(5, 2, 12), (20,), (7,), (7,), (5,)]
        case "rounded" | "codecs" as way:
            xr.testing.assert_identical(got.drop_vars(["sst", "ice"]), ds.drop_vars(["sst", "ice"]))
            for variable, bits in {"sst": 7, "ice": 3 if way == "rounded" else 7}.items():
                xr.testing.assert_allclose(got[variable], ds[variable], rtol=2.0 ** -(bits + 1))
                values = got[variable].values[:, 1:]
                assert not (values.view("u4") & (1 << 23 - bits) - 1).any()


if sys.argv[1] == "write":
    write()
else:
    for name in sys.argv[3:]:
        compare(folder / name[:2], name, xr.load_dataset(folder / name, engine="zarr"))
    print(len(sys.argv[3:]))
