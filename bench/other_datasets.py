"""Writes a second set of the benchmark's arrays. Usage: other_datasets.py DIR NAME ...

The names, types and codecs are those of datasets.py. The shapes, chunks and noise differ: no length is
a power of two, and chunks overhang the edges. A gain that shows only in the first set is not general.
"""

import sys

import numcodecs
import numpy as np
from datasets import ZSTD, Layouts, write
from zarr.codecs import BloscCodec, GzipCodec

VOLUME = (230, 610, 930)  # 249 MiB of uint16
FRAMES = (460, 610, 465)  # the same


def terraces(shape: tuple[int, int, int] = VOLUME) -> np.ndarray:
    """Slopes with flat steps and no noise: very compressible."""
    z, y, x = np.ogrid[: shape[0], : shape[1], : shape[2]]
    return (x // 3 * 7 + y * 11).astype("u2") + (z * z * 5 % 65536).astype("u2")


def cells(shape: tuple[int, int, int] = VOLUME) -> np.ndarray:
    """Bright spots on a dark ground, under shot noise that grows with the light."""
    rng = np.random.default_rng(11)
    y, x = np.ogrid[: shape[1], : shape[2]]
    out = np.empty(shape, "u2")
    for z in range(shape[0]):
        light = 12 + 2500 * np.maximum(np.sin(y / 19 + z / 31) * np.sin(x / 23 - z / 47), 0) ** 4
        out[z] = 100 + rng.poisson(light)
    return out


def sea() -> np.ndarray:
    """Daily sea temperature to a hundredth of a degree, with a constant on land: 255 MiB of float32."""
    rng = np.random.default_rng(12)
    lat, lon = np.ogrid[:241, :380]
    land = np.sin(lat / 17) + np.cos(lon / 29 + lat / 41) > 0.9
    out = np.empty((730, 241, 380), "f4")
    for day in range(len(out)):
        field = 28 * np.sin(lat / 76.4) + 3 * np.sin(day / 58.1) * np.cos(lat / 76.4) + 1.5 * np.sin(lon / 13 + day / 9)
        out[day] = np.where(land, -99, np.round(field + rng.laplace(0, 0.15, field.shape), 2))
    return out


def labels() -> np.ndarray:
    """1.7 million labels of 3 to 35 bytes, some of them beyond ASCII."""
    rng = np.random.default_rng(13)
    places = ["Ås", "Lima", "Zürich", "Ulaanbaatar", "São José dos Campos", "東京"]
    picks, numbers = rng.integers(0, len(places), 1_700_000), rng.integers(0, 10 ** rng.integers(1, 12, 1_700_000))
    return np.array([f"{places[p]}/{n}" if n else places[p] for p, n in zip(picks, numbers, strict=True)], np.dtypes.StringDType())


SHARDED = {"shards": (120, 210, 310), "chunks": (40, 70, 62)}
SEA_V2 = {"zarr_format": 2, "chunks": (45, 61, 127), "compressors": numcodecs.Blosc("lz4", 5, 1)}
LAYOUTS: Layouts = {
    "raw": (terraces, {"chunks": (120, 210, 310), "compressors": None}),
    "zstd": (terraces, {"chunks": (120, 210, 310), "compressors": ZSTD}),
    "shard": (terraces, {**SHARDED, "compressors": ZSTD}),
    "tiny": (terraces, {**SHARDED, "chunks": (12, 15, 31), "compressors": ZSTD}),
    "image": (cells, {**SHARDED, "compressors": ZSTD}),
    "bitshuffle": (cells, {**SHARDED, "compressors": BloscCodec(cname="zstd", clevel=3, shuffle="bitshuffle")}),
    "shuffle": (cells, {**SHARDED, "compressors": BloscCodec(cname="zstd", clevel=1, shuffle="shuffle")}),
    "gzip": (cells, {**SHARDED, "compressors": GzipCodec(level=5)}),
    "files": (terraces, {"chunks": (10, 27, 45), "compressors": ZSTD}),
    "maps": (lambda: cells(FRAMES), {"chunks": (1, 610, 465), "compressors": ZSTD}),
    "ramps": (lambda: terraces(FRAMES), {"chunks": (1, 610, 465), "compressors": ZSTD}),
    "floats": (sea, {"chunks": (45, 61, 127), "compressors": ZSTD}),
    "climate": (sea, SEA_V2),
    "fortran": (sea, {**SEA_V2, "order": "F"}),
    "bigendian": (lambda: sea().astype(">f4"), SEA_V2),
    "netcdf": (sea, {**SEA_V2, "filters": numcodecs.Shuffle(4), "compressors": numcodecs.Zlib(4)}),
    "packed": (sea, {**SEA_V2, "fill_value": 15, "filters": numcodecs.FixedScaleOffset(15, 100, "<f4", "<i2")}),
    "strings": (labels, {"chunks": (37_000,), "compressors": ZSTD}),
}

if __name__ == "__main__":
    write(LAYOUTS, *sys.argv[1:])
