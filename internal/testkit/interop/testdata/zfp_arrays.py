"""Has zarr-python write arrays with zfp into a folder, and prints as JSON what it reads back from each.

The peers lack zfpy, so numcodecs gets a stand-in that calls libzfp and imagecodecs. The registered
codec, which zarr-python lacks, is defined here from its specification.
"""

import base64
import importlib.metadata
import json
import pathlib
import runpy
import sys
import types
import warnings
from dataclasses import dataclass

import imagecodecs
import numpy as np

libzfp = runpy.run_path(pathlib.Path(__file__).resolve().parents[3] / "codecs/algorithm/zfpstream/testdata/libzfp.py")


def compress(values, write_header, tolerance=-1, rate=-1, precision=-1):
    assert values.dtype.str in ("<i4", "<i8", "<f4", "<f8")
    limits = {"accuracy": tolerance, "rate": rate, "precision": precision}
    mode, settings = next(((name, [limit]) for name, limit in limits.items() if limit >= 0), ("reversible", []))
    return base64.b64decode(libzfp["case"](values, mode, settings, write_header)["stream"])


def with_zfpy():
    """Imports numcodecs and zarr so that they find the stand-in."""
    sys.modules["zfpy"] = types.SimpleNamespace(
        compress_numpy=compress, decompress_numpy=imagecodecs.zfp_decode, mode_fixed_rate=2, mode_fixed_precision=3, mode_fixed_accuracy=4
    )
    version = importlib.metadata.version
    importlib.metadata.version = lambda name: "1.0.1" if name == "zfpy" else version(name)
    return importlib.import_module("numcodecs"), importlib.import_module("zarr")


warnings.simplefilter("ignore")
numcodecs, zarr = with_zfpy()
v3 = importlib.import_module("zarr.codecs.numcodecs")


@dataclass(frozen=True)
class Registered(zarr.abc.codec.ArrayBytesCodec):
    """The codec "zfp", for writing."""

    configuration: dict
    is_fixed_size = False

    def to_dict(self):
        return {"name": "zfp", "configuration": self.configuration}

    @classmethod
    def from_dict(cls, data):
        return cls(data["configuration"])

    def compute_encoded_size(self, *_):
        raise NotImplementedError

    async def _encode_single(self, chunk, spec):
        limits = {name: value for name, value in self.configuration.items() if name != "mode"}
        return spec.prototype.buffer.from_bytes(compress(np.ascontiguousarray(chunk.as_numpy_array()), False, **limits))


zarr.registry.register_codec("zfp", Registered)
rng = np.random.default_rng(1)
read = {}


def write(name, dtype, shape=(9, 11), chunks=(5, 6), values=None, **layout):
    values = rng.normal(0, 1000, shape).astype(dtype) if values is None else values
    a = zarr.create_array(f"{sys.argv[1]}/{name}", shape=shape, chunks=chunks, dtype=dtype, **layout)
    a[...] = values
    return a, values


def keep(name, values):
    values = np.asarray(values)
    read[name] = base64.b64encode(values.astype(values.dtype.newbyteorder("<")).tobytes()).decode()


def with_header(name, dtype, **layout):
    a, values = write(name, dtype, **layout)
    keep(name, a[...])
    return values


def in_v2(name, dtype, **layout):
    with_header("v2 " + name, dtype, zarr_format=2, **{"compressors": numcodecs.ZFPY()} | layout)


for dtype in ("i4", "i8", "f4", "f8", "M8[s]"):
    in_v2(dtype[:2], dtype)
    with_header("v3 " + dtype[:2], dtype, serializer=v3.ZFPY())
in_v2("rate", "f8", compressors=numcodecs.ZFPY(mode=2, rate=9.3))
in_v2("order F", "f4", order="F", chunks=(1, 6))
in_v2("order F and delta", "i4", order="F", filters=[numcodecs.Delta("<i4")])
in_v2("scaled", "f8", filters=[numcodecs.FixedScaleOffset(0, 10, "<f8", "<i4")])
in_v2("big-endian", ">f8", filters=[numcodecs.AsType("<f4", ">f8")])
in_v2("quantized", "f8", filters=[numcodecs.Quantize(2, "<f8", "<f4")])
in_v2("rounded", "f4", filters=[numcodecs.BitRound(8)])
in_v2("as a filter", "f4", filters=[numcodecs.ZFPY(tolerance=0.5)], compressors=numcodecs.Zstd())
with_header("v3 scalar", "f4", shape=(), chunks=(), serializer=v3.ZFPY())
with_header("v3 transposed", "f4", filters=[zarr.codecs.TransposeCodec(order=(1, 0))], serializer=v3.ZFPY(mode=3, precision=12))
with_header("v3 delta", "i4", filters=[v3.Delta(dtype="<i4")], serializer=v3.ZFPY())
with_header("v3 rounded", "f4", filters=[v3.BitRound(keepbits=8)], serializer=v3.ZFPY())
with_header("v3 sharded", "f8", shards=(10, 12), serializer=v3.ZFPY(tolerance=0.1))

# A stream without a header holds what one with a header does.
for rank in range(5):
    layout = {"shape": (7, 6, 9, 5)[:rank], "chunks": (5, 6, 5, 3)[:rank]}
    for mode, number, limit in [
        ("reversible", 4, {}),
        ("fixed_rate", 2, {"rate": 10.3}),
        ("fixed_precision", 3, {"precision": 19}),
        ("fixed_accuracy", 4, {"tolerance": 0.05}),
    ]:
        name = f"{mode} {rank}"
        values = with_header("v3 " + name, "f4", serializer=v3.ZFPY(mode=number, **limit), **layout)
        write("registered " + name, "f4", values=values, serializer=Registered({"mode": mode} | limit), **layout)
        read["registered " + name] = read["v3 " + name]

print(json.dumps(read))
