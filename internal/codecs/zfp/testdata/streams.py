"""Writes streams.json: what libzfp makes of the values that zfp_test.go expects."""

import json
import pathlib
import runpy

import numpy as np

here = pathlib.Path(__file__).resolve()
libzfp = runpy.run_path(here.parents[2] / "algorithm/zfpstream/testdata/libzfp.py")


def encode(values, mode="reversible", *settings, header=False):
    return libzfp["case"](values, mode, settings, header)["stream"]


ramp = np.arange(30, dtype="f4").reshape(5, 6)
edges = [-(2**31), -(2**30), -1, 0, 2**23, 2**30 - 1, 2**30, 2**31 - 1]
streams = {
    "ramp": encode(ramp),
    "ramp at rate 24": encode(ramp, "rate", 24),
    "ramp at precision 28": encode(ramp, "precision", 28),
    "ramp within 1e-6": encode(ramp, "accuracy", 1e-6),
    "ramp with header": encode(ramp, header=True),
    "flat ramp with header": encode(ramp.ravel(), header=True),
    "bits of ramp with header": encode(ramp.view("i4"), header=True),
    "seven": encode(np.array([7.0])),
    "int32 edges": encode(np.array(edges, "i4")),
    "int64 edges": encode(np.array([-(2**63), -1, 2**63 - 1], "i8")),
    "fractions": encode(np.array([1 + 2**-11, 1 + 3 * 2**-11, -1e6, 1 + 3 * 2**-8], "f4")),
}
here.with_suffix(".json").write_text(json.dumps(streams, indent=1) + "\n")
