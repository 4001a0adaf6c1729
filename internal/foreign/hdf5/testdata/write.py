"""write.py FOLDER: has h5py and netCDF4 write every structure, and describes the files.

write.py --seeds FOLDER: writes the small files in seeds/, one of which needs HDF5 2.
"""

import contextlib
import ctypes
import os
import shutil
import struct
import sys

import h5py
import netCDF4
import numpy as np
from describe import describe
from h5py import h5a, h5d, h5f, h5p, h5s, h5t
from library import DEFAULT, call

OLD, NEW = h5f.LIBVER_EARLIEST, h5f.LIBVER_LATEST


@contextlib.contextmanager
def create(name, version, sizes=None, user_block=0, ordered=False, shared=False, node_size=None, paged=False):
    creation, access = h5p.create(h5p.FILE_CREATE), h5p.create(h5p.FILE_ACCESS)
    access.set_libver_bounds(version, NEW)
    creation.set_userblock(user_block)
    creation.set_obj_track_times(False)
    if sizes:
        creation.set_sizes(*sizes)
    if ordered:
        creation.set_link_creation_order(h5p.CRT_ORDER_TRACKED | h5p.CRT_ORDER_INDEXED)
        creation.set_attr_creation_order(h5p.CRT_ORDER_TRACKED | h5p.CRT_ORDER_INDEXED)
    if shared:
        call("H5Pset_shared_mesg_nindexes", creation, 2)
        call("H5Pset_shared_mesg_index", creation, 0, 1 << 1 | 1 << 3, 1)
        call("H5Pset_shared_mesg_index", creation, 1, 1 << 5 | 1 << 11 | 1 << 12, 1)
    if node_size:
        call("H5Pset_istore_k", creation, node_size)
        call("H5Pset_sym_k", creation, node_size, node_size)
    if paged:
        creation.set_file_space_strategy(h5f.FSPACE_STRATEGY_PAGE, True, 1)
    h5py.get_config().track_order = ordered
    with h5py.File(h5f.create(name.encode(), fcpl=creation, fapl=access)) as f:
        yield f
    h5py.get_config().track_order = False


def settings(*calls):
    plist = h5p.create(h5p.DATASET_CREATE)
    plist.set_obj_track_times(False)
    for name, *args in calls:
        call(name, plist, *args)
    return plist


def counting(*shape):
    return np.arange(np.prod(shape), dtype="<i4").reshape(shape)


def odd_types():
    narrow, three, biased, swapped, tagged = h5t.STD_I16BE.copy(), h5t.STD_U32LE.copy(), h5t.IEEE_F32LE.copy(), h5t.IEEE_F16LE.copy(), h5t.create(h5t.OPAQUE, 5)
    narrow.set_precision(9)
    narrow.set_offset(3)
    three.set_size(3)
    biased.set_ebias(100)
    swapped.set_fields(15, 7, 8, 0, 7)
    tagged.set_tag(b"five bytes")
    spaced = h5t.FORTRAN_S1.copy()
    spaced.set_size(7)
    return [narrow, three, biased, swapped, tagged, spaced, h5t.C_S1, h5t.STD_B8LE, h5t.STD_B32BE, h5t.NATIVE_LDOUBLE]


def types(f):
    gaps = np.dtype({"names": ["late", "a name of sixteen", "x"], "formats": [">f8", "u1", ("<i2", (2, 3))], "offsets": [280, 1, 8], "itemsize": 300})
    colour = h5py.enum_dtype({"red": -1, "12345678": 2, "blue": 300}, basetype=">i2")
    nested = np.dtype([("in", [("c", colour), ("s", "S3")]), ("z", "c8")])
    kinds = [order + kind for order in "<>" for kind in "i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8 c16".split()]
    for i, kind in enumerate([*kinds, "?", "S5", h5py.string_dtype("utf-8", 6), "V3", gaps, colour, nested]):
        values = np.frombuffer(bytes(n % 2 for n in range(3 * np.dtype(kind).itemsize)), kind)
        f[f"t{i}"] = f.attrs[f"t{i}"] = values
    for i, t in enumerate(odd_types()):
        h5d.create(f.id, f"odd{i}".encode(), t, h5s.create_simple((2,)), settings())
        h5a.create(f.id, f"odd{i}".encode(), t, h5s.create(h5s.SCALAR))
    f.create_dataset("array", (2,), np.dtype(("f4", (2, 2))))
    f["named"] = nested
    f["named"].attrs["of a type"] = 1
    f.create_dataset("of named", (2,), f["named"]).attrs.create("of named", np.zeros(2, nested), dtype=f["named"])
    f["null"] = f.attrs["null"] = h5py.Empty("f4")
    f["scalar"] = 1.5
    f["empty"] = f.attrs["empty"] = np.zeros((0, 3))


