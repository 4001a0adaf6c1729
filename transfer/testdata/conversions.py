"""Writes stores with xarray and zarr-python, and compares each NAME-* with NAME."""

import sys
import warnings
from pathlib import Path
from typing import Any

import numcodecs
import numpy as np
import xarray as xr
import zarr


def write_datasets(folder: Path) -> None:
    wave = np.arange(24.0).reshape(6, 4)
    wave[2:4] = np.nan  # a chunk that is not stored
    counts = np.arange(24, dtype="i4").reshape(6, 4)
    counts[:2] = 0  # real zeros, in a chunk that v3 does not store
    grid = ("time", "x")
    days = np.arange("2020-01-01", "2020-01-07", dtype="M8[D]").astype("M8[ns]")
    data = xr.Dataset(
        {
            "air": (grid, wave.astype("f4"), {"units": "°C"}),
            "packed": (grid, wave / 2),
            "flagged": (grid, wave),
            "unmasked": (grid, np.nan_to_num(wave)),
            "counts": (grid, counts),
            "land": (grid, counts > 10),
            "wave": (grid, wave * 1j),
            "seen": ("time", np.where(np.arange(6) == 3, np.datetime64("NaT", "ns"), days)),
            "lag": ("time", days - days[0]),
            "name": ("x", np.array(["Zürich", "", "東京", "d"], dtype=object)),
            "code": ("x", np.array(["ab", "", "c", "é"])),
            "tag": ("x", np.array([b"ab", b"", b"c", b"d"])),
            "crs": ((), 0, {"epsg": 4326}),
            "height": ((), 2.5),
        },
        coords={"time": days, "x": [0, 10, 20, 30]},
        attrs={"title": "sample", "range": [0.5, float("inf")]},
    )
    encoding: dict[str, dict[str, Any]] = {str(name): {"chunks": (2, 4)} for name in data if data[name].ndim == 2}
    encoding["packed"] |= {"dtype": "i2", "scale_factor": 0.5, "add_offset": 10.0, "_FillValue": -32767}
    encoding["flagged"] |= {"_FillValue": -9999.0}
    encoding["unmasked"] |= {"_FillValue": None}
    data.to_zarr(folder / "v2", zarr_format=2, encoding=encoding, consolidated=True)
    data.to_zarr(folder / "v3", zarr_format=3, encoding=encoding, consolidated=True)


def write_filters(folder: Path) -> None:
    group = zarr.create_group(folder / "filters", zarr_format=2)
    chains: list[tuple[str, list[Any], Any]] = [
        ("<i4", [numcodecs.Delta("<i4")], numcodecs.Zlib(1)),
        (">i4", [numcodecs.Delta(">i4", ">i2")], numcodecs.BZ2(1)),
        (">f8", [numcodecs.Shuffle(8)], numcodecs.LZ4()),
        ("<f8", [numcodecs.FixedScaleOffset(3, 10, "<f8", "<i2"), numcodecs.Delta("<i2")], numcodecs.GZip(1)),
        ("<f4", [numcodecs.Quantize(1, "<f4")], numcodecs.Blosc("zstd", 1, -1)),
        ("<f4", [numcodecs.BitRound(5), numcodecs.CRC32()], numcodecs.LZMA()),
        ("<f8", [numcodecs.AsType("<f4", "<f8")], numcodecs.Zstd(1)),
        ("|b1", [numcodecs.PackBits()], None),
    ]
    for i, (dtype, filters, compressor) in enumerate(chains):
        for order in ("C", "F"):
            array = group.create_array(
                f"{i}{order}", shape=(7, 5), chunks=(4, 3), dtype=dtype, filters=filters, compressors=compressor, order=order
            )
            array[:4] = (np.arange(20).reshape(4, 5) % 7 * 1.37).astype(dtype)


def compare(source: Path, copy: Path) -> None:
    if source.name == "filters":
        for name, array in zarr.open_group(source, mode="r").arrays():
            np.testing.assert_array_equal(zarr.open_array(copy / name, mode="r")[:], array[:], f"{copy.name}/{name}")
        return
    want, got = (xr.open_zarr(path, consolidated=True, chunks=None).load() for path in (source, copy))
    xr.testing.assert_identical(got, want)
    assert {name: got[name].dtype for name in got.variables} == {name: want[name].dtype for name in want.variables}, copy


def main(action: str, folder: Path) -> None:
    warnings.simplefilter("ignore")
    if action == "write":
        write_datasets(folder)
        write_filters(folder)
        return
    copies = list(folder.glob("*-*"))
    for copy in copies:
        print(copy.name, file=sys.stderr)
        compare(folder / copy.name.split("-")[0], copy)
    print(len(copies))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
