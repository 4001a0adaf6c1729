"""Writes a folder of sources for each case, or checks the references that were made to them."""

import json
import sys
import warnings
from pathlib import Path

import fsspec
import netCDF4
import numpy as np
import xarray as xr
import zarr

warnings.simplefilter("ignore")
folder = Path(sys.argv[2])
rng = np.random.default_rng(1)
GRID = ("time", "lat", "lon")
PACKED = {"dtype": "i2", "scale_factor": 0.01, "add_offset": 280.0, "_FillValue": -32767}


def month(number, days=4):
    time = xr.date_range(f"2001-{number:02}-01", periods=days + 1, calendar="noleap")
    t = rng.normal(280, 5, (days, 6, 8))
    t[:, 0, :3] = np.nan
    ds = xr.Dataset(
        {
            "t2m": (GRID, t, {"grid_mapping": "crs", "valid_max": np.nan, "long_name": "température"}),
            "sst": (GRID, t.astype("f4")),
            "count": (GRID, rng.integers(0, 3, t.shape, "i4")),
            "co2": ("time", rng.random(days)),
            "time_bnds": (("time", "nv"), np.stack([time[:-1], time[1:]], 1)),
            "land": (("lat", "lon"), np.arange(48, dtype="i2").reshape(6, 8)),
            "crs": ((), np.int32(0)),
        },
        {"time": ("time", time[:-1], {"bounds": "time_bnds"}), "lat": np.arange(6.0), "lon": np.arange(8.0), "site": ("lat", list("abcdéf"))},
        {"title": "trial"},
    )
    ds.time.encoding.update(units=f"hours since 2001-{number:02}-01", dtype="f8")
    ds.t2m.encoding.update(PACKED)
    return ds


def chunked(ds, shape=(2, 3, 8), **encoding):
    for name in ("t2m", "sst", "count"):
        ds[name].encoding.update(chunksizes=shape, **encoding)
    return ds


def as_zarr(ds, path, version, **encoding):
    for name in ("t2m", "sst", "count"):
        ds[name].encoding.update(chunks=(2, 3, 8), **encoding)
    ds["count"][:2] = 0  # so that chunks are absent
    ds.sst[2:] = np.nan
    ds.to_zarr(path, zarr_format=version)


def by_hand(path, number, **options):
    """Big-endian values, and chunks and variables that were never written."""
    with netCDF4.Dataset(path, "w") as f:
        f.createDimension("time", 4 + 2 * number), f.createDimension("x", 6)
        f.createVariable("time", "i4", "time")[:] = np.arange(4 + 2 * number) + 10 * number
        for name, fill in (("marked", -9), ("unmarked", None)):
            f.createVariable(name, ">f4", ("time", "x"), fill_value=fill, endian="big", chunksizes=(2, 3), **options)[:2] = rng.random((2, 6))
        f.createVariable("never", "i2", ("time", "x"))
        late = f.createVariable("late", "i2", ("time", "x"))
        if number > 0:
            late[:] = 5
        f.createVariable("words", str, "time")[:] = np.array(["a", "", "ü" * number, "b"] + ["c", "d"] * number, object)


def write():
    def at(case, name):
        (folder / case).mkdir(exist_ok=True)
        return str(folder / case / name)

    for i, (uneven, last_short) in enumerate(zip((3, 5, 1), (4, 6, 3))):
        name = f"{3 - i} %41+é.nc"  # against the order of time
        chunked(month(i + 1, last_short), zlib=True, shuffle=True, complevel=i + 1).to_netcdf(at("netcdf4", name), unlimited_dims="time")
        month(i + 1, uneven).to_netcdf(at("contiguous", name))
        month(i + 1, uneven).to_netcdf(at("records", name), format="NETCDF3_64BIT", unlimited_dims="time")
        month(i + 1).to_netcdf(at("some-records", name), format="NETCDF3_CLASSIC", unlimited_dims=["time"] if i else [])
        month(i + 1)[["t2m"]].isel(time=0).to_netcdf(at("new-axis", name))
        by_hand(at("unwritten", name), i, zlib=True)
        as_zarr(month(i + 1), at("v2", f"{i}.zarr"), 2)
        as_zarr(month(i + 1), at("v3", f"{i}.zarr"), 3)
        as_zarr(month(i + 1), at("shards", f"{i}.zarr"), 3, shards=(4, 6, 8))
    chunked(month(1), zlib=True, shuffle=True, fletcher32=True).assign(double=lambda ds: ds.sst.astype("f8")).to_netcdf(
        at("checksums", "a.nc"), encoding={"double": {"zlib": True, "shuffle": True, "fletcher32": True}}
    )
    month(1).to_netcdf(at("one-classic", "a.nc"), format="NETCDF3_CLASSIC", unlimited_dims="time")

    month(1).to_netcdf(at("refused", "plain.nc"))
    chunked(month(1)).to_netcdf(at("refused", "even.nc"))
    chunked(month(1, 3)).to_netcdf(at("refused", "odd.nc"))
    chunked(month(2)).to_netcdf(at("refused", "next.nc"))
    chunked(month(2), (1, 3, 8)).to_netcdf(at("refused", "chunks.nc"))
    chunked(month(2), zlib=True).to_netcdf(at("refused", "codecs.nc"))
    for name, change in {"scale": {"scale_factor": 0.02}, "mark": {"_FillValue": -1}, "type": {"dtype": "i4"}}.items():
        ds = chunked(month(2))
        ds.t2m.encoding.update(change)
        ds.to_netcdf(at("refused", name + ".nc"))
    xr.Dataset({"v": (("y", "x"), np.zeros((400, 400)))}).to_netcdf(
        at("refused", "checksum.nc"), encoding={"v": {"zlib": True, "shuffle": True, "fletcher32": True}}
    )
    with netCDF4.Dataset(at("refused", "sparse.nc"), "w") as f:
        f.createDimension("y", 5000), f.createDimension("x", 1000)
        f.createVariable("v", "f4", ("y", "x"), chunksizes=(10, 1000))[0] = 1


def compare(case):
    parts = [xr.load_dataset(p, engine="zarr" if p.is_dir() else "netcdf4") for p in (folder / case).iterdir() if p.suffix != ".json"]
    parts.sort(key=lambda ds: ds.time.values.min())
    want = xr.concat(parts, "time", data_vars="all" if case == "new-axis" else "minimal", coords="minimal", compat="equals")
    path = folder / case / "refs.json"
    json.loads(path.read_text(), parse_constant=sys.exit)
    for got in xr.load_dataset(str(path), engine="kerchunk"), xr.load_dataset(folder / "read" / case, engine="zarr"):
        xr.testing.assert_identical(got, want)
    fs = fsspec.filesystem("reference", fo=str(path), asynchronous=True)
    assert set(zarr.open_group(zarr.storage.FsspecStore(fs, read_only=True), mode="r").array_keys()) == set(want.variables)


if sys.argv[1] == "write":
    write()
else:
    for case in sys.argv[3:]:
        print(case, file=sys.stderr)
        compare(case)
    print(len(sys.argv[3:]))
