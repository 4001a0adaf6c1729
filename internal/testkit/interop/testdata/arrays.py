"""Has zarr-python or tensorstore do a batch of jobs on arrays, and prints the results.

usage: arrays.py PEER ROOT JOBS.json [consolidate | consolidated]

Values travel as packed little-endian bytes, or as a list of byte strings where their
length varies; either way in base64. The folders v2 and v3 below ROOT are groups.
"""

import ctypes
import json
import shutil
import sys
import warnings
from base64 import b64decode, b64encode

import numpy as np

warnings.simplefilter("ignore")
peer, root, jobs_file, *mode = sys.argv[1:]


def encode(data):
    return b64encode(data).decode()


class ZarrPython:
    def __init__(self):
        import zarr

        zarr.config.set({"array.rectilinear_chunks": True})
        self.zarr = zarr
        self.groups = {}

    def create(self, job):
        store = self.zarr.storage.StorePath(self.zarr.storage.LocalStore(root), job["Path"])
        array = self.zarr.Array.from_dict(store, job["Create"])
        if job["Defaults"]:
            return self.zarr.create_array(
                f"{root}/{job['Path']}",
                shape=array.shape,
                dtype=array.metadata.dtype,
                zarr_format=array.metadata.zarr_format,
            )
        array.update_attributes({})  # stores the document in its own spelling
        return self.open(job)

    def open(self, job):
        if mode != ["consolidated"]:
            return self.zarr.open_array(f"{root}/{job['Path']}", mode="r+")
        group, name = job["Path"].split("/")
        if group not in self.groups:
            self.groups[group] = self.zarr.open_consolidated(f"{root}/{group}", mode="r")
        return self.groups[group][name]

    def describe(self, array):
        names = getattr(array.metadata, "dimension_names", None) or array.attrs.get("_ARRAY_DIMENSIONS")
        return {"Type": array.dtype.newbyteorder("<").str if array.dtype.kind != "T" else "|O", "Names": names, "Attributes": dict(array.attrs)}

    def read(self, array, job):
        values = np.asarray(array[...], dtype=array.dtype)
        if job["Kind"] == "string":
            return {"Strings": [encode((v or "").encode()) for v in values.ravel().tolist()]}
        if job["Kind"] == "bytes":
            return {"Strings": [encode(v or b"") for v in values.ravel().tolist()]}
        return {"Bytes": encode(values.astype(values.dtype.newbyteorder("<")).tobytes())}

    def write(self, array, job, box, shape, values):
        if values["Strings"]:
            items = [b64decode(v) for v in values["Strings"]]
            data = np.array([v.decode() for v in items] if job["Kind"] == "string" else items, dtype=array.dtype)
        else:
            data = np.frombuffer(b64decode(values["Bytes"]), array.dtype.newbyteorder("<")).astype(array.dtype)
        array[box] = data.reshape(shape)


class Tensorstore:
    """An array is a list of its fields, since tensorstore opens one at a time."""

    def __init__(self):
        import tensorstore

        self.ts = tensorstore

    def open(self, job, **more):
        spec = {"driver": "zarr3" if job["Path"].startswith("v3") else "zarr", "kvstore": f"file://{root}/{job['Path']}/", **more}
        context = self.ts.Context({"file_io_sync": False})
        specs = [{**spec, "field": name} for name in job["Fields"] or []] or [spec]
        return [self.ts.open(s, context=context).result() for s in specs]

    def create(self, job):
        metadata = job["Create"]
        if job["Defaults"]:
            metadata = {k: v for k, v in metadata.items() if k in ("shape", "dtype", "data_type")}
        return self.open(job, metadata=metadata, create=True, open=True)

    def describe(self, fields):
        return {"Names": fields[0].domain.labels if any(fields[0].domain.labels) else None}

    def width(self, field, job):
        return self.kind(field).itemsize * int(np.prod(field.shape[job["Rank"] :]))

    def kind(self, field):
        """Returns the NumPy type whose bytes are those of a value in Go."""
        other = {"int2": "i1", "int4": "i1", "char": "S1", "byte": "V1"}
        return np.dtype(other.get(field.dtype.name, field.dtype.numpy_dtype))

    def read(self, fields, job):
        columns = []
        for field in fields:
            values = field.read().result()
            # NumPy is told that a char or a byte has no size.
            data = values.astype(self.kind(field)).tobytes() if values.itemsize else ctypes.string_at(values.ctypes.data, values.size)
            columns.append(np.frombuffer(data, np.uint8).reshape(-1, self.width(field, job)))
        return {"Bytes": encode(np.hstack(columns).tobytes())}

    def write(self, fields, job, box, shape, values):
        rows = np.frombuffer(b64decode(values["Bytes"]), np.uint8).reshape(int(np.prod(shape)), -1)
        with self.ts.Transaction() as together:  # alone, a field's write can reset the others
            for field in fields:
                column, rows = np.hsplit(rows, [self.width(field, job)])
                data = np.frombuffer(column.tobytes(), self.kind(field)).reshape((*shape, *field.shape[job["Rank"] :]))
                if field.dtype.name in ("int2", "int4"):
                    data = data.astype(field.dtype.numpy_dtype)
                field.with_transaction(together)[box].write(data).result()


def run(library, job):
    array = library.create(job) if job["Create"] else library.open(job)
    result = library.describe(array)
    if not job["Create"]:
        result["Before"] = library.read(array, job)
    if patch := job["Write"]:
        box = tuple(map(slice, patch["Start"], patch["Stop"]))
        library.write(array, job, box, [s.stop - s.start for s in box], patch["Values"])
        result["After"] = library.read(array, job)
    return result


def main():
    library = ZarrPython() if peer == "zarr-python" else Tensorstore()
    results = {}
    with open(jobs_file, encoding="utf-8") as file:
        jobs = json.load(file)
    for job in jobs:
        try:
            results[job["Path"]] = run(library, job)
        except Exception as error:
            results[job["Path"]] = {"Error": repr(error)[:400]}
            shutil.rmtree(f"{root}/{job['Path']}", ignore_errors=True)  # so that the rest can be consolidated
    if mode == ["consolidate"] and peer == "zarr-python":
        for group in ("v2", "v3"):
            library.zarr.consolidate_metadata(f"{root}/{group}")
    json.dump(results, sys.stdout)


main()
