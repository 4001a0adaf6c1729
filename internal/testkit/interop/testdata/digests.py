"""Prints, as JSON, the SHA-256 of the values that one reader finds in each array.

usage: digests.py zarr-python|xarray|tensorstore FOLDER GROUP/ARRAY...
"""

import hashlib
import json
import sys
import warnings

import numpy as np

warnings.simplefilter("ignore")


def read(reader, folder, path):
    if reader == "tensorstore":
        import tensorstore

        driver = "zarr" if path.startswith("v2/") else "zarr3"
        return tensorstore.open({"driver": driver, "kvstore": {"driver": "file", "path": f"{folder}/{path}"}}).result().read().result()
    if reader == "xarray":
        import xarray

        group, name = path.rsplit("/", 1)
        return xarray.open_zarr(f"{folder}/{group}", consolidated=False, chunks=None)[name].values
    import zarr

    return zarr.open_array(f"{folder}/{path}", mode="r")[...]


def main(reader, folder, *paths):
    print(json.dumps({path: hashlib.sha256(np.ascontiguousarray(read(reader, folder, path)).tobytes()).hexdigest() for path in paths}))


main(*sys.argv[1:])