def variable(f, count):
    words = np.array(["", "größe"] + ["x" * (n % 70) + str(n) for n in range(count)], h5py.string_dtype())
    f["words"] = words
    f.attrs["words"], f.attrs["bytes"], f.attrs["größe"] = words[:3], b"ascii", "a name in UTF-8"
    f.create_dataset("unset", (3,), h5py.string_dtype(), fillvalue="none")[1] = "one"
    f.create_dataset("half set", (2,), h5py.string_dtype())[1] = "one"
    ragged = f.create_dataset("ragged", (3,), h5py.vlen_dtype("<i4"))
    ragged[0], ragged[2] = [1, 2, 3], np.arange(count)
    f["records"] = np.array([(1, "one", 2.5), (2, "", 3.5)], [("n", "i2"), ("name", h5py.string_dtype()), ("x", "f8")])


def references(f):
    f["x"], f["field"] = [1.0, 2.0], counting(2, 2)
    f["x"].make_scale("x")
    f["field"].dims[1].attach_scale(f["x"])
    f.attrs["region"] = f["x"].regionref[:1]
    f.create_dataset("references", (2,), h5py.ref_dtype)[1] = f["x"].ref


def links(f):
    a = f.create_group("z/a")
    a["up"], a["self"] = f["/"], a
    f["absolute"], a["relative"], f["through"] = h5py.SoftLink("/z/a"), h5py.SoftLink("./up//z"), h5py.SoftLink("absolute/relative/a")
    f["dangling"], f["loop"] = h5py.SoftLink("/z/nothing"), h5py.SoftLink("loop")
    other = f.create_group("other")
    other["external"], other["größe"], other["n" * 300] = h5py.ExternalLink("absent.h5", "/a/b"), a, a
    f.create_group("no members")


def user_defined_link(f):
    traverse = ctypes.CFUNCTYPE(ctypes.c_int64)(lambda: -1)
    description = struct.pack("ii7P", 1, 77, 0, 0, 0, 0, ctypes.cast(traverse, ctypes.c_void_p).value, 0, 0)
    call("H5Lregister", description)
    call("H5Lcreate_ud", f["other"].id, b"user", 77, b"data", ctypes.c_size_t(4), DEFAULT, DEFAULT)
    call("H5Lunregister", 77)


def layouts(f):
    f.create_dataset("compact", data=counting(2, 3), dcpl=settings(("H5Pset_layout", h5d.COMPACT)))
    f.create_dataset("unallocated", (4,), "f4", fillvalue=-9)
    f.create_dataset("never filled", (4,), "f4", fill_time="never")
    undefined = settings(("H5Pset_fill_value", h5t.STD_I8LE, None))
    h5d.create(f.id, b"undefined fill", h5t.STD_I8LE, h5s.create_simple((2,)), undefined)
    f.create_dataset("external", (4,), "i4", external=[("absent.bin", 0, 16)])
    f.create_dataset("no chunks", (4, 4), "i2", chunks=(2, 2), fillvalue=7)
    f.create_dataset("single", data=counting(3, 4), chunks=(3, 4))
    f.create_dataset("single filtered", data=counting(3, 4), chunks=(3, 4), compression="gzip", shuffle=True, fletcher32=True)
    f.create_dataset("implicit", data=counting(3, 5), chunks=(2, 2), maxshape=(6, 9), dcpl=settings(("H5Pset_alloc_time", h5d.ALLOC_TIME_EARLY)))
    f.create_dataset("lzf", data=np.zeros(40), chunks=(20,), compression="lzf")


