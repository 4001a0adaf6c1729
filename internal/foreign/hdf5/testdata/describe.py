"""describe.py FILE...: writes FILE.json, with what the HDF5 library says of each object. describe_test.go has the twin."""

import ctypes
import itertools
import json
import math
import pathlib
import struct
import sys
import zlib

import h5py
from h5py import h5a, h5d, h5g, h5l, h5o, h5p, h5s, h5t
from library import DEFAULT, call

CLASSES = {
    h5t.INTEGER: "integer", h5t.FLOAT: "float", h5t.TIME: "time", h5t.STRING: "string", h5t.BITFIELD: "bitfield", h5t.OPAQUE: "opaque",
    h5t.COMPOUND: "compound", h5t.REFERENCE: "reference", h5t.ENUM: "enum", h5t.VLEN: "variable-length sequence", h5t.ARRAY: "array",
    11: "complex",
}  # fmt: skip
IEEE = [h5t.IEEE_F16LE, h5t.IEEE_F16BE, h5t.IEEE_F32LE, h5t.IEEE_F32BE, h5t.IEEE_F64LE, h5t.IEEE_F64BE]


def text(name):
    return name.decode("utf-8", "replace")


def class_of(t):
    if t.get_class() == h5t.STRING and t.is_variable_str():
        return "variable-length string"
    return CLASSES[t.get_class()]


def is_plain(t):
    """Whether elements are the same in memory as in the file."""
    kind = class_of(t)
    if kind == "compound":
        return all(is_plain(t.get_member_type(i)) for i in range(t.get_nmembers()))
    if kind == "array":
        return is_plain(t.get_super())
    return kind != "reference" and not kind.startswith("variable")


def describe_type(t):
    kind, plain = class_of(t), is_plain(t)
    out = {"class": kind}
    if plain:
        out["size"] = t.get_size()
    if kind in ("integer", "float", "bitfield"):
        out["big"] = t.get_order() == h5t.ORDER_BE
    if kind == "integer":
        out |= {"signed": t.get_sign() == h5t.SGN_2, "bits": [t.get_offset(), t.get_precision()]}
        out["standard"] = t.get_size() in (1, 2, 4, 8) and t.get_precision() == 8 * t.get_size()
    elif kind == "float":
        out["standard"] = any(t == other for other in IEEE)
    elif kind.endswith("string"):
        out |= {"padding": t.get_strpad(), "utf8": t.get_cset() == h5t.CSET_UTF8}
    elif kind == "opaque":
        out["tag"] = text(t.get_tag())
    elif kind == "reference":
        out["object"] = t == h5t.STD_REF_OBJ
    elif kind == "compound":
        out["fields"] = {
            text(t.get_member_name(i)): [t.get_member_offset(i) if plain else None, describe_type(t.get_member_type(i))]
            for i in range(t.get_nmembers())
        }
    elif kind == "enum":
        out["members"] = {}
        for i in range(t.get_nmembers()):
            value = ctypes.create_string_buffer(t.get_size())
            call("H5Tget_member_value", t, i, value)
            out["members"][text(t.get_member_name(i))] = value.raw.hex()
    elif kind == "array":
        out["shape"] = t.get_array_dims()
    if kind in ("enum", "array", "complex", "variable-length sequence"):
        out["base"] = describe_type(t.get_super())
    return out


def describe_values(t, data):
    if is_plain(t):
        return zlib.crc32(data)
    size = t.get_size()
    return [describe_value(t, data[i : i + size]) for i in range(0, len(data), size)]


def describe_value(t, data):
    kind = class_of(t)
    if kind == "compound":
        fields = [(t.get_member_name(i), t.get_member_offset(i), t.get_member_type(i)) for i in range(t.get_nmembers())]
        return {text(name): describe_values(field, data[at : at + field.get_size()]) for name, at, field in fields}
    if kind == "array":
        return describe_values(t.get_super(), data)
    if kind == "reference":
        return struct.unpack("Q", data)[0] if t == h5t.STD_REF_OBJ else None
    if kind == "variable-length string":
        (pointer,) = struct.unpack("P", data)
        return zlib.crc32(ctypes.string_at(pointer) if pointer else b"")
    count, pointer = struct.unpack("NP", data)
    return describe_values(t.get_super(), ctypes.string_at(pointer, count * t.get_super().get_size()) if count else b"")


def read(t, count, how):
    data = ctypes.create_string_buffer(count * t.get_size())
    if count:
        how(data)
    return describe_values(t, data.raw)


def describe_space(space):
    if space.get_simple_extent_type() == h5s.NULL:
        return None
    return [space.shape, [-1 if n == h5s.UNLIMITED else n for n in space.get_simple_extent_dims(True)]]


def describe_attribute(a):
    t, space = a.get_type(), a.get_space()
    values = read(t, space.get_simple_extent_npoints(), lambda data: call("H5Aread", a, t, data))
    return {"name": text(a.name), "type": describe_type(t), "space": describe_space(space), "values": values}


