"""Writes a store with netCDF, in its present form and its former one, and prints what it reads in a store."""

import json
import os
import sys
from pathlib import Path

os.environ["HDF5_PLUGIN_PATH"] = str(Path(sys.prefix, "lib/hdf5/plugin"))

import netCDF4  # noqa: E402
import numpy as np  # noqa: E402


def url(path: Path) -> str:
    return f"file://{path}#mode=nczarr,file"


def write(path: Path) -> None:
    with netCDF4.Dataset(url(path), "w") as d:
        d.createDimension("t", None)
        d.createDimension("x", 3)
        f = d.createVariable("f", "f4", ("t", "x"), fill_value=-9, compression="zlib", shuffle=True)
        f[:2] = [[1, 2, 3], [4, 5, 6]]
        f.level, f.valid_max = np.int16(2), np.float32(9)
        d.createVariable("t", "f8", ("t",))[:] = [10, 20]
        d.createVariable("s", "i4", ())[...] = 7
        d.createVariable("name", str, ("x",), chunksizes=(1,))[:1] = np.array(["ab"], object)
        d.createVariable("letter", "S1", ("x",))[:] = [b"p", b"q", b"r"]
        g = d.createGroup("g")
        g.createDimension("y", 2)
        g.createVariable("h", "i2", ("t", "y"))[:] = [[1, 2], [3, 4]]
        g.createGroup("deep").createVariable("k", "i2", ("y",))[:] = [8, 9]


def write_former(path: Path) -> None:
    """Before 4.9.3, netCDF had its records in the documents, under other names."""
    write(path)
    for attributes in path.rglob(".zattrs"):
        main = next(p for p in (attributes.with_name(".zarray"), attributes.with_name(".zgroup")) if p.exists())
        attrs, document = json.loads(attributes.read_text()), json.loads(main.read_text())
        for key in ("_nczarr_superblock", "_nczarr_group", "_nczarr_array"):
            if key in attrs:
                former = {"dimensions": "dims", "arrays": "vars", "dimension_references": "dimrefs"}
                document[key] = {former.get(name, name): value for name, value in attrs.pop(key).items()}
        attributes.write_text(json.dumps(attrs))
        main.write_text(json.dumps(document))


def show(path: Path) -> None:
    def visit(group: netCDF4.Group) -> None:
        for name, d in group.dimensions.items():
            print(f"{group.path.rstrip('/')}/{name}={len(d)}{'+' * d.isunlimited()}", end=" ")
        for name, v in group.variables.items():
            v.set_auto_mask(False)
            print(f"{name}({','.join(v.dimensions)})={json.dumps(np.asarray(v[...]).tolist(), default=bytes.decode, separators=',:')}", end=" ")
            assert name != "f" or v.level.dtype == "i2"
        for member in group.groups.values():
            visit(member)

    with netCDF4.Dataset(url(path), "r") as d:  # "r+" would erase it
        visit(d)


if __name__ == "__main__":
    {"present": write, "former": write_former, "show": show}[sys.argv[1]](Path(sys.argv[2]))
