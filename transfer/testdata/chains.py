"""Writes v2 arrays with numcodecs alone, and has zarr-python read the copies NAME-* of each NAME."""

import base64
import json
import sys
import warnings
from pathlib import Path

import numcodecs
import numpy as np
import zarr

COUNT = np.arange(1, 25).reshape(4, 6)
ZLIB = {"id": "zlib", "level": 1}
BIG = [["a", ">i4"], ["b<", ">f8"]]
MIXED = [["a", ">i2"], ["b", "<f4"], ["c", ">M8[s]"]]

# The data type, the codecs and the order of each array.
ARRAYS = {
    "checksum_before_shuffle": ("<f8", [{"id": "fletcher32"}, {"id": "shuffle", "elementsize": 8}, ZLIB], "C"),
    "shuffle_too_wide": ("<i2", [{"id": "shuffle", "elementsize": 8}, ZLIB], "C"),
    "shuffle_last": ("<i4", [ZLIB, {"id": "shuffle", "elementsize": 4}], "C"),
    "shuffle_of_four": ("<i8", [{"id": "shuffle"}, ZLIB], "C"),
    "shuffle_of_items": ("<i8", [{"id": "shuffle", "elementsize": 0}, ZLIB], "C"),
    "blosc": ("<i4", [{"id": "blosc", "cname": "lz4", "clevel": 5, "shuffle": -1}], "F"),
    "lz4": ("<i4", [{"id": "lz4"}], "C"),
    "lzma": ("<i4", [{"id": "lzma"}], "C"),
    "zstd": ("<i4", [{"id": "zstd", "level": 1}], "C"),
    "big_struct": (BIG, [ZLIB], "C"),
    "mixed_struct": (MIXED, [{"id": "shuffle", "elementsize": 14}, ZLIB], "F"),
    "big_delta": (">i4", [{"id": "delta", "dtype": ">i4"}, ZLIB], "C"),
    "big_delta_fortran": (">u2", [{"id": "delta", "dtype": ">u2"}, ZLIB], "F"),
    "big_to_little_delta": (">i4", [{"id": "delta", "dtype": ">i4", "astype": "<i4"}, ZLIB], "C"),
    "crossed_delta": ("<i4", [{"id": "delta", "dtype": ">i4"}, ZLIB], "C"),
    "big_quantize": (">f8", [{"id": "quantize", "digits": 2, "dtype": ">f8"}, ZLIB], "C"),
    "big_astype": (">i4", [{"id": "astype", "encode_dtype": ">i2", "decode_dtype": ">i4"}, ZLIB], "C"),
    "big_scaled": (">f8", [{"id": "fixedscaleoffset", "offset": 0, "scale": 10, "dtype": ">f8", "astype": ">i2"}, ZLIB], "C"),
}


def encode(config: dict, data: bytes, itemsize: int) -> bytes:
    if config["id"] != "shuffle":
        return bytes(numcodecs.get_codec(config).encode(np.frombuffer(data, "u1")))
    size = config.get("elementsize", 4) or itemsize
    whole = len(data) // size * size  # HDF5 passes a tail through
    return bytes(numcodecs.Shuffle(size).encode(data[:whole])) + data[whole:]


def write(folder: Path) -> None:
    for name, (spelled, codecs, order) in ARRAYS.items():
        struct = isinstance(spelled, list)
        values = COUNT.astype([tuple(field) for field in spelled] if struct else spelled)
        document = {"zarr_format": 2, "shape": [4, 6], "chunks": [2, 6], "dtype": spelled, "order": order, "filters": codecs[:-1] or None, "compressor": codecs[-1]}
        document["fill_value"] = base64.b64encode(values[:1, 1:2].tobytes()).decode() if struct else 0
        (folder / name).mkdir()
        (folder / name / ".zarray").write_text(json.dumps(document))
        for row in range(2):
            data = values[2 * row : 2 * row + 2].tobytes(order)
            for config in codecs:
                data = encode(config, data, values.itemsize)
            (folder / name / f"{row}.0").write_bytes(data)


def compare(folder: Path) -> None:
    copies = sorted(folder.glob("*-*"))
    for path in copies:
        name = path.name.split("-")[0]
        try:
            array = zarr.open_array(path, mode="r")
            got = array[:]
        except Exception as error:
            raise AssertionError(path.name) from error
        want = COUNT % 2 == 1 if got.dtype == bool else COUNT.astype(str).astype(got.dtype) if got.dtype.kind in "TO" else COUNT.astype(got.dtype)
        assert got.tolist() == want.tolist(), (path.name, got)
        if got.dtype.names:
            assert array.fill_value.tolist() == want[0, 1].tolist(), (path.name, array.fill_value)
        if name in ("big_struct", "mixed_struct", "big_delta", "big_quantize") and array.metadata.zarr_format == 2:
            assert json.loads((path / ".zarray").read_text())["dtype"] == ARRAYS[name][0], path.name
    print(len(copies))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    {"write": write, "compare": compare}[sys.argv[1]](Path(sys.argv[2]))
