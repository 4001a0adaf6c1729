"""Writes folders of sources, and compares each join with what xarray.concat makes of them."""

import json
import sys
import warnings
from pathlib import Path

import cftime
import numpy as np
import xarray as xr

warnings.simplefilter("ignore")
rng = np.random.default_rng(1)
LAT, LON = np.array([60.0, 50, 40]), np.arange(0.0, 360, 90)


def month(m, days=None, calendar="noleap", hour=12):
    days = range(1, 3 + m % 3) if days is None else days
    time = [cftime.datetime(2023, m, day, hour, calendar=calendar) for day in days]
    t = rng.normal(270 + 3 * m, 4 + m, (len(time), len(LAT), len(LON)))
    t[:, 0, 0] = np.nan
    variables = {
        "t2m": (("time", "lat", "lon"), t, {"units": "K"}),
        "last": (("lon", "time"), rng.integers(0, 99, (len(LON), len(time))).astype("i2")),
        "height": ("lat", LAT / 10),
    }
    coordinates = {"time": time, "lat": ("lat", LAT, {"units": "degrees_north"}), "lon": ("lon", LON, {"units": "degrees_east"})}
    return xr.Dataset(variables, coordinates, {"title": "months"})


def save(ds, path, way, **encoding):
    if way in (2, 3):
        ds.to_zarr(f"{path}.zarr", zarr_format=way, encoding=encoding)
    else:
        ds.to_netcdf(f"{path}.nc", format=way, encoding=encoding, unlimited_dims=["time"] if "time" in ds.dims and way == "NETCDF4" else None)


def packed(m):
    return {"dtype": "i2", "scale_factor": 0.002 * m, "add_offset": 270.0 + 3 * m, "_FillValue": -32767}


def mixed(folder, ways):
    for m, way in enumerate(ways, 1):
        time = {"units": f"{['days', 'hours', 'minutes'][m % 3]} since 2023-{m:02}-01 12:00", "dtype": "i4"}
        save(month(m), folder / f"{m}", way, t2m=packed(m), time=time)


def marks(folder):
    for m, (way, mark) in enumerate([(3, None), (2, -999.0), ("NETCDF4", 1e20), (3, np.nan)], 1):
        save(month(m), folder / f"{m}", way, t2m={"dtype": "f4", "_FillValue": mark})


def same_packing(folder):
    for m in (1, 2):
        save(month(m), folder / f"{m}", "NETCDF4", t2m=packed(3) | {"zlib": True})


def bounds(folder):
    for m, unit in ((1, "days"), (2, "hours")):
        # Only the bounds of the second need hours, and they have no units of their own.
        edges = np.array([[0, 1], [1, 2]]) if m == 1 else np.array([[-6, 18], [18, 42]])
        time = ("time", np.array([0, 1 if m == 1 else 24], "i4"), {"units": f"{unit} since 2023-0{m}-01", "bounds": "edges"})
        save(xr.Dataset({"edges": (("time", "nv"), edges.astype("f8")), "v": ("time", rng.random(2))}, {"time": time}), folder / f"{m}", "NETCDF4")


def descending(folder):
    for m in (1, 2, 3):
        save(month(4 - m).isel(time=slice(None, None, -1)), folder / f"{m}", 3)


def empty(folder):
    save(month(1).isel(time=slice(0)).assign_coords(time=("time", np.array([], "f8"), {"units": "days since 1999-01-01", "calendar": "noleap"})), folder / "1", "NETCDF4")
    for m in (2, 3):
        save(month(m), folder / f"{m}", "NETCDF4")


def scalars(folder):
    for m, way in enumerate([2, "NETCDF4", 3], 1):
        save(month(m, [1]).isel(time=0).drop_vars("height"), folder / f"{m}", way)


def members(folder):
    for n in (2, 10, 11):
        save(month(1), folder / f"run{n}", "NETCDF3_64BIT")


def stations(folder):
    for n, (way, names) in enumerate([("NETCDF4", ["Aachen", "Ulm"]), (3, ["Berlin"]), ("NETCDF4", ["Kiel", "Bad Ems"])], 1):
        save(xr.Dataset({"rain": ("station", rng.random(len(names)))}, {"station": np.array(names, object)}), folder / f"{n}", way)


def tree(folder):
    for m in (1, 2):
        ds = month(m)
        xr.DataTree.from_dict({"/": ds[["height", "time"]], "/below": ds[["t2m"]]}).to_netcdf(folder / f"{m}.nc")


CASES = {
    "netcdf_first": (lambda folder: mixed(folder, ["NETCDF4", 2, "NETCDF3_CLASSIC", 3]), "time"),
    "v2_first": (lambda folder: mixed(folder, [2, 3, "NETCDF4"]), "time"),
    "marks": (marks, "time"), "same_packing": (same_packing, "time"), "bounds": (bounds, "time"), "descending": (descending, "time"),
    "empty": (empty, "time"), "scalars": (scalars, "time"), "members": (members, "member"), "stations": (stations, "station"), "tree": (tree, "time"),
}


def load(path, **more):
    return xr.load_dataset(path, engine="zarr" if path.suffix == ".zarr" else "netcdf4", **more)


def expected(folder, dimension, **more):
    paths = sorted(folder.iterdir(), key=lambda path: int(path.stem.removeprefix("run")))
    parts = [load(path, **more) for path in paths[folder.name == "empty" :]]
    return xr.concat(parts, dimension, data_vars="minimal" if dimension in parts[0].dims else "all", coords="minimal", compat="equals")


command, root = sys.argv[1], Path(sys.argv[2])
if command == "write":
    for name, (write, _) in CASES.items():
        (root / name).mkdir()
        write(root / name)
    print(json.dumps({name: dimension for name, (_, dimension) in CASES.items()}))
else:
    for result in sys.argv[3:]:
        name, _, way = Path(result).stem.partition("-")
        for more in [{}, {"group": "below"}][: 1 + (name == "tree")]:
            got, want = load(root / result, **more), expected(root / name, CASES[name][1], **more)
            if way == "part":
                want = want[["t2m"]].sel(time=slice("2023-01-02", "2023-03-01"), lat=50, lon=[270, 0, 90]).assign_coords(lon=[-90, 0, 90])
                assert name != "netcdf_first" or got.t2m.encoding["chunks"] == (512, 3), got.t2m.encoding
            assert set(got.coords) == set(want.coords) and got.attrs == want.attrs, (result, got, want)
            xr.testing.assert_allclose(got, want, rtol=2e-7, atol=0)
            assert name != "same_packing" or got.t2m.encoding["dtype"] == "i2"
            assert not name.endswith("first") or got.t2m.dtype == "f4" and got.t2m.attrs == {"units": "K"}
    print(len(sys.argv[3:]))
