"""Has ome-zarr-py write a plate of each version, whose first image has labels."""

import sys

import numpy as np
import zarr
from ome_zarr import writer
from ome_zarr.format import FormatV04, FormatV05

for fmt in FormatV04(), FormatV05():
    plate = zarr.open_group(f"{sys.argv[1]}/{fmt.version}", mode="w", zarr_format=fmt.zarr_format)
    writer.write_plate_metadata(plate, ["A", "B"], ["1"], ["B/1", "A/1"], fmt=fmt)
    values = np.arange(2 * 32 * 64, dtype="u2").reshape(2, 32, 64)
    for row, fields in ("A", ["0"]), ("B", ["1", "0"]):
        well = plate.require_group(row).require_group("1")
        writer.write_well_metadata(well, fields, fmt=fmt)
        for field in fields:
            writer.write_image(values, well.require_group(field), axes="cyx", scale_factors=[2], fmt=fmt)
    writer.write_labels(values[0] % 3, plate["B/1/1"], "cells", axes="yx", scale_factors=[2], fmt=fmt)
