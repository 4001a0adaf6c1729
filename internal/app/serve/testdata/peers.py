"""`write DIR` makes stores without consolidated metadata; `read URL...` checks served ones."""

import sys

import numpy as np
import xarray as xr
import zarr


def dataset() -> xr.Dataset:
    values = np.random.default_rng(1).normal(size=(6, 8, 10)).astype("f4")
    values[:2] = np.nan  # chunks that are not stored
    return xr.Dataset(
        {"t": (("time", "y", "x"), values, {"units": "°C"})},
        {"time": np.arange("2025-01-01", "2025-01-07", dtype="M8[D]").astype("M8[ns]"), "x": np.arange(10)},
        {"title": "served"},
    )


def write(folder: str) -> None:
    layouts: dict[str, tuple[int, dict[str, tuple[int, ...]]]] = {
        "v2": (2, {"chunks": (1, 4, 5)}),
        "v3": (3, {"chunks": (1, 4, 5)}),
        "sharded": (3, {"chunks": (1, 4, 5), "shards": (2, 8, 10)}),
    }
    for name, (version, encoding) in layouts.items():
        for group in (None, "below"):
            dataset().to_zarr(f"{folder}/{name}", group=group, zarr_format=version, consolidated=False, encoding={"t": encoding})


def read(url: str) -> None:
    want = dataset()
    root = zarr.open_group(url, mode="r")
    assert sorted(root) == ["below", "t", "time", "x"], (url, sorted(root))
    for array in (root["t"], zarr.open_array(f"{url}/below/t", mode="r")):
        assert isinstance(array, zarr.Array)
        np.testing.assert_array_equal(array[:], want.t.values)
        np.testing.assert_array_equal(array[3, 5:7, 1:3], want.t.values[3, 5:7, 1:3])  # ranges of a shard
    xr.testing.assert_identical(xr.open_zarr(url, consolidated=True).load(), want)
    xr.testing.assert_identical(xr.open_dataset(f"{url}/below/", engine="zarr").load(), want)
    print("ok", url)


if sys.argv[1] == "write":
    write(sys.argv[2])
else:
    for each in sys.argv[2:]:
        read(each)
