"""Writes the .npy files beside it with NumPy."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np

warnings.simplefilter("ignore")  # NumPy warns of each version after the first
here = Path(__file__).parent
grid = np.arange(6).reshape(2, 3)


def records(fields: list[Any], align: bool = False) -> np.ndarray:
    """Returns two records: all ones, then all twos."""
    array = np.zeros(2, np.dtype(fields, align=align))
    array[0], array[1] = 1, 2
    return array


arrays: dict[str, np.ndarray] = {
    "scalar": np.array(2.5),
    "empty": np.zeros((0, 3), "u1"),
    "bool": np.array([True, False]),
    "half": grid.astype("<f2"),
    "big": grid.astype(">i4"),
    "fortran": np.asfortranarray(grid.astype("<i2")),
    "complex": np.array([1 + 2j], ">c8"),
    "datetime": np.array(["2001-02-03T04:05:06", "NaT"], "M8[s]"),
    "timedelta": np.array([3], "m8[10ms]"),
    "bytes": np.array([b"ab", b"c"]),
    "text": np.array(["né", "日"], ">U2"),
    "nested": records([("a", "u1"), ("b", [("c", "<f4", (2, 1)), ("d", "<i2", (1,))])]),
    "mixed": records([("a", ">i2"), ("b", "<i2")]),
    "titled": records([(("Air temperature", "t"), "<f4")]),
    "aligned": records([("a", "u1"), ("b", "<i4"), ("c", "u1")], align=True),
    "latin1": records([(name, "u1") for name in ["é", "it's", "'\"\\", "\t\a\xa0\u200b\U000e0001"]]),
    "utf8": records([("温度", "u1")]),
    "object": np.array(["a", 1], object),
    "object-field": records([("a", object)]),
}
for name, array in arrays.items():
    np.save(here / name, array)
with (here / "version2.npy").open("wb") as file:
    np.lib.format.write_array(file, grid.astype("u1"), version=(2, 0))
