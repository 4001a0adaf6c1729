"""Has xarray, zarr-python or netCDF4 do one thing with a dataset, and prints the result as JSON.

usage: datasets.py COMMAND ARGUMENT...
"""

import json
import sys
import warnings

import numpy as np

warnings.simplefilter("ignore")


def write(folder):
    """Writes the sample in each version, with xarray's own choice of encoding."""
    import xarray as xr

    nan = np.nan
    dataset = xr.Dataset(
        {
            "temperature": (("time", "station"), np.array([[0, 1.5], [nan, 3], [nan, nan]], "f4"), {"units": "°C"}),
            "rain": (("time", "station"), [[0, 0.5], [nan, 2], [nan, nan]]),
            "open": ("station", [True, False]),
            "note": ("station", np.array(["", "très haut"], object)),
            "height": ((), 2.0),
        },
        {"time": np.array(["2024-02-28", "2024-02-29", "2024-03-01"], "M8[ns]"), "station": ["Zürich", "東京"]},
        {"title": "Weather", "limit": nan},
    )
    encoding = {"temperature": {"chunks": (1, 2)}, "rain": {"dtype": "i2", "scale_factor": 0.5, "_FillValue": -1}}
    for version in (2, 3):
        path = f"{folder}/v{version}"
        dataset.to_zarr(path, zarr_format=version, consolidated=True, encoding=encoding)
        dataset[["open"]].to_zarr(path, group="site/north", mode="a", zarr_format=version, consolidated=True)


def read(*paths):
    """Returns each variable of each dataset as "dimensions: values". A path may end in #group."""
    import xarray as xr

    results = []
    for location in paths:
        path, _, group = location.partition("#")
        dataset = xr.open_zarr(path, group=group or None, consolidated=True, chunks=None)
        result = {"@" + name: str(value) for name, value in dataset.attrs.items()}
        for name, variable in dataset.variables.items():
            values = variable.values.astype("M8[h]") if variable.dtype.kind == "M" else variable.values
            result[name] = ",".join(variable.dims) + ": " + "|".join(map(str, values.ravel()))
        results.append(result)
    return results


def members(*paths):
    """Returns what the consolidated metadata of each group says of the nodes below it."""
    import zarr

    def describe(node):
        attributes = {k: v for k, v in node.attrs.items() if not k.startswith("_")}
        return f"{list(getattr(node, 'shape', []))} {json.dumps(attributes, sort_keys=True)}"

    groups = [zarr.open_consolidated(path, mode="r") for path in paths]
    return [{name: describe(node) for name, node in group.members(max_depth=None)} for group in groups]


def outdate(*paths):
    """Consolidates each group, and then changes its arrays behind the copy's back."""
    import zarr

    for path in paths:
        zarr.consolidate_metadata(path)
        group = zarr.open_group(path, use_consolidated=False)
        del group["deleted"]
        group.create_array("rechunked", data=np.arange(8, dtype="i2"), chunks=(8,), overwrite=True)
        group["shrunk"].resize((2,))
        group["grown"].append(np.array([8, 9], "i2"))
        group["annotated"].attrs["note"] = "new"
        group.create_array("added", data=np.arange(2, dtype="i2"))


def netcdf(path):
    """Writes a netCDF-4 file, and returns each variable's values and where h5py finds its chunks."""
    import h5py
    import netCDF4

    rng = np.random.default_rng(1)
    with netCDF4.Dataset(path, "w") as file:
        file.createDimension("time", None)
        file.createDimension("x", 11)
        for name, kind, options in [
            ("plain", "f8", {}),
            ("deflated", "f4", {"compression": "zlib", "shuffle": True}),
            ("checked", ">i2", {"fletcher32": True, "endian": "big"}),
        ]:
            variable = file.createVariable(name, kind, ("time", "x"), chunksizes=(3, 4), fill_value=-99, **options)
            variable[:3] = rng.uniform(-50, 50, (3, 11))
            variable[6:8, 5:] = rng.uniform(-50, 50, (2, 6))
    with netCDF4.Dataset(path) as file:
        file.set_auto_mask(False)
        result = {name: {"Values": variable[:].ravel().tolist()} for name, variable in file.variables.items()}
    with h5py.File(path) as file:
        for name, entry in result.items():
            chunks = [file[name].id.get_chunk_info(i) for i in range(file[name].id.get_num_chunks())]
            entry["Manifest"] = {
                f"{c.chunk_offset[0] // 3}.{c.chunk_offset[1] // 4}": {"path": "../data.nc", "offset": c.byte_offset, "length": c.size}
                for c in chunks
            }
    return result


def objects(theirs, ours):
    """Writes v2 chunks with the object codecs that only numcodecs has, and decodes ours."""
    import numcodecs

    words = np.array(["a", "", "日本"], object)
    lists = np.array([np.array(v, "<i4") for v in ([1, -2], [], [3])], object)
    results = {}
    for name, codec, values in [
        ("json2", numcodecs.JSON(), words),
        ("categorize", numcodecs.Categorize(["a", "日本"], object), words),
        ("vlen-array", numcodecs.VLenArray("<i4"), lists),
    ]:
        with open(f"{ours}/{name}/.zarray", encoding="utf-8") as file:
            document = json.load(file)
        with open(f"{ours}/{name}/0", "rb") as file:
            decoded = numcodecs.get_codec(document["filters"][0]).decode(file.read())
        results[name] = json.dumps([np.asarray(v).tolist() for v in decoded], ensure_ascii=False)
        with open(f"{theirs}/{name}/.zarray", "w", encoding="utf-8") as file:
            json.dump({**document, "filters": [codec.get_config()]}, file)
        with open(f"{theirs}/{name}/0", "wb") as file:
            file.write(codec.encode(values))
    return results


commands = {f.__name__: f for f in (write, read, members, outdate, netcdf, objects)}
json.dump(commands[sys.argv[1]](*sys.argv[2:]), sys.stdout)