def describe_chunks(d, plist):
    shape, chunk = d.shape, plist.get_chunk()
    found = []
    d.chunk_iter(found.append)
    index, extensible_array = ctypes.c_int(), 4
    call("H5Dget_chunk_index_type", d, ctypes.byref(index))
    if index.value == extensible_array and d.get_space().get_simple_extent_dims(True)[0] != h5s.UNLIMITED:
        # Here chunk_iter of HDF5 1.14 gives the wrong coordinates. Reading is right, and no two of these chunks are alike.
        firsts = itertools.product(*(range(0, length, n) for length, n in zip(shape, chunk)))
        by_content = {d.read_direct_chunk(first)[1]: first for first in firsts}
        data = pathlib.Path(h5py.h5f.get_name(d).decode()).read_bytes()
        found = [c._replace(chunk_offset=by_content[data[c.byte_offset : c.byte_offset + c.size]]) for c in found]
    options = ctypes.c_uint()
    call("H5Pget_chunk_opts", plist, ctypes.byref(options))
    chunks = []
    for c in found:
        edge = options.value and any(first + n > length for first, n, length in zip(c.chunk_offset, chunk, shape))
        chunks.append([[first // n for first, n in zip(c.chunk_offset, chunk)], c.byte_offset, c.size, 2**32 - 1 if edge else c.filter_mask])
    return [" ".join(map(str, [*coords, *rest])) for coords, *rest in sorted(chunks)]


def describe_dataset(d):
    t, space, plist = d.get_type(), d.get_space(), d.get_create_plist()
    layout = 4 if plist.get_external_count() else plist.get_layout()
    out = {"type": describe_type(t), "committed": h5o.get_info(t).addr if t.committed() else 0, "space": describe_space(space), "layout": layout}
    out["filters"] = [[n, bool(flags & 1), values, text(name) if n > 255 else ""] for n, flags, values, name in map(plist.get_filter, range(plist.get_nfilters()))]
    out["never"], out["undefined"] = plist.get_fill_time() == h5d.FILL_TIME_NEVER, plist.fill_value_defined() == h5d.FILL_VALUE_UNDEFINED
    if plist.fill_value_defined() == h5d.FILL_VALUE_USER_DEFINED:
        out["fill"] = read(t, 1, lambda data: call("H5Pget_fill_value", plist, t, data))
    if layout == h5d.CHUNKED:
        out["chunk"], out["chunks"] = plist.get_chunk(), describe_chunks(d, plist)
    elif layout == h5d.COMPACT or layout == h5d.CONTIGUOUS and d.get_storage_size():
        count = 0 if d.shape is None else math.prod(d.shape)
        out["values"] = read(t, count, lambda data: call("H5Dread", d, t, DEFAULT, DEFAULT, DEFAULT, data))
    return out


def describe_links(g, objects):
    names, links = [], []
    tracked = g.get_create_plist().get_link_creation_order() & h5p.CRT_ORDER_TRACKED
    g.links.iterate(names.append, idx_type=h5py.h5.INDEX_CRT_ORDER if tracked else h5py.h5.INDEX_NAME)
    for name in names:
        kind = g.links.get_info(name).type
        if kind == h5l.TYPE_HARD:
            target = describe_object(h5o.open(g, name), objects)
        elif kind == h5l.TYPE_SOFT:
            try:
                end = h5o.get_info(g, name).addr
            except (RuntimeError, KeyError):
                end = None
            target = [text(g.links.get_val(name)), end]
        elif kind == h5l.TYPE_EXTERNAL:
            target = [text(part) for part in g.links.get_val(name)]
        else:
            target = "user-defined"
        links.append([text(name), target])
    return links


def describe_object(o, objects):
    info = h5o.get_info(o)
    if info.addr in objects:
        return info.addr
    out = objects[info.addr] = {}
    tracked = o.get_create_plist().get_attr_creation_order() & h5p.CRT_ORDER_TRACKED
    names = []
    h5a.iterate(o, names.append, index_type=h5py.h5.INDEX_CRT_ORDER if tracked else h5py.h5.INDEX_NAME)
    out["attributes"] = [describe_attribute(h5a.open(o, name)) for name in names]
    if isinstance(o, h5g.GroupID):
        out["links"] = describe_links(o, objects)
    elif isinstance(o, h5d.DatasetID):
        out |= describe_dataset(o)
    else:
        out["type"] = describe_type(o)
    return info.addr


def describe(path):
    objects = {}
    with h5py.File(path, "r") as f:
        root = describe_object(h5o.open(f.id, b"/"), objects)
    with open(f"{path}.json", "w") as out:
        out.write(json.dumps({"root": root, "objects": objects}))


if __name__ == "__main__":
    for path in sys.argv[1:]:
        describe(path)