def virtual(f):
    layout = h5py.VirtualLayout((4,), "i4")
    layout[:] = h5py.VirtualSource("absent.h5", "x", (4,))
    f.create_virtual_dataset("virtual", layout)


def indexes(f, rows, columns):
    shape = (rows, columns)
    # The library cannot reopen an unlimited axis whose length has fewer than 8 bytes.
    endless = None if f.id.get_create_plist().get_sizes()[1] == 8 else 20
    for name, maximum in {"fixed": (rows + 3, columns + 5), "first": (endless, columns + 5), "both": (endless, endless)}.items():
        f.create_dataset(name, data=counting(*shape), chunks=(1, 2), maxshape=maximum)
        d = f.create_dataset(f"{name} filtered", data=counting(*shape), chunks=(1, 2), maxshape=maximum, shuffle=True, fletcher32=True)
        d.id.write_direct_chunk((1, 2), bytes(8), filter_mask=2)
    f.create_dataset("shrunk", data=counting(4, 6), chunks=(2, 2), maxshape=(endless, 6)).resize((3, 3))
    f.create_dataset("no length", (0, 4), "i2", chunks=(2, 2), maxshape=(endless, 4))


def moved_axes(f):
    f.create_dataset("middle", data=counting(3, 5, 4), chunks=(1, 1, 1), maxshape=(4, None, 7))
    f.create_dataset("last", data=counting(3, 4, 50), chunks=(1, 1, 1), maxshape=(5, 4, None))


def edges(f):
    plist = settings(("H5Pset_chunk", 2, struct.pack("2Q", 2, 2)), ("H5Pset_chunk_opts", 2), ("H5Pset_deflate", 1))
    h5d.create(f.id, b"edges", h5t.STD_I32LE, h5s.create_simple((5, 4)), plist).write(h5s.ALL, h5s.ALL, counting(5, 4))


def sparse(f):
    """Arrays so long that they have pages, of which only some are written."""
    for name, maximum in {"fixed pages": 140_001, "extensible pages": None}.items():
        for suffix, options in {"": {}, " filtered": {"compression": "gzip"}}.items():
            d = f.create_dataset(name + suffix, (140_001,), "u1", chunks=(1,), maxshape=(maximum,), **options)
            for i in (0, 5, 300, 1023, 1024, 9000, 131_059, 131_060, 134_500, 135_200, 140_000):
                d[i] = 1


def crowd(f, count, length):
    """So many links and attributes that the trees are deep, with holes where some have gone."""
    g = f.create_group("crowd")
    target = f.create_group("target")
    for i in range(count):
        name = f"{i * 7919 % count}".ljust(length * (i % 3), "-")
        g.id.links.create_hard(name.encode(), target.id, b".")
        if f.libver[0] != "earliest" or i < 200:
            h5a.create(target.id, name.encode(), h5t.STD_I32LE, h5s.create(h5s.SCALAR)).write(np.array(i, "i4"))
    del g["0"], target.attrs["0"]
    g["a"] = target  # with narrow offsets, this link fits into its heap ID
    target.attrs["huge"] = np.arange(1100, dtype="i4")


def everything(f):
    types(f)
    variable(f, 30)
    links(f)
    layouts(f)
    indexes(f, 3, 5)
    crowd(f, 20, 5)


def netcdf(name):
    with netCDF4.Dataset(name, "w") as f:
        f.createDimension("time", None)
        f.createDimension("x", 3)
        f.setncatts({f"a{i}": f"text {i}" for i in range(20)})
        f.setncattr_string("strings", ["one", "two"])
        f.createVariable("time", "f8", "time")[:] = range(200)
        for i in range(12):
            f.createVariable(f"v{i}", "i2", ("x", "time"), compression="zlib", fill_value=-1, chunksizes=(2, 1))[:] = counting(3, 200)
        g = f.createGroup("group")
        g.createVariable("names", str, "x")[1] = "name"
        g.createVariable("sky", g.createEnumType("u1", "weather", {"clear": 0, "cloudy": 1}), "x", fill_value=0)[0] = 1
        g.createVariable("pairs", g.createCompoundType(np.dtype([("a", "i1"), ("b", "f8")]), "pair"), "x")
        g.createVariable("ragged", g.createVLType("i4", "row"), "x")[0] = counting(4)


