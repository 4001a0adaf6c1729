"""Prints, as JSON, streams that libzfp makes of seeded arrays, and what it decodes them to.

libzfp.py golden > golden.json    a few small ones
libzfp.py random SEED ROUNDS      every type, rank and mode, and noise in place of a stream
libzfp.py speed TYPE RANK MODE    a large one, with the least time that libzfp took to decode it

The library is the one under imagecodecs. It is called directly, since imagecodecs never leaves out all of a header.
"""

import base64
import ctypes
import hashlib
import itertools
import json
import pathlib
import sys
import time
from ctypes import c_double, c_int, c_size_t, c_uint, c_void_p

import numpy as np

TYPES = ["int32", "int64", "float32", "float64"]
MODES = ["reversible", "rate", "precision", "accuracy", "expert"]
FULL_HEADER = 7

lib = ctypes.CDLL(str(min(pathlib.Path(sys.prefix, "lib").glob("libzfp.*"))))


def call(name, *args, returns=c_size_t):
    function = getattr(lib, name)
    function.restype = returns
    result = function(*args)
    return c_void_p(result) if returns is c_void_p else result


def run(verb, values, data, mode, settings, header):
    """Compresses values into data, or the reverse, and returns the length of the stream."""
    scalar = TYPES.index(values.dtype.name) + 1
    lengths = [c_size_t(n) for n in reversed(values.shape)]
    field = call(f"zfp_field_{values.ndim}d", c_void_p(values.ctypes.data), scalar, *lengths, returns=c_void_p)
    bits = call("stream_open", c_void_p(data.ctypes.data), c_size_t(data.size), returns=c_void_p)
    stream = call("zfp_stream_open", bits, returns=c_void_p)
    if mode == "reversible":
        call("zfp_stream_set_reversible", stream)
    elif mode == "rate":
        call("zfp_stream_set_rate", stream, c_double(settings[0]), scalar, values.ndim, 0)
    elif mode == "precision":
        call("zfp_stream_set_precision", stream, c_uint(settings[0]))
    elif mode == "accuracy":
        call("zfp_stream_set_accuracy", stream, c_double(settings[0]))
    else:
        assert call("zfp_stream_set_params", stream, *settings, returns=c_int)
    if header:
        assert call("zfp_write_header" if verb == "compress" else "zfp_read_header", stream, field, FULL_HEADER)
    length = call("zfp_" + verb, stream, field)
    call("zfp_stream_close", stream)
    call("stream_close", bits)
    call("zfp_field_free", field)
    return length


