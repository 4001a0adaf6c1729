"""Prints golden.jsonl: what zarr-python's scale_offset makes of seeded values."""

import json

import numpy as np
import zarr

rng = np.random.default_rng(1)

for dtype, offset, scale in [
    ("float16", 2.7, 3.3),
    ("float32", 5, 0.1),
    ("float64", -10, 0.1),
    ("int8", 50, -2),
    ("uint16", 0, 600),
    ("int64", -(2**60), 7),
    ("uint64", 0, 2**57),
]:
    values = rng.uniform(1, 100, 11).astype(dtype)
    if values.dtype.kind == "f":
        values[:2] = [np.nan, -np.inf]
    store, config = {}, {"offset": offset, "scale": scale}
    filters = [{"name": "scale_offset", "configuration": config}]
    array = zarr.create_array(store, shape=values.shape, dtype=dtype, filters=filters, compressors=None)
    array[:] = values
    row = {"config": config, "type": dtype, "values": values.tobytes().hex(), "stored": store["c/0"].to_bytes().hex(), "decoded": array[:].tobytes().hex()}
    print(json.dumps(row, separators=(",", ":")))
