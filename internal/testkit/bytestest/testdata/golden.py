"""Writes testdata/golden.json for the bytes-to-bytes codecs. Usage: golden.py TENSORSTORE_PYTHON

Run it with a Python that has numcodecs. Only tensorstore builds blosc with snappy.
"""

import base64
import json
import lzma
import subprocess
import sys
from pathlib import Path

import numcodecs
import numpy as np

SNAPPY = """
import sys, numpy, tensorstore
data = numpy.frombuffer(sys.stdin.buffer.read(), "<u2")
compressor = {"id": "blosc", "cname": "snappy", "clevel": 5, "shuffle": int(sys.argv[1])}
metadata = {"shape": data.shape, "chunks": data.shape, "dtype": "<u2", "compressor": compressor}
array = tensorstore.open({"driver": "zarr", "kvstore": "memory://", "metadata": metadata}, create=True).result()
array[...] = data
sys.stdout.buffer.write(array.kvstore["0"])
"""


def sample(n):
    """The same as Sample in Go."""

    def byte(i):
        at = i % 9600
        return at**3 // 7 + at**2 // 3 if at < 96 else at % 6 * 40 + i // 9600 if at < 1200 else 0

    return bytes(byte(i) % 256 for i in range(n))


def entry(name, config, n, encoded):
    return {"id": name, "config": config, "length": n, "encoded": base64.b64encode(encoded).decode()}


def case(name, n, itemsize=1, **config):
    codec = numcodecs.get_codec({"id": name, **config})
    return entry(name, config, n, bytes(codec.encode(np.frombuffer(sample(n), f"S{itemsize}"))))


def snappy(n, shuffle):
    encoded = subprocess.check_output([sys.argv[1], "-c", SNAPPY, str(shuffle)], input=sample(n))
    return entry("blosc", {"cname": "snappy", "shuffle": shuffle, "typesize": 2}, n, encoded)


def blosc(n, itemsize, **config):
    made = case("blosc", n, itemsize, **config)
    made["config"]["typesize"] = itemsize
    return made


def save(package, cases):
    path = Path(__file__).parents[2] / package / "testdata/golden.json"
    path.parent.mkdir(exist_ok=True)
    path.write_text("[\n" + ",\n".join(json.dumps(c) for c in cases) + "\n]\n")


numcodecs.blosc.use_threads = False
DELTA = {"id": lzma.FILTER_DELTA, "dist": 2}
LZMA1 = {"id": lzma.FILTER_LZMA1, "lc": 1, "lp": 2}
LZMA2 = {"id": lzma.FILTER_LZMA2, "preset": 1}

save("blosc", [
    *(blosc(20480, 4, cname=c, shuffle=s) for c in ("blosclz", "lz4", "lz4hc", "zlib", "zstd") for s in (0, 1, 2)),
    *(snappy(2048, s) for s in (0, 1, 2)),
    *(blosc(size * 264, size, cname="lz4", shuffle=s) for size in (1, 2, 3, 8, 16, 24) for s in (1, 2)),
    *(blosc(4004, 4, cname="zstd", shuffle=s, blocksize=1024) for s in (1, 2)),
    *(blosc(70400, 2, cname="lz4", clevel=1, shuffle=s) for s in (1, 2)),
    blosc(20480, 1, cname="blosclz", clevel=9, shuffle=0),
    blosc(1024, 1, cname="lz4", shuffle=-1),
    blosc(1200, 300, cname="lz4", shuffle=1),
    blosc(200, 2, cname="lz4", clevel=0, shuffle=1),
    blosc(6, 2, cname="zstd", shuffle=2),
    *(case("shuffle", 240, elementsize=size) for size in (1, 2, 3, 8)),
])
save("compress", [
    *(case(name, 20000, level=level) for name in ("gzip", "zlib", "bz2", "zstd") for level in (1, 9)),
    case("zstd", 20000, level=3, checksum=True),
    case("zstd", 5, level=-5),
    case("lz4", 20000),
    case("lz4", 5, acceleration=9),
    *(case("lzma", 20000, check=check) for check in (-1, 0, 1, 10)),
    case("lzma", 20000, format=lzma.FORMAT_ALONE, preset=9),
    case("lzma", 20000, filters=[DELTA, LZMA2]),
    *(case("lzma", 20000, format=lzma.FORMAT_RAW, filters=[DELTA, last]) for last in (LZMA1, LZMA2)),
])
save("checksum", [
    *(case(name, n) for name in ("crc32", "crc32c", "adler32", "fletcher32", "jenkins_lookup3") for n in (1, 12, 13, 24, 801)),
    *(case(name, 30, location=at) for name in ("crc32", "crc32c", "adler32") for at in ("start", "end")),
    case("jenkins_lookup3", 30, initval=4000000000),
])
