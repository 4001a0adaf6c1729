"""Prints golden.json: what ml_dtypes makes of small floats, and NumPy of times."""

import json

import ml_dtypes
import numpy as np

rng = np.random.default_rng(1)
names = ["float16", "bfloat16"] + sorted(n for n in dir(ml_dtypes) if n.startswith("float"))
floats: list[dict[str, object]] = []
for name in names:
    dtype = np.dtype(getattr(ml_dtypes, name, name))
    info, unsigned = ml_dtypes.finfo(dtype), f"u{dtype.itemsize}"
    step = 1 if info.bits <= 8 else 509
    with np.errstate(invalid="ignore"):
        values = np.arange(0, 2**info.bits, step).astype(unsigned).view(dtype).astype("f8")
    low, high = np.log2([float(info.smallest_subnormal), float(info.max)])
    inputs = np.exp2(rng.uniform(low, high, 24)).astype("f4")
    floats.append({
        "type": name,
        "step": step,
        "max": float(info.max),
        "values": " ".join(map(repr, values.tolist())),
        "inputs": inputs.tolist(),
        "rounded": inputs.astype(dtype).view(unsigned).tolist(),
    })  # fmt: skip

times: list[dict[str, object]] = []
for unit in ["Y", "3Y", "M", "5M", "W", "D", "m", "s", "10s", "ms", "us", "25us", "ns", "ps", "fs", "as"]:
    limit = 300 if unit[-1] in "YMWD" else 10**8 if unit in ("m", "s", "10s") else 10**13
    counts = np.append(rng.integers(-limit, limit, 3), -1)
    texts = np.datetime_as_string(counts.view(f"M8[{unit}]"))
    times.append({"type": f"M8[{unit}]", "counts": counts.tolist(), "texts": texts.tolist()})

floats_text, times_text = (",\n".join(json.dumps(row) for row in rows) for rows in (floats, times))
print(f'{{"floats": [\n{floats_text}\n], "times": [\n{times_text}\n]}}')