def case(values, mode, settings, header, noise=None, repeats=1):
    blocks = np.prod([(n + 3) // 4 for n in values.shape])
    # libzfp checks no bounds, and a limit that is too low is no limit to it.
    longest = max(4**values.ndim * 130 + 20, settings[0] if mode == "expert" else 0)
    data = np.zeros(blocks * longest // 8 + 64, np.uint8)
    if noise:
        data[:] = np.packbits(noise.random(8 * data.size) < noise.choice([0.02, 0.2, 0.5, 0.9]))
    else:
        run("compress", np.ascontiguousarray(values), data, mode, settings, header)
    decoded = np.empty(values.shape, values.dtype)
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        length = run("decompress", decoded, data, mode, settings, header)
        times.append(time.perf_counter() - start)
    if mode == "reversible" and not noise:
        assert decoded.tobytes() == values.tobytes()
    found = {"type": values.dtype.name, "shape": values.shape, "mode": mode, "settings": settings, "header": header}
    found |= {"sha256": hashlib.sha256(decoded).hexdigest(), "stream": base64.b64encode(data[:length]).decode()}
    return found | ({"seconds": min(times)} if repeats > 1 else {})


def waves(rng, shape, noise):
    axes = np.meshgrid(*[np.arange(n) for n in shape], indexing="ij", sparse=True)
    return sum(np.sin(axis * rng.uniform(0.02, 0.2) + rng.uniform(0, 6)) for axis in axes) / len(shape) + rng.normal(0, noise, shape)


def random_values(rng, name, shape, special):
    """Returns smooth or rough values of any magnitude, some with empty blocks. special allows NaN and infinities."""
    t = np.dtype(name)
    kind = rng.integers(5)
    signal = np.clip(waves(rng, shape, rng.choice([0, 1e-4, 0.5])), -1, 1)
    if kind == 0:
        values = np.frombuffer(rng.bytes(signal.size * t.itemsize), t).reshape(shape).copy()
    elif t.kind == "i":
        values = np.ldexp(signal, int(rng.integers(1, 8 * t.itemsize - 1))).astype(t)
    elif kind == 1:
        values = np.round(signal * 100).astype(t)
    else:
        info = np.finfo(t)
        exponent = rng.choice(
            [0, 10, info.maxexp - 1, rng.integers(info.minexp - info.nmant, info.minexp + 70), rng.integers(info.minexp, info.maxexp)]
        )
        values = np.ldexp(signal, int(exponent)).astype(t)
    if t.kind == "f" and not special:
        values[~np.isfinite(values)] = np.finfo(t).max
    elif t.kind == "f" and rng.random() < 0.5:
        values.flat[rng.integers(values.size, size=4)] = [np.nan, np.inf, -np.inf, -0.0]
    if rng.random() < 0.3:
        values[rng.random(shape) < rng.choice([0.5, 0.98, 1])] = 0
    return values


def random_settings(rng, mode, rank):
    if mode == "rate":
        return [float(rng.choice([rng.uniform(0.25, 4), rng.uniform(4, 70), rng.integers(1, 33)]))]
    if mode == "precision":
        return [int(rng.integers(0, 70))]
    if mode == "accuracy":
        return [float(rng.choice([0, 5e-324, 1e-310, 1e-40, 2.0**-10, rng.uniform(0, 2), 10 ** rng.uniform(-9, 3), 1e30, 1e300]))]
    if mode == "expert":
        most = int(rng.choice([rng.integers(1, 24), rng.integers(1, 4**rank * 40), 16658]))
        exponent = int(rng.choice([-1075, -1074, rng.integers(-40, 10)]))
        # libzfp does not pad an empty block in the reversible mode, and then misreads its own stream.
        least = 1 if exponent < -1074 else int(rng.choice([1, rng.integers(1, min(most, 3000) + 1)]))
        return [least, most, int(rng.integers(1, 65)), exponent]
    return []


def random_case(rng, name, rank, mode, longest, noise=False):
    shape = tuple(int(n) for n in rng.integers(1, longest + 1, rank))
    settings = random_settings(rng, mode, rank)
    if noise and mode == "expert":
        settings[0] = int(rng.integers(0, min(settings[1], 300) + 1))
    values = random_values(rng, name, shape, mode == "reversible")
    return case(values, mode, settings, not noise and bool(rng.integers(2)), rng if noise else None)


def golden():
    rng = np.random.default_rng(1)
    for i, (name, mode) in enumerate(itertools.product(TYPES, MODES)):
        for rank in (1 + i % 4, 1 + (i + 2) % 4):
            # Empty streams test little, and long ones do not belong in the repository.
            found = (random_case(rng, name, rank, mode, [40, 9, 6, 5][rank - 1]) for _ in itertools.count())
            yield next(c for c in found if 60 < len(c["stream"]) < [400, 400, 900, 2400][rank - 1])


def random(seed, rounds):
    rng = np.random.default_rng(int(seed))
    for i, name, rank, mode in itertools.product(range(int(rounds)), TYPES, range(1, 5), MODES):
        yield random_case(rng, name, rank, mode, [300, 30, 13, 7][rank - 1], noise=i % 4 == 3)


def speed(name, rank, mode):
    rank = int(rank)
    values = 20 * waves(np.random.default_rng(1), [[1 << 18], [512] * 2, [64] * 3, [16, 16, 32, 32]][rank - 1], 1e-3)
    values = (values * {"int32": 1e6, "int64": 1e15}.get(name, 1)).astype(name)
    settings = {"reversible": [], "rate": [8], "precision": [16], "accuracy": [1e-2]}[mode]
    yield case(values, mode, settings, True, repeats=30)


if __name__ == "__main__":
    cases = {"golden": golden, "random": random, "speed": speed}[sys.argv[1]](*sys.argv[2:])
    print("[\n" + ",\n".join(map(json.dumps, cases)) + "\n]")