def old_messages(name):
    """Forms that the library reads and no longer writes, made by changing headers that have no checksum."""
    with create(name, OLD) as f:
        f["contiguous"] = counting(6)
        f.create_dataset("chunked", data=counting(6), chunks=(2,))
        f.create_dataset("compact", data=np.arange(2, dtype="u1"), dcpl=settings(("H5Pset_layout", h5d.COMPACT)))
        f.create_dataset("filled", (3,), "i4", fillvalue=77)
        f["named"] = np.dtype("<i2")
        f.create_dataset("of named", (3,), f["named"])
        f["field with a shape"] = np.zeros(2, {"names": ["a"], "formats": ["<i2"], "itemsize": 12})
        places = {name: h5py.h5o.get_info(f[name].id).addr for name in f}
    with open(name, "rb") as f:
        data = bytearray(f.read())

    def rewrite(dataset, kind, change):
        """Changes a message, and gives it the room of the empty one that ends the header."""
        start, messages = places[dataset] + 16, []
        end = start + struct.unpack_from("<I", data, start - 8)[0]
        at = start
        while at < end:
            own, size, flags = struct.unpack_from("<HHB", data, at)
            messages.append((own, flags, bytes(data[at + 8 : at + 8 + size])))
            at += 8 + size
        assert messages.pop()[0] == 0
        out = b""
        for own, flags, body in messages:
            if own == kind:
                body = change(body)
                own, flags, body = (own, flags, body + bytes(-len(body) % 8)) if body else (0, 0, b"")
            out += struct.pack("<HHB3x", own, len(body), flags) + body
        data[start:end] = (out + struct.pack("<HH", 0, end - start - len(out) - 8)).ljust(end - start, b"\0")

    rewrite("contiguous", 8, lambda m: struct.pack("<3B5x8s2I", 1, 2, 1, m[2:10], 6, 4))
    rewrite("chunked", 8, lambda m: struct.pack("<3B5x16s", 2, 2, 2, m[3:19]))
    rewrite("compact", 8, lambda m: struct.pack("<3B5x3I2s", 2, 2, 0, 2, 1, 2, m[4:6]))
    rewrite("filled", 5, lambda m: None)
    rewrite("of named", 3, lambda m: struct.pack("<B7x8x8s24x", 1, m[2:10]))
    rewrite("field with a shape", 3, lambda m: m[:20] + struct.pack("<B11x4I", 2, 2, 3, 0, 0) + m[48:])
    with open(name, "wb") as f:
        f.write(data)


def write_all():
    versions = {"old": OLD, "v108": h5f.LIBVER_V18, "v110": h5f.LIBVER_V110, "v112": h5f.LIBVER_V112, "new": NEW}
    variants = {name: {"version": version} for name, version in versions.items()} | {
        "old-user-block": {"version": OLD, "user_block": 512, "node_size": 2},
        "new-user-block": {"version": NEW, "user_block": 4096, "ordered": True},
        "old-ordered": {"version": OLD, "ordered": True},
        "shared": {"version": NEW, "shared": True},
        "shared-ordered": {"version": OLD, "shared": True, "ordered": True},
        "paged": {"version": NEW, "paged": True},
    }
    for name, options in variants.items():
        with create(f"{name}.h5", **options) as f:
            everything(f)
            references(f)
            user_defined_link(f)
            virtual(f)
            edges(f)
    for name, version in ("old", OLD), ("new", NEW):
        for sizes in (4, 4), (4, 8), (8, 4):
            with create(f"{name}-{sizes[0]}-{sizes[1]}.h5", version, sizes) as f:
                everything(f)
        with create(f"{name}-2-4.h5", version, (2, 4)) as f:
            crowd(f, 20, 5)
        with create(f"{name}-2-2.h5", version, (2, 2)) as f:  # too narrow for the library's fractal heaps
            variable(f, 3)
            links(f.create_group("links"))
            f.create_dataset("chunked", data=counting(4, 4), chunks=(2, 2), compression="gzip")
        with create(f"{name}-deep.h5", version) as f:
            indexes(f, 80, 170)
            crowd(f, 4500 if version == OLD else 2000, 300)
            variable(f, 3000)
            moved_axes(f)
            sparse(f)
    with open("new.h5", "rb") as source, open("moved.h5", "wb") as f:
        f.write(bytes(1024) + source.read())
    old_messages("old-messages.h5")
    netcdf("netcdf.h5")
    for name in os.listdir():
        describe(name)


