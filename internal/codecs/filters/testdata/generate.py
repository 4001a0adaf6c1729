"""Prints golden.jsonl: what numcodecs and zarr-python make of seeded values.

Usage: generate.py [COUNT] > golden.jsonl
"""

import json
import sys
import warnings

import numcodecs
import numpy as np
import zarr

COUNT = int(sys.argv[1]) if len(sys.argv) > 1 else 11
rng = np.random.default_rng(1)
warnings.simplefilter("ignore")


def through_zarr(config, values):
    store = {}
    settings = {key: value for key, value in config.items() if key != "id"}
    filters = [{"name": "numcodecs." + config["id"], "configuration": settings}]
    array = zarr.create_array(store, shape=values.shape, chunks=values.shape, dtype=values.dtype, filters=filters, compressors=None)
    array[:] = values
    return store["c/0"].to_bytes(), array[:]


def emit(codec, values, v3=False):
    config = codec.get_config()
    if v3:
        stored, decoded = through_zarr(config, values)
    else:
        encoded = codec.encode(values)
        stored, decoded = encoded.tobytes(), codec.decode(encoded)
    row = {"config": config, "type": values.dtype.str, "v3": v3, "values": values.tobytes().hex(), "stored": stored.hex(), "decoded": decoded.tobytes().hex()}
    print(json.dumps(row, separators=(",", ":")))


def both(codec, values):
    emit(codec, values)
    if ">" not in json.dumps(codec.get_config()):
        emit(codec, values, v3=True)


def uniform(dtype, low=0.0, high=100.0):
    return rng.uniform(low, high, COUNT).astype(dtype)


def special(dtype):
    values = uniform(dtype, -50, 50)
    values[:5] = [np.nan, np.inf, -np.inf, -0.0, np.finfo(dtype).smallest_subnormal * 3]
    return values


for name in ["i1", "<u2", ">i4", "<i8", "<u8"]:
    both(numcodecs.Delta(name), np.frombuffer(rng.bytes(COUNT * np.dtype(name).itemsize), name))
for pair in ["<i8 i1", "u1 <i4", "<u4 >i2", ">i2 <i2", "<f2 <f2", "<f4 <f4", ">f8 <f8", "<f8 <f4", "<f4 <f8", "<f4 <f2", "<f4 <i2", "<f4 <i4", "<i4 <f4"]:
    dtype, astype = pair.split()
    both(numcodecs.Delta(dtype, astype), uniform(dtype))

for pair in ["<f8 <i2", "<f4 <u2", "<f2 <i4", ">f4 >i2", "<f4 <f4", "<f8 <f2", "<f4 <f8", "<i4 <i2", "<u2 <u8", "<i8 <f4"]:
    dtype, astype = pair.split()
    for offset, scale in [(3, 7), (2.7, 10), (1, 33.3)]:
        emit(numcodecs.FixedScaleOffset(offset, scale, dtype, astype), uniform(dtype, 3))
both(numcodecs.FixedScaleOffset(-0.1, 0.7, "<f4", "u1"), uniform("<f4"))
both(numcodecs.FixedScaleOffset(0, 1, "<f8", "i1"), np.array([0.5, 1.5, 2.5, -0.5, -1.5]))
both(numcodecs.FixedScaleOffset(2**60, 0.5, "<i8", "u1"), uniform("<i8") + 2**60)
both(numcodecs.FixedScaleOffset(1, 10, "<f4"), special("<f4"))

for dtype, digits in [("<f2", 1), ("<f4", -1), ("<f4", 3), (">f4", 0), ("<f8", 10)]:
    both(numcodecs.Quantize(digits, dtype), special(dtype))
emit(numcodecs.Quantize(2, "<f8", ">f2"), special("<f8"))
emit(numcodecs.Quantize(2, "<f4", ">f4"), special("<f4"))

for dtype, keepbits in [("<f2", 3), ("<f4", 1), ("<f4", 22), ("<f4", 23), ("<f8", 30)]:
    both(numcodecs.BitRound(keepbits), special(dtype))
emit(numcodecs.BitRound(0), uniform("<f4"))

for count in [1, 8, COUNT]:
    both(numcodecs.PackBits(), np.append(rng.random(count - 1) < 0.5, True))

for pair in ["<f8 <f4", "<f8 <f2", "<f2 >f8"]:
    dtype, astype = pair.split()
    both(numcodecs.AsType(astype, dtype), special(dtype))
for pair in ["<f4 i1", "<i8 <i2", "i1 >i8", "<i2 <f2", "<c16 >c8", "<M8[s] <i4"]:
    dtype, astype = pair.split()
    both(numcodecs.AsType(astype, dtype), uniform("<f8", -100).astype(dtype))
both(numcodecs.AsType("<f4", "<i8"), np.array([2**60 + 2**36 + 1, -(2**53) - 1]))
both(numcodecs.AsType("<i2", "?"), np.array([True, False]))
both(numcodecs.AsType("?", "<f4"), np.array([1, 0], "<f4"))

for dtype, astype in [("<U3", "u1"), (">U3", ">i2")]:
    emit(numcodecs.Categorize(["a", "Ā", "xyz", "a"], dtype, astype), np.array(["xyz", "", "a", "Ā"], dtype))
