"""Writes netCDF and HDF5 files into a folder, and prints what netCDF4 and h5py show of them."""

import base64
import bz2
import ctypes
import hashlib
import json
import os
import struct
import sys
import warnings
import zlib

os.environ["HDF5_PLUGIN_PATH"] = os.path.join(sys.prefix, "lib", "hdf5", "plugin")

import h5py
import netCDF4
import numcodecs
import numpy as np

warnings.simplefilter("ignore")
os.chdir(sys.argv[1])
rng = np.random.default_rng(0)
shown = {}


def ramp(shape, dtype="f4"):
    return (np.arange(np.prod(shape, dtype=int)) % 113).astype(dtype).reshape(shape)


def packed(dtype):
    if dtype.names:
        return np.dtype([(name, packed(dtype[name].base), dtype[name].shape) for name in dtype.names])
    return dtype.newbyteorder("<")


def digest(values):
    values = np.asarray(values)
    if values.dtype.kind in "OU":
        texts = [text if isinstance(text, bytes) else text.encode() for text in values.ravel().tolist()]
        return hashlib.sha256(b"".join(struct.pack("<I", len(text)) + text for text in texts)).hexdigest()
    return hashlib.sha256(values.astype(packed(values.dtype)).tobytes()).hexdigest()


def plain(value):
    if isinstance(value, h5py.Empty):
        return None
    if isinstance(value, np.void):
        return {name: plain(value[name]) for name in value.dtype.names}
    if isinstance(value, list) or np.ndim(value):
        return [plain(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, complex):
        return [value.real, value.imag]
    return value.decode() if isinstance(value, bytes) else value


def node(attributes, values=None, dimensions=None):
    attributes = {name: plain(value) for name, value in attributes.items()}
    if values is None:
        return {"attributes": json.dumps(attributes)}
    values = np.asarray(values)
    if "_FillValue" in attributes and values.dtype.kind == "f":
        attributes["_FillValue"] = base64.b64encode(struct.pack("<d", attributes["_FillValue"])).decode()
    elif "_FillValue" in attributes and values.dtype.kind in "SOU":
        attributes["missing_value"] = attributes.pop("_FillValue")
    return {"attributes": json.dumps(attributes), "shape": values.shape, "dimensions": dimensions, "digest": digest(values)}


def show_netcdf(name):
    def visit(group):
        nodes[group.path[1:]] = node(group.__dict__)
        for v in group.variables.values():
            nodes[f"{group.path}/{v.name}".lstrip("/")] = node(v.__dict__, v[...], v.dimensions)
        for inner in group.groups.values():
            visit(inner)

    nodes = shown[name] = {}
    with netCDF4.Dataset(name) as d:
        d.set_auto_maskandscale(False)
        d.set_auto_chartostring(False)
        visit(d)


def show_hdf5(name, dimensions=None, refused=None):
    def visit(group, path):
        nodes[path] = node(group.attrs)
        for member in group:
            if (key := f"{path}/{member}".lstrip("/")) in nodes:
                continue
            elif isinstance(o := group[member], h5py.Group):
                visit(o, key)
            elif isinstance(o, h5py.Dataset):
                attributes = {name: o.attrs[name] for name in o.attrs if name not in ("DIMENSION_LIST", "REFERENCE_LIST")}
                nodes[key] = node(attributes, o[...], (dimensions or {}).get(key))

    nodes = shown[name] = {path: {"refused": why} for path, why in (refused or {}).items()}
    with h5py.File(name, "r+") as f:  # HDF5 stores a string to read it as a fill value
        visit(f, "")


def add_attributes(target):
    target.setncatts({
        "text": "Zürich", "none": "", "zeros": b"a\0b\0", "latin1": b"\xb5m \xe2\x82 \xf0\x9f!", "one": np.int16(-3), "tenth": np.float32(0.1), "whole": 2.0,
        "odd": np.array([np.nan, np.inf, -np.inf, 1e-300, 1e22]), "bytes": np.array([1, -2], "i1"), "empty": np.array([], "f4"),
    })


def add_variables(d, types):
    for name, length in {"time": None, "y": 3, "x": 5, "wide": 4099}.items():
        d.createDimension(name, length)
    add_attributes(d)
    for t in types:
        d.createVariable(f"fixed_{t}", t, ("y", "x"))[:] = ramp((3, 5), t)
        d.createVariable(f"record_{t}", t, ("time", "y"))[:7] = ramp((7, 3), t)
        d.createVariable(f"unwritten_{t}", t, ("x",))
        d.createVariable(f"scalar_{t}", t)[...] = ramp((), t) if t == "S1" else 7
    time = d.createVariable("time", "f8", ("time",))
    time[:], time.units = np.arange(7), "days since 2000-01-01"
    d.createVariable("large_records", "f4", ("time", "wide"), fill_value=1e20)[:5] = ramp((5, 4099))
    d.createVariable("not_a_number", "f8", ("time",), fill_value=np.nan)[1:3] = 1
    v = d.createVariable("packed", "i2", ("time", "x"), fill_value=-9)
    v[:4], v.scale_factor, v.add_offset = ramp((4, 5)), 0.5, 273.15
    add_attributes(v)


CLASSIC_TYPES = ["i1", "S1", "i2", "i4", "f4", "f8"]
ALL_TYPES = [*CLASSIC_TYPES, "u1", "u2", "u4", "i8", "u8"]

for form in ("NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA", "NETCDF4_CLASSIC", "NETCDF4"):
    with netCDF4.Dataset(name := f"dataset_{form}.nc", "w", format=form) as d:
        add_variables(d, ALL_TYPES if form in ("NETCDF3_64BIT_DATA", "NETCDF4") else CLASSIC_TYPES)
    show_netcdf(name)
    for count in (0, 5):
        with netCDF4.Dataset(name := f"{count}_unpadded_records_{form}.nc", "w", format=form) as d:
            d.createDimension("time", None), d.createDimension("x", 3)
            d.createVariable("only", "i2", ("time", "x"))[:count] = ramp((count, 3))
        show_netcdf(name)

with netCDF4.Dataset("slabs.nc", "w", format="NETCDF3_64BIT_OFFSET") as d:
    d.createDimension("time", None), d.createDimension("prime", 524309)
    for name, dimensions in {"fixed": ("prime",), "record": ("time", "prime"), "time": ("time",)}.items():
        d.createVariable(name, "f8", dimensions)[:] = ramp([524309 if name == "prime" else 2 for name in dimensions])
show_netcdf("slabs.nc")

with netCDF4.Dataset("dataset_enhanced.nc", "w") as d:
    for name, length in {"time": None, "other": None, "x": 40, "length": 4, "station": 3, "namesake": 2}.items():
        d.createDimension(name, length)
    d.setncattr_string("one_string", "α"), d.setncattr_string("strings", ["a", "", "βγ"])
    d.createVariable("time", "i4", ("time",))[:] = np.arange(30)
    for compression in (None, "zlib", "zstd", "bzip2", "blosc_lz4", "blosc_zstd"):
        for endian in ("little", "big"):
            options = {"compression": compression, "endian": endian, "chunksizes": (8, 32), "fletcher32": "blosc" not in str(compression)}
            v = d.createVariable(f"short_{compression}_{endian}", ">f8" if endian == "big" else "<f8", ("time", "x"), fill_value=-1, **options)
            v[:19] = ramp((19, 40)) // 50
            assert compression is None or v.filters()[compression.split("_")[0]]
    d.createVariable("never_filled", "i2", ("time",), fill_value=False, chunksizes=(4,))[:6] = ramp(6)
    d.createVariable("names", str, ("time",))[:3] = np.array(["Zürich", "", "a" * 5000], object)
    d.createVariable("one_name", str)[0] = "alone"
    d.createVariable("station", "S1", ("station", "length"))[:] = np.frombuffer(b"ab\0\0cdefg\0\0\0", "S1").reshape(3, 4)
    d.createVariable("namesake", "f4", ("x",))[:] = ramp(40)
    d.createVariable("sky", d.createEnumType("u1", "sky_t", {"clear": 0, "cloudy": 3, "unknown": 255}), ("station",))[:] = np.array([0, 3, 0], "u1")
    inner = d.createGroup("inner/most")
    inner.createDimension("x", 2)
    add_attributes(inner)
    inner.createVariable("longest", "i2", ("other", "x"))[:9] = ramp((9, 2))
    d.createVariable("shorter", "i2", ("other",))[:2] = 1
show_netcdf("dataset_enhanced.nc")

with netCDF4.Dataset("marks.nc", "w") as d:
    d.createDimension("x", 4)
    d.createVariable("strings", str, ("x",), fill_value="none")[1] = "some"
    d.createVariable("characters", "S1", ("x",), fill_value=b"?")[1] = b"a"
    record = np.dtype([("flag", "i1"), ("value", "f8"), ("pair", "i2", (2,))], align=True)
    d.createVariable("records", d.createCompoundType(record, "record_t"), ("x",))[:] = np.array([(i, i / 2, (i, -i)) for i in range(4)], record)
show_netcdf("marks.nc")

with h5py.File("without_scales.nc", "w") as f:
    f["a"], f["b"], f["g/c"], f["text"] = ramp((2, 2)), ramp((3, 2)), ramp(3), np.array([b"ab", b"cde"])
show_netcdf("without_scales.nc")

with netCDF4.Dataset("stale.nc", "w") as d:
    d.createDimension("time", None)
    d.createVariable("time", "i4", ("time",))[:] = np.arange(12)
    d.createVariable("v", "i4", ("time",), chunksizes=(4,), fill_value=-1)[:6] = np.arange(6)
with h5py.File("stale.nc", "r+") as f:
    f["v"].id.write_direct_chunk((4,), np.array([4, 5, 666, 666], "<i4").tobytes())
show_netcdf("stale.nc")


def raw_dataset(f, name, type_id, data, shape, properties=None):
    d = h5py.h5d.create(f.id, name.encode(), type_id, h5py.h5s.create_simple(shape), properties)
    d.write(h5py.h5s.ALL, h5py.h5s.ALL, np.frombuffer(data, "u1"), type_id)


def string_type(size, padding):
    t = h5py.h5t.C_S1.copy()
    t.set_size(size), t.set_strpad(padding)
    return t


for libver in ("earliest", "latest"):
    with h5py.File(name := f"types_{libver}.h5", "w", libver=libver, userblock_size=512) as f:
        values = {f"{t}_{order}": ramp((5, 7), sign + t) for t in "i1 i2 i4 i8 u2 u8 f2 f4 f8 c8 c16".split() for order, sign in (("little", "<"), ("big", ">"))}
        values |= {"bool": ramp((5, 7)) % 3 == 0, "fixed": ramp((5, 7), "S5"), "enum": ramp((5, 7), h5py.enum_dtype({"a": 1}, ">i2"))}
        values["strings"] = np.array([["é" * (i * j) for i in range(7)] for j in range(5)], h5py.string_dtype())
        values["times"] = ramp((5, 7), "i8").astype("M8[s]").astype(h5py.opaque_dtype(np.dtype("M8[s]")))
        for key, record in {
            "packed": [("a", "<i2"), ("b", "<f8")], "mixed": [("a", ">i2"), ("b", "<f8")], "gaps": np.dtype([("a", "i1"), ("b", "<f8")], align=True),
            "nested": [("a", [("b", ">u4"), ("c", "S3")]), ("d", ">f4", (2, 3))], "reversed": {"names": ["a", "b"], "formats": ["i4", "f4"], "offsets": [4, 0]},
        }.items():
            values[key] = ramp((5, 7), "i4").astype(record)
        for key, data in values.items():
            f[f"contiguous/{key}"] = data
            f.create_dataset(f"chunked/{key}", data=data, chunks=(2, 3), compression="gzip", shuffle=True)
            if key != "times":
                f.attrs[key], f["chunked"].attrs[key] = data[:2, :1], data[1, 2]
        f.attrs["nothing"] = h5py.Empty("f4")
        f["scalar"], f["scalar_string"], f["no_elements"] = 2.5, "text", np.zeros((0, 3))
        f.create_dataset("unallocated", (4,), "f4", fillvalue=7)
        f.create_dataset("sparse", (9, 9), ">i4", chunks=(2, 2), fillvalue=-5)[3:5, 3] = 1
        f.create_dataset("sparse_strings", (9,), h5py.string_dtype(), chunks=(2,), fillvalue="none")[4] = "some"
        for key, chunks in (("vectors", None), ("chunked_vectors", (2,))):
            f.create_dataset(key, (5,), np.dtype((">i2", (2, 3))), chunks=chunks)[...] = ramp((5, 2, 3))
        raw_dataset(f, "junk_after_null", string_type(4, h5py.h5t.STR_NULLTERM), b"a\0xyabc\0\0zzz", (3,))
        raw_dataset(f, "spaces", string_type(4, h5py.h5t.STR_SPACEPAD), b"a b abcd    ", (3,))
        compact = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        compact.set_layout(h5py.h5d.COMPACT)
        raw_dataset(f, "compact", h5py.h5t.STD_I16BE, bytes(range(12)), (2, 3), compact)
        f["named_type"] = np.dtype("f4")
        f["soft"], f["hard"] = h5py.SoftLink("/chunked/i2_big"), f["contiguous/f4_big"]
    show_hdf5(name)

with h5py.File("slabs.h5", "w") as f:
    f["prime"], f["after"] = ramp(524309, ">f8"), np.ones(100)
    f["strings"] = np.array([str(i) for i in range(16411)], h5py.string_dtype())
show_hdf5("slabs.h5")

FILTERS = {
    1: ((4,), zlib.compress), 2: ((8,), numcodecs.Shuffle(8).encode), 3: ((), numcodecs.Fletcher32().encode), 307: ((9,), bz2.compress),
    32015: ((3,), numcodecs.Zstd().encode), 32001: ((2, 2, 8, 512, 5, 1, 1), numcodecs.Blosc().encode),
}
with h5py.File("masks.h5", "w") as f:
    for ids in ((2, 1, 3), (3, 1), (2, 307), (2, 32015, 3), (32001, 3)):
        properties = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        properties.set_chunk((64,))
        for i in ids:
            properties.set_filter(i, h5py.h5z.FLAG_OPTIONAL, FILTERS[i][0])
        d = h5py.h5d.create(f.id, "_".join(map(str, ids)).encode(), h5py.h5t.IEEE_F64LE, h5py.h5s.create_simple((64 << len(ids),)), properties)
        for mask in range(1 << len(ids)):
            data = (ramp(64, "<f8") // 9 + mask).tobytes()
            for place, i in enumerate(ids):
                data = data if mask >> place & 1 else bytes(FILTERS[i][1](data))
            d.write_direct_chunk((64 * mask,), data, mask)
show_hdf5("masks.h5")

# h5py has no call for the option that leaves partial chunks unfiltered.
set_chunk_options = ctypes.CDLL(h5py.h5p.__file__).H5Pset_chunk_opts
with h5py.File("edges.h5", "w", libver="latest") as f:
    for key, (shape, maximum) in {"fixed": ((9, 8), None), "grown": ((9, 7), (h5py.h5s.UNLIMITED, 7)), "shrunk": ((14, 14), (h5py.h5s.UNLIMITED,) * 2)}.items():
        properties = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        properties.set_chunk((4, 4)), properties.set_shuffle(), properties.set_deflate(4)
        assert set_chunk_options(ctypes.c_int64(properties.id), 2) == 0
        h5py.h5d.create(f.id, key.encode(), h5py.h5t.STD_I32BE, h5py.h5s.create_simple(shape, maximum), properties)
        f[key][...] = ramp(shape)
    assert f["fixed"].id.read_direct_chunk((8, 0))[1][:16] == ramp((9, 8), ">i4")[8, :4].tobytes()
    f["grown"].resize((14, 7)), f["shrunk"].resize((9, 12))
    f["grown"][13] = 5
show_hdf5("edges.h5")

with h5py.File("scales.h5", "w") as f:
    f["x"], f["elsewhere/y"], f["g/v"] = ramp(2), ramp(3), ramp((2, 3, 4, 5))
    for axis, scale in enumerate((f["x"], f["elsewhere/y"])):
        scale.make_scale("a title")
        f["g/v"].dims[axis].attach_scale(scale)
    f["g/v"].dims[2].label = "z"
show_hdf5("scales.h5", {"x": ["x"], "elsewhere/y": ["y"], "g/v": ["x", "y", "z", ""]})

with h5py.File("refused.h5", "w") as f:
    f["sibling"] = ramp(4)
    f.create_dataset("lzf", data=ramp(100), compression="lzf")
    f.create_dataset("lzf_strings", data=np.array(["a"], h5py.string_dtype()), compression="lzf")
    f.create_dataset("scaleoffset", data=ramp(100, "i4"), scaleoffset=0)
    f.create_dataset("unheard_of", (4,), "f4", compression=40000, allow_unknown_filter=True)
    f.create_dataset("references", (2,), h5py.ref_dtype)
    f.create_dataset("ragged", (2,), h5py.vlen_dtype("i4"))
    f.create_dataset("table", (2,), [("name", h5py.string_dtype())])
    f.create_dataset("outside", (2,), "f4", external=[("outside.bin", 0, 8)])
    f.create_virtual_dataset("virtual", h5py.VirtualLayout((2,), "f4"))
    f["dangling"], f["external"], f["circle"], f["g/up"] = h5py.SoftLink("/gone"), h5py.ExternalLink("other.h5", "/v"), h5py.SoftLink("/circle"), f["/"]
show_hdf5("refused.h5", refused={
    "lzf": "filter 32000 (lzf)", "lzf_strings": "filter 32000", "scaleoffset": "filter 6 (scaleoffset)", "unheard_of": "filter 40000", "references": "reference",
    "ragged": "sequence", "table": "compound", "outside": "external storage", "virtual": "virtual", "dangling": "dangles", "external": "other.h5",
    "circle": "circle", "g/up": "leads back",
})

# The tests know what these hold.
with h5py.File("odd.h5", "w") as f:
    for i, name in enumerate((b"zarr.json", b"_zarr.json", b"..", b".zarray", b"caf\xe9", b".gozarr-copy", b"c")):
        f[name] = i
    f.attrs["reference"] = f["c"].ref
    f.create_dataset("nothing", data=h5py.Empty("f4"))
    f.create_dataset("unfit", data=ramp(2, "i2")).attrs["_FillValue"] = 1e20
with h5py.File("latin1.h5", "w") as f:
    f["units"] = b"\xb5m"
with h5py.File("long_strings.h5", "w") as f:
    f["strings"] = np.array(["x" * 4000] * 3000, h5py.string_dtype())
with netCDF4.Dataset("scattered.nc", "w") as d:
    d.createDimension("time", None), d.createDimension("x", 70_000), d.createDimension("ends", 2)
    bounds, v = d.createVariable("bounds", "f8", ("time", "ends")), d.createVariable("v", "f4", ("time", "x"))
    for i in range(40):
        bounds[i], v[i] = (i, i + 1), i
        d.sync()
with h5py.File("doubling.h5", "w") as f:
    g = f
    for _ in range(40):
        g["b"] = g.create_group("a")
        g = g["a"]
with h5py.File("many.h5", "w") as f:
    f.create_dataset("small_chunks", data=rng.random(200_000), chunks=(50,))
    for i in range(200):
        f[f"g{i % 10}/v{i}"] = ramp(1000)
with netCDF4.Dataset("many.nc", "w", format="NETCDF3_CLASSIC") as d:
    d.createDimension("time", None), d.createDimension("x", 100)
    d.createVariable("time", "f8", ("time",))[:] = np.arange(5000)
    d.createVariable("v", "f4", ("time", "x"))[:] = ramp((5000, 100))

json.dump(shown, sys.stdout)