def write_others():
    """Files that the library does not describe."""
    os.mkdir("other")
    with h5py.File("other/open.h5", "w", libver="latest") as f:
        d = f.create_dataset("d", (0,), "i4", chunks=(1,), maxshape=(None,))
        f.swmr_mode = True
        d.resize((300,))
        d[:] = counting(300)
        d.flush()
        shutil.copy("other/open.h5", "other/left-open.h5")
    for name, version in ("old", "earliest"), ("new", "latest"):
        with h5py.File(f"other/{name}-family%d.h5", "w", libver=version, driver="family", memb_size=4096) as f:
            f["d"] = counting(3000)
    access = h5p.create(h5p.FILE_ACCESS)
    access.set_libver_bounds(NEW, NEW)
    call("H5Pset_mdc_image_config", access, struct.pack("i??i", 1, True, False, -1))
    with h5py.File(h5f.create(b"other/image.h5", fapl=access)) as f:
        f["d"] = counting(3)
    with create("other/scattered.h5", OLD) as f:
        for i in range(40):
            f.create_dataset(f"d{i}", data=np.zeros(1 << 18, "u1"))
        for i in range(40):
            f[f"d{i}"].attrs.update({f"a{n}": n for n in range(12)})
            f[f"more{i}"] = np.zeros(1 << 18, "u1")
            f.flush()
        f.create_dataset("chunked", data=np.zeros((5000, 4096), "u1"), chunks=(1, 4096))


def write_seeds():
    for name, version in ("old", OLD), ("new", NEW):
        options = {"version": version, "node_size": 2 if version == OLD else None}
        with create(f"{name}-groups.h5", **options, ordered=version == NEW) as f:
            links(f)
            crowd(f, 50 if version == NEW else 12, 3)
        with create(f"{name}-chunks.h5", **options) as f:
            layouts(f)
            indexes(f, 2, 5)
        with create(f"{name}-types.h5", **options, shared=version == NEW) as f:
            f["named"] = np.dtype([("e", h5py.enum_dtype({"a": 1})), ("s", "S2", (2,)), ("x", ">f4"), ("o", "V1")])
            f.create_dataset("of named", (1,), f["named"])
            variable(f, 1)
            references(f)
    with create("new-arrays.h5", NEW, (4, 8)) as f:
        for name, maximum in ("fixed", (2, 520)), ("extensible", (2, None)):
            f.create_dataset(name, (2, 520), "u1", chunks=(1, 1), maxshape=maximum)[1, 519] = 1
        f.create_dataset("tree", data=np.ones((10, 11), "u1"), chunks=(1, 1), maxshape=(None, None))
    if h5py.version.hdf5_version_tuple >= (2,):
        with create("hdf5-2.h5", NEW) as f:
            indexes(f, 2, 5)
            for t in h5t.COMPLEX_IEEE_F32BE, h5t.COMPLEX_IEEE_F64LE:
                h5d.create(f.id, f"complex{8 * t.get_size()}".encode(), t, h5s.create_simple((2,)), settings())
        describe("hdf5-2.h5")


if __name__ == "__main__":
    os.chdir(sys.argv[-1])
    if sys.argv[1] == "--seeds":
        write_seeds()
    else:
        write_all()
        write_others()
