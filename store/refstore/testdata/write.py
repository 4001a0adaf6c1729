"""Writes the Parquet references in this folder. Run it here, with the Python of scripts/peers.sh."""

import json
import os

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from fsspec.implementations.reference import LazyReferenceMapper

pd.set_option("future.infer_string", False)  # fastparquet cannot write pandas' own strings


def zarray(shape, chunks):
    doc = {"zarr_format": 2, "shape": shape, "chunks": chunks, "dtype": "|u1", "fill_value": 0, "order": "C"}
    return json.dumps(doc | {"compressor": None, "filters": None})


# Partition 0 has paths, 1 has data, 2 is left out, and 3 is padded.
for engine in ["fastparquet", "pyarrow"]:
    refs = LazyReferenceMapper.create(os.path.abspath(f"{engine}.parq"), record_size=4, engine=engine)
    refs[".zgroup"] = refs["g/.zgroup"] = '{"zarr_format": 2}'
    refs["g/.zattrs"] = '{"missing": NaN}'
    refs["g/v/.zarray"] = zarray([3, 9], [1, 2])
    refs["g/v/0.0"] = ["a.nc", 0, 2]
    refs["g/v/0.1"] = ["sub/b.nc"]
    refs["g/v/0.3"] = ["a.nc", 7, 3]
    refs["g/v/0.4"] = b"raw"
    refs["g/v/1.0"] = "base64:AP8="
    refs["g/v/1.2"] = b""
    refs["g/v/2.2"] = ["a.nc", 4, 2]
    refs["g/v/2.4"] = b"last"
    refs.flush()

# One partition of the usual size.
refs = LazyReferenceMapper.create(os.path.abspath("usual.parq"), record_size=10000)
refs["v/.zarray"] = zarray([10000], [1])
for i in range(10000):
    refs[f"v/{i}"] = [f"data/{i // 100}.nc", i % 100, 1]
refs.flush()

# Partitions of two rows, as older or other writers leave them.
os.makedirs("odd", exist_ok=True)
for name, columns in {
    "only-paths": {"path": ["a.nc", None], "offset": [1, 0], "size": [2, 0]},
    "only-raw": {"raw": [b"base64:MTI=", None]},
    "only-offsets": {"offset": [1, 0], "size": [2, 0]},
    "no-path": {"path": [None, None], "offset": [1, 0], "size": [2, 0]},
    "no-offset": {"path": ["a.nc", None], "offset": [None, 0], "size": [2, 0]},
    "negative": {"path": ["http://u:SECRET@127.0.0.1/a?SECRET", None], "offset": [-1, 0], "size": [2, 0]},
    "outside": {"path": ["../outside", None], "offset": [0, 0], "size": [0, 0]},
}.items():
    pq.write_table(pa.table(columns), f"odd/{name}.parq", store_schema=False, write_statistics=False)
