"""Has xarray write datasets, and compares what the command makes of them with what xarray does."""

import csv
import hashlib
import io
import json
import os
import subprocess
import sys
import warnings

import numpy as np
import xarray as xr

warnings.simplefilter("ignore")
GOZARR = sys.argv[1]
os.chdir(sys.argv[2])
os.environ["GORACE"] = "atexit_sleep_ms=0"
rng = np.random.default_rng(1)


def run(*args, code=0):
    done = subprocess.run([GOZARR, *args], capture_output=True, check=False)
    assert done.returncode == code, (args, done.stdout, done.stderr)
    return done.stdout


def table(*args):
    return list(csv.DictReader(io.StringIO(run("read", "--format", "csv", *args).decode())))


def decoded(*args):
    return np.load(io.BytesIO(run("read", "--format", "npy", "--decode", *args)))


def iso(times):
    return [str(t.astype("M8[s]")) if isinstance(t, np.datetime64) else t.isoformat() for t in np.ravel(times)]


def dataset(calendar):
    edges = xr.date_range("2000-02-26", periods=7, calendar=calendar).values
    kelvin = rng.normal(280, 9, (6, 3, 8)).round(2)
    kelvin[:, 0, :2] = kelvin[4:] = np.nan  # the last chunk is not stored
    cube = ("time", "lat", "lon")
    return xr.Dataset(
        {"t2m": (cube, kelvin), "sst": (cube, kelvin.astype("f4")), "time_bnds": (("time", "nv"), np.stack([edges[:-1], edges[1:]], 1))},
        {
            "time": ("time", xr.date_range("2000-02-26T12", periods=6, calendar=calendar), {"bounds": "time_bnds"}),
            "lat": [50.0, 40.0, 30.0],
            "lon": ("lon", np.arange(0, 360, 45.0), {"units": "degrees_east"}),
        },
    )


def store(ds, path, version, scale, offset, mark, units):
    packing = {"dtype": "i2", "scale_factor": scale, "add_offset": offset, "_FillValue": mark, "chunks": (2, 3, 8)}
    ds = ds.copy()
    ds.time.encoding = {"units": units, "dtype": "f8"}
    ds.to_zarr(path, zarr_format=version, encoding={"t2m": packing, "sst": {"_FillValue": mark * 1e16}})
    return xr.load_dataset(path, engine="zarr")


def check_reading(path, ds):
    rows = table(f"{path}/t2m", "--where", "time=2000-02,lon=-50:50", "-s", "lat=0")
    part = ds.t2m.sel(time="2000-02", lat=50, lon=[315, 0, 45])
    assert [row["time"] for row in rows[::3]] == iso(part.time.values)
    assert [(row["lat"], row["lon"]) for row in rows[:3]] == [("50", "-45"), ("50", "0"), ("50", "45")]
    assert [row["value"] == "" for row in rows] == list(part.isnull().values.ravel())
    np.testing.assert_allclose([float(row["value"] or "nan") for row in rows], part.values.ravel(), rtol=1e-14)
    assert [row["value"] for row in table(f"{path}/time_bnds")] == iso(ds.time_bnds.values)
    assert json.loads(run("read", f"{path}/time", "--decode", "--format", "json")) == iso(ds.time.values)

    digests = {line[66:]: line[:64] for line in run("digest", path, "--decode").decode().splitlines()}
    for name in ("t2m", "sst", "time"):
        got, want = decoded(f"{path}/{name}"), ds[name].values
        if want.dtype == object:
            assert list(got) == iso(want)
            continue
        np.testing.assert_array_equal(got, want, strict=True)
        assert digests[name] == hashlib.sha256(got.tobytes()).hexdigest()


def check_stats(path, ds):
    found = {s["path"]: s for s in json.loads(run("stats", path, "--json", "--where", "lat=35:60", "-s", "time=1:"))["arrays"]}
    part = ds.sel(lat=[50, 40]).isel(time=slice(1, None))
    for name in ("t2m", "sst"):
        s, want = found[name], part[name].astype("f8")
        np.testing.assert_allclose([s["min"], s["max"], s["mean"]], [want.min(), want.max(), want.mean()], rtol=1e-7)
        assert (s["count"], s["missing_count"]) == (want.size, want.isnull().sum())
    assert [found["time"][what] for what in ("min", "mean", "max")] == iso(part.time.values[::2])
    assert found["time_bnds"]["max"] == iso(part.time_bnds.values)[-1]
    assert found["lon"]["count"] == 8


def check_writing(path, ds):
    for name, values in (("t2m", ds.t2m.values[::-1]), ("time", decoded(f"{path}/time")[::-1])):
        np.save("new.npy", values)
        run("write", f"{path}/{name}", "new.npy", "--decode")
    after = xr.load_dataset(path, engine="zarr")
    np.testing.assert_array_equal(after.t2m, ds.t2m[::-1])
    assert iso(after.time.values) == iso(ds.time.values[::-1])


for version, calendar in ((2, "noleap"), (3, "standard"), (2, "standard"), (3, "noleap")):
    source, path = dataset(calendar), f"{calendar}{version}.zarr"
    ds = store(source, path, version, 0.01, 273.15, -32767, "hours since 1900-01-01")
    check_reading(path, ds)
    check_stats(path, ds)
    store(source, f"other-{path}", 5 - version, -0.005, 280, 32000, "days since 2000-01-01")
    assert run("diff", path, f"other-{path}", "--decode") == b""
    check_stats(f"other-{path}", ds)
    check_writing(path, ds)

# Dates that datetime64[ns] cannot hold are text, and xarray's NaT is missing.
old = xr.date_range("1500-02-28", periods=2, calendar="standard", use_cftime=True)
xr.Dataset({"old": ("x", old), "gaps": ("x", np.array(["NaT", "2001-01-01"], "M8[ns]"))}).to_zarr("odd.zarr")
assert list(decoded("odd.zarr/old")) == ["1500-02-28T00:00:00", "1500-02-29T00:00:00"]
assert iso(decoded("odd.zarr/gaps")) == ["NaT", "2001-01-01T00:00:00"]
assert [row["value"] for row in table("odd.zarr/gaps")] == ["", "2001-01-01T00:00:00"]
assert json.loads(run("stats", "odd.zarr/gaps", "--json"))["min"] == "2001-01-01T00:00:00"

# netCDF classic keeps texts as characters.
xr.Dataset({"kind": ("station", ["hill", "=1+1"])}, {"station": ["Bern", "@Köln"]}).to_netcdf("classic.nc", format="NETCDF3_CLASSIC")
assert table("classic.nc/kind") == [{"station": "Bern", "value": "hill"}, {"station": "'@Köln", "value": "'=1+1"}]
