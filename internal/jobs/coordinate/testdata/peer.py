"""Writes datasets into a folder, and prints what xarray decodes and selects in them."""

import json
import sys
import warnings

import cftime
import numpy as np
import xarray as xr
import zarr

warnings.simplefilter("ignore")
folder = sys.argv[1]
rng = np.random.default_rng(1)
decoded, selected = [], []

# The type, xarray's fill value, other attributes, and stored values that have to occur.
CODINGS = [
    ("i2", -32767, {"scale_factor": 0.0018501293483403683, "add_offset": 260.63104}, []),
    ("i2", None, {"scale_factor": float(np.float32(0.01))}, []),
    ("u1", 255, {"add_offset": -0.1}, []),
    ("i4", None, {"scale_factor": [1e-7], "add_offset": [3.3], "missing_value": -99}, [-99]),
    (">i2", 0, {"scale_factor": -0.3, "add_offset": 1e6}, []),
    ("i1", -1, {"_Unsigned": "true"}, []),
    ("i2", -2, {"_Unsigned": "true", "scale_factor": 0.04, "add_offset": -20.5}, []),
    ("i2", None, {"_Unsigned": "true"}, []),
    ("u1", None, {"_Unsigned": "false"}, []),
    ("i2", -999, {"missing_value": [-998, -997]}, [-998, -997]),
    ("i2", None, {"missing_value": -999.0}, [-999]),
    ("i2", 7, {"missing_value": 1e20}, []),
    ("i2", None, {"missing_value": float("nan")}, []),
    ("i2", None, {}, [0]),
    ("u4", 4294967295, {}, []),
    ("i8", -9223372036854775806, {}, []),
    ("f4", 1e20, {}, [np.nan, np.inf]),
    ("f4", 9.969209968386869e36, {"missing_value": -9999}, [-9999]),
    ("f4", np.nan, {"missing_value": -9999.0}, [-9999, 0]),
    ("f4", np.nan, {}, [0]),
    ("f4", 0, {}, [-0.0]),
    ("f4", -1, {"scale_factor": 0.1, "add_offset": 7.0}, [np.nan]),
    ("f8", -1e300, {"scale_factor": 3.7}, [np.nan]),
    ("f2", -9, {}, []),
]
for version in (2, 3):
    variables, encoding = {}, {}
    for i, (kind, fill, _, special) in enumerate(CODINGS):
        t = np.dtype(kind)
        if t.kind == "f":
            data = rng.normal(0, 1000, 300).astype(t)
        else:
            data = rng.integers(max(np.iinfo(t).min, -(2**52)), min(np.iinfo(t).max, 2**52), 300).astype(t)
        for value in special + ([] if fill is None else [fill]):
            data[rng.integers(0, 300, 40)] = value
        variables[f"v{i}"], encoding[f"v{i}"] = ("x", data), {"_FillValue": fill}
    path = f"codings{version}"
    xr.Dataset(variables).to_zarr(f"{folder}/{path}", zarr_format=version, encoding=encoding, consolidated=False)
    group = zarr.open_group(f"{folder}/{path}")
    for i, (_, _, attrs, _) in enumerate(CODINGS):
        group[f"v{i}"].attrs.update(attrs)
    for name, v in xr.open_zarr(f"{folder}/{path}", consolidated=False, chunks=None).items():
        values = np.where(v.isnull(), np.nan, v).astype(v.dtype.newbyteorder("<"))
        decoded.append({"Path": f"{path}/{name}", "Type": values.dtype.name, "Hex": values.tobytes().hex()})


def dates(calendar, count, hours):
    return cftime.num2date(np.arange(count) * hours, "hours since 2022-12-20", calendar)


numbers = {
    "lat": np.arange(90, -90.1, -2.5),
    "y": np.arange(-50, 50, 0.1).round(1).astype("f4"),
    "level": np.array([1000, 925, 850, 700, 500, 250, 100, 10, 1], "i4"),
    "depth": np.cumsum(rng.uniform(0.01, 30, 40) ** 2),
    "id": np.arange(5, dtype="i8") * 2 + 2**60,
}
times = {
    "daily": xr.date_range("2022-12-20", periods=500),
    "noon": dates("noleap", 500, 24) + np.timedelta64(12, "h").item(),
    "hourly": dates("360_day", 4000, 3),
    "back": xr.date_range("2022-12-20", periods=2000, freq="6h")[::-1],
    "days": dates("julian", 3000, 4),
}
coordinates = numbers | times | {"station": ["Oslo", "Berlin", "São Paulo", "a,b"], "chars": np.array(["Oslo", "Berlin", "Rom"], "S"), "one": [2.5]}
ds = xr.Dataset({f"by_{name}": (name, np.arange(len(values))) for name, values in coordinates.items()}, coordinates)
ds = ds.assign_coords(month=ds.daily.dt.month, label=("level", list("abcdefghi")))
encoding = {"days": {"units": "days since 1850-01-01", "dtype": "f8"}, "chars": {"dtype": "S1"}}


def ask(dimension, where, result):
    selected.append({"Array": f"by_{dimension}", "Where": where, "Positions": result.values.ravel().tolist(), "Dropped": result.ndim == 0})


def sel(name, text, label, **options):
    ask(name, f"{name}={text}", ds[f"by_{name}"].sel({name: label}, **options))


for name, values in numbers.items():
    rising = values[0] < values[-1]
    for _ in range(30):
        own = [values.dtype.type(x) for x in rng.choice(values, 2)]
        low, high = sorted(own if name == "id" or rng.random() < 0.5 else rng.uniform(values.min(), values.max(), 2))
        sel(name, f"{low!s}", low, method="nearest")
        sel(name, f"[{high!s}, {low!s}]", [high, low], method="nearest")
        for text in (f"{low!s}:{high!s}", f"{high!s}..{low!s}"):
            sel(name, text, slice(low, high) if rising else slice(high, low))
        sel(name, f"{low!s}:", slice(low, None) if rising else slice(None, low))
sel("lat", "51.25", 51.25, method="nearest")
sel("lat", "92.4", 92.4, method="nearest")
sel("one", "2.5", 2.5)
sel("one", "2:3", slice(2, 3))
for name in times:
    for text in ("2023", "2023-03", "2023-03-01", "2023-03-01T12", "2023-03-01T12:00", "2023-03-01 12:00:00"):
        if name != "daily" or len(text) <= 10:
            sel(name, text, text)
            if ds[name].dtype == object:  # xarray drops the axis only for NumPy's dates, and we do in each calendar
                selected[-1]["Dropped"] = len(text) > 10
    for start, end in (("2023-03-01", "2023-06"), ("2022", "2023-01-01"), ("2023-03-01T06:00", "2023-03-04T12:00"), (None, "2023-01"), ("2023-12", None)):
        divider = ".." if "T" in str(start) else ":"
        forward = ds[f"by_{name}"].sortby(name).sel({name: slice(start, end)})
        ask(name, f"{name}={start or ''}{divider}{end or ''}", forward.sortby(forward))
sel("station", "Berlin", "Berlin")
sel("station", '[São Paulo,"a,b",Oslo]', ["São Paulo", "a,b", "Oslo"])
sel("chars", "Rom", b"Rom")
ask("daily", "month=2", ds.by_daily.set_xindex("month").sel(month=2))
ask("level", "label=c", ds.by_level.set_xindex("label").sel(label="c"))
for version in (2, 3):
    ds.to_zarr(f"{folder}/where{version}", zarr_format=version, encoding=encoding)
json.dump({"Decoded": decoded, "Selected": selected}, sys.stdout)
