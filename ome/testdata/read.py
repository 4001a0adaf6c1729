"""Prints what ome-zarr-py and zarr-python make of the images in the given folders."""

import json
import sys

import numpy as np
import zarr
from ome_zarr.io import parse_url
from ome_zarr.reader import Reader


def halved(fine, shape):
    """Returns the rounded means of blocks, which are short at odd edges."""
    sums, counts = fine.astype("f8"), np.ones(fine.shape)
    for axis, length in enumerate(shape):
        if length != fine.shape[axis]:
            starts = range(0, fine.shape[axis], 2)
            sums, counts = np.add.reduceat(sums, starts, axis), np.add.reduceat(counts, starts, axis)
    return np.rint(sums / counts)


def describe(folder):
    location = parse_url(folder)
    image = next(Reader(location)())
    levels = [np.asarray(level) for level in image.data]
    group = zarr.open_group(folder, mode="r")
    return {
        "Version": location.version,
        "Axes": "".join(axis["name"] for axis in image.metadata["axes"]),
        "Channels": image.metadata.get("channel_names"),
        "Scales": [steps[0]["scale"] for steps in image.metadata["coordinateTransformations"]],
        "Shapes": [group[str(i)].shape for i in range(len(levels))],
        "Finest": levels[0].ravel().tolist(),
        "Means": all(np.array_equal(halved(a, b.shape), b) for a, b in zip(levels, levels[1:], strict=False)),
    }


json.dump([describe(folder) for folder in sys.argv[1:]], sys.stdout)
