"""Has tifffile write TIFF files of every form into a folder, and prints what each has to be shown as."""

import itertools
import json
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import tifffile

warnings.simplefilter("ignore")
DIR = Path(sys.argv[1])
rng = np.random.default_rng(1)
shown = {}
GRAY = {"photometric": "minisblack"}


def values(shape, dtype="u2", below=None):
    """Noise with flat stretches, so that compressors have runs and matches to find."""
    dtype = np.dtype(dtype)
    if dtype.kind in "fc":
        data = rng.normal(size=shape) + (1j * rng.normal(size=shape) if dtype.kind == "c" else 0)
    elif dtype.kind == "b" or below:
        data = rng.integers(0, below or 2, shape)
    else:
        data = rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype)
    data = data.astype(dtype)
    data.reshape(-1)[data.size // 3 : data.size // 2] = data.flat[0]
    return data


def array(name, data, axes, path="0", **more):
    """Expects values whose axes are in any order."""
    order = sorted(range(len(axes)), key=lambda i: "tczyx".index(axes[i]))
    data = data.transpose(order)
    raw = f"{name}.{path.replace('/', '_')}.raw"
    (DIR / raw).write_bytes(data.astype(data.dtype.newbyteorder("<")).tobytes())
    entry = {"axes": "".join(axes[i] for i in order), "shape": data.shape, "type": data.dtype.name, "values": raw}
    shown.setdefault(name, {})[path] = entry | more


def group(name, path="", /, **expected):
    shown[name][path] = expected


def save(name, data, names, **how):
    tifffile.imwrite(DIR / name, data, **how)
    array(name, data, names)


def refuse(name, why, data, **how):
    tifffile.imwrite(DIR / name, data, **how)
    shown[name] = {"0": {"refused": why}}


def patch(name, page=0, **tags):
    with tifffile.TiffFile(DIR / name, mode="r+") as file:
        for tag, value in tags.items():
            file.pages[page].tags[tag].overwrite(value)


def tiffcp(source, name, *options):
    """Has libtiff write a file anew."""
    subprocess.run([Path(sys.executable).with_name("tiffcp"), *options, DIR / source, DIR / name], check=True, capture_output=True)


def storage():
    cuts = {"strips": {"rowsperstrip": 7}, "whole": {"rowsperstrip": 45}, "tiles": {"tile": (32, 16)}}
    samples = {"gray": ((2, 45, 37), "zyx", GRAY), "together": ((2, 45, 37, 3), "zyxc", {"photometric": "rgb"}),
               "apart": ((2, 3, 45, 37), "zcyx", {"photometric": "rgb", "planarconfig": "separate"})}
    kinds = itertools.cycle(itertools.product("<>", (False, True)))
    for compression, cut, layout, predictor in itertools.product((None, "lzw", "zlib", "packbits", "zstd"), cuts, samples, ("", "u2", "f4")):
        if compression or not predictor:
            (shape, axes, how), (order, big) = samples[layout], next(kinds)
            save(f"{compression}_{cut}_{layout}_{predictor}.tif", values(shape, predictor or "u2"), axes, metadata=None,
                 compression=compression, predictor=bool(predictor), byteorder=order, bigtiff=big, **cuts[cut], **how)
    for code, order in itertools.product("? u1 i1 u2 i2 u4 i4 u8 i8 f2 f4 f8 c8 c16".split(), "<>"):
        name = f"{np.dtype(code).name}_{'big' if order == '>' else 'little'}"
        save(f"{name}.tif", values((9, 13), code), "yx", byteorder=order)
        if code != "?":
            save(f"{name}_lzw.tif", values((9, 13), code), "yx", byteorder=order, compression="lzw", rowsperstrip=4,
                 predictor=code not in ("u8", "i8", "c8", "c16"))
    for bits in (2, 4, 7, 10, 12, 14):
        save(f"bits_{bits}.tif", values((9, 13), "u1" if bits < 8 else "u2", 1 << bits), "yx", bitspersample=bits, rowsperstrip=4)
    save("bits_tiles.tif", values((20, 37), "?"), "yx", tile=(16, 16), compression="zlib")
    save("old_deflate.tif", values((9, 13)), "yx", compression="deflate")
    save("long_lzw.tif", np.concatenate([values((100, 600), "u1"), values((300, 600), "u1", 3)]), "yx", compression="lzw", rowsperstrip=400)
    save("short_slab.tif", values((1031, 2039)), "yx", rowsperstrip=100)
    for compression in ("zlib", "zstd", "lzw"):  # the last strip is filled up
        name, data = f"full_{compression}.tif", values((12, 10))
        tifffile.imwrite(DIR / name, data, metadata=None, compression=compression, predictor=True, rowsperstrip=4)
        patch(name, ImageLength=10)
        array(name, data[:10], "yx")

    data = values((45, 37, 3))
    save("source.tif", data, "yxc", metadata=None)
    for i, options in enumerate(("-c lzw:2 -B", "-c zip -f lsb2msb -r 8", "-c none -f lsb2msb", "-c packbits -t -w 16 -l 16", "-c zstd:2 -8")):
        tiffcp("source.tif", f"libtiff_{i}.tif", *options.split())
        array(f"libtiff_{i}.tif", data, "yxc")

    # The pages of one stack are each stored in another way, and each way comes first once.
    ways = [{}, {"compression": "zlib", "rowsperstrip": 7}, {"compression": "zstd", "tile": (16, 32)}, {"tile": (32, 16)},
            {"compression": "lzw", "predictor": True, "rowsperstrip": 11}, {"rowsperstrip": 3}]
    for i, order in enumerate("<><><>"):
        data = values((len(ways), 45, 37))
        with tifffile.TiffWriter(DIR / f"mixed_{i}.tif", byteorder=order) as file:
            for plane, how in zip(data, ways[i:] + ways[:i], strict=True):
                file.write(plane, metadata=None, **how)
        array(f"mixed_{i}.tif", data, "zyx")

    data = values((12, 10))
    tifffile.imwrite(DIR / "shuffled.tif", np.concatenate([data[8:], data[:8]]), rowsperstrip=4)
    with tifffile.TiffFile(DIR / "shuffled.tif") as file:
        offsets = file.pages[0].dataoffsets
    patch("shuffled.tif", StripOffsets=offsets[1:] + offsets[:1])
    array("shuffled.tif", data, "yx")


def jpeg():
    y, x = np.mgrid[:75, :90]
    photo = (np.stack([x * 2, y * 3, (x // 7 + y // 5) % 2 * 200], -1) + rng.integers(0, 30, (75, 90, 3))).astype("u1")
    for name, data, axes, how in (
        ("gray", photo[..., 2], "yx", {"rowsperstrip": 16}),
        ("420", photo, "yxc", {"subsampling": (2, 2), "rowsperstrip": 32}),
        ("422", photo, "yxc", {"subsampling": (2, 1), "tile": (32, 48)}),
        ("444", photo, "yxc", {"subsampling": (1, 1)}),
        ("rgb", photo, "yxc", {"compressionargs": {"outcolorspace": "rgb"}, "tile": (32, 32)}),
        ("apart", photo.transpose(2, 0, 1), "cyx", {"photometric": "rgb", "planarconfig": "separate"}),
    ):
        tifffile.imwrite(DIR / f"jpeg_{name}.tif", data, compression="jpeg", **how)
        array(f"jpeg_{name}.tif", tifffile.imread(DIR / f"jpeg_{name}.tif"), axes, tolerance=4)
    # libtiff keeps the tables in a tag.
    for name, data, option in (("tables", photo, "jpeg"), ("tables_rgb", photo, "jpeg:r"), ("tables_rgba", photo[..., [0, 1, 2, 0]], "jpeg:r")):
        tifffile.imwrite(DIR / "photo.tif", data, photometric="rgb", metadata=None)
        tiffcp("photo.tif", f"jpeg_{name}.tif", "-c", option, "-r", "16")
        array(f"jpeg_{name}.tif", tifffile.imread(DIR / f"jpeg_{name}.tif"), "yxc", tolerance=4)
    group("jpeg_420.tif", labels=["red", "green", "blue"], colors=["FF0000", "00FF00", "0000FF"], windows=[[0, 255]] * 3)
    group("jpeg_tables_rgba.tif", labels=["red", "green", "blue", "alpha"])


def refusals():
    small = values((32, 32), "u1")
    for compression, why in (("jpeg2000", "34712 (JPEG 2000)"), ("lzma", "LZMA"), ("png", "PNG"), ("lerc", "LERC")):
        refuse(f"{compression}.tif", why, small, compression=compression)
    refuse("jpeg_12.tif", "JPEG with 1 samples of 12 bits", values((32, 32), "u2", 4096), compression="jpeg")
    refuse("jpeg_lossless.tif", "lossless", small, compression="jpeg", compressionargs={"lossless": True})
    refuse("volume.tif", "pages with a depth", values((5, 16, 16)), volumetric=True, tile=(16, 16))
    refuse("24_bits.tif", "24-bit unsigned integers", values((8, 8), "u4"))
    patch("24_bits.tif", BitsPerSample=24)
    refuse("subsampled.tif", "subsampled YCbCr", values((8, 8, 3), "u1"), photometric="ycbcr", subsampling=(1, 1))
    patch("subsampled.tif", YCbCrSubSampling=(2, 2))
    refuse("565.tif", "several types", values((8, 8, 3), "u1"))
    patch("565.tif", BitsPerSample=(5, 6, 5))


def plain():
    colors = values((3, 256))
    save("palette.tif", values((9, 13), "u1"), "yx", colormap=colors)
    group("palette.tif", attributes={"ColorMap": colors.ravel().tolist(), "PhotometricInterpretation": "Palette"}, islabels=True)
    save("ramp.tif", values((9, 13), "u1"), "yx", colormap=np.outer((257, 0, 128), np.arange(256)).astype("u2"))
    save("imagej_palette.tif", values((9, 13), "u1"), "yx", colormap=colors, imagej=True)
    for name in ("ramp.tif", "imagej_palette.tif"):
        group(name, islabels=False)
    save("white.tif", values((9, 13), "u1"), "yx", photometric="miniswhite", extratags=[(274, "H", 1, 3)])
    group("white.tif", attributes={"PhotometricInterpretation": "WhiteIsZero", "Orientation": 3})
    save("ycbcr.tif", values((9, 13, 3), "u1"), "yxc", photometric="ycbcr", subsampling=(1, 1))
    group("ycbcr.tif", labels=["Y", "Cb", "Cr"])
    save("scan.tif", values((9, 13)), "yx", resolution=(2e4, 4e4), resolutionunit="centimeter")
    group("scan.tif", scales=[[0.25, 0.5]], units=["micrometer"] * 2)
    save("screen.tif", values((9, 13)), "yx", resolution=(72, 72))
    group("screen.tif", scales=[[1, 1]], units=["", ""], labels=[])

    stack, other, thumb = values((3, 9, 13)), values((9, 13), "f4"), values((4, 30, 3), "u1")
    with tifffile.TiffWriter(DIR / "unlike.tif") as file:
        for plane in (stack[0], other, stack[1], thumb, stack[2]):
            file.write(plane, metadata=None)
    array("unlike.tif", stack, "zyx")
    array("unlike.tif", stack, "zyx", "series/0/0", unlisted=True)
    array("unlike.tif", other, "yx", "series/1/0")
    array("unlike.tif", thumb, "yxc", "series/2/0")


def shaped():
    for i, (shape, axes, given) in enumerate((
        ((5, 8, 9), "zyx", None), ((1, 8, 9), "zyx", None), ((2, 5, 8, 9), "tzyx", None), ((2, 6, 5, 8, 9), "tczyx", None),
        ((5, 8, 9), "tyx", "TYX"), ((5, 2, 8, 9), "zcyx", "ZCYX"), ((2, 5, 8, 9), "tcyx", "TCYX"), ((2, 5, 8, 9), "tzyx", "QZYX"),
        ((8, 9, 5), "yxc", "YXC"), ((8, 9, 5), "xyz", "XYZ"), ((8, 9), "xy", "XY"), ((5, 1, 9), "zyx", None),
    )):
        save(f"shaped_{i}.tif", values(shape), axes, metadata={"axes": given, "gain": float("nan")} if given else {}, **GRAY)
    save("shaped_samples.tif", values((2, 5, 8, 9, 3)), "tzyxc")
    save("shaped_contig.tif", values((8, 9, 5)), "yxc", planarconfig="contig", metadata={"axes": "YXC"}, **GRAY)
    save("shaped_one_page.tif", values((5, 8, 9)), "zyx", truncate=True)
    for name, shape, shown_shape, axes in (("six", (2, 3, 2, 5, 8, 9), (6, 2, 5, 8, 9), "tczyx"), ("last", (5, 8, 9, 1), (5, 8, 9), "zyx"), ("line", (9,), (1, 9), "yx")):
        data = values(shape)
        tifffile.imwrite(DIR / f"shaped_{name}.tif", data)
        array(f"shaped_{name}.tif", data.reshape(shown_shape), axes)
    first, second = values((5, 8, 9)), values((2, 8, 9))
    with tifffile.TiffWriter(DIR / "shaped_two.tif") as file:
        file.write(first)
        file.write(second, metadata={"axes": "TYX"})
    array("shaped_two.tif", first, "zyx")
    array("shaped_two.tif", second, "tyx", "series/1/0")
    # Another program has cropped the pages, and kept the description.
    save("shaped_stale.tif", values((5, 8, 9)), "zyx", metadata=None, description='{"shape": [5, 80, 90], "axes": "TYX"}')


def levels():
    data = values((2, 65, 90))
    pyramid = [data, data[:, ::2, ::2], data[:, ::4, ::4]]
    for name, metadata in (("pyramid.ome.tif", {"axes": "CYX", "PhysicalSizeX": 0.5, "PhysicalSizeY": 0.5}), ("pyramid.tif", {"axes": "CYX"})):
        with tifffile.TiffWriter(DIR / name) as file:
            file.write(data, subifds=2, tile=(16, 16), metadata=metadata)
            for level in pyramid[1:]:
                file.write(level, subfiletype=1, tile=(16, 16), compression="zlib")
        for i, level in enumerate(pyramid):
            array(name, level, "cyx", str(i))
    group("pyramid.ome.tif", scales=[[1, 0.5, 0.5], [1, 1, 1], [1, 2, 2]], translations=[[0, 0, 0], [0, 0.25, 0.25], [0, 0.75, 0.75]])

    mask = values((65, 90), "?")
    with tifffile.TiffWriter(DIR / "overviews.tif") as file:
        for plane, kind in ((data[0], 0), (mask, 4), (pyramid[2][0], 1), (pyramid[1][0], 1), (mask[::2, ::2], 5)):
            file.write(plane, subfiletype=kind, photometric="mask" if kind & 4 else None, metadata=None)
    for i, level in enumerate(pyramid):
        array("overviews.tif", level[0], "yx", str(i))
    array("overviews.tif", mask, "yx", "series/1/0")
    array("overviews.tif", mask[::2, ::2], "yx", "series/1/1")

    slide, label = values((128, 192, 3), "u1"), values((20, 20, 3), "u1")
    with tifffile.TiffWriter(DIR / "slide.svs") as file:
        how = {"metadata": None, "description": "Aperio Image Library\n192x128|AppMag = 20|MPP = 0.5|Left = 1"}
        file.write(slide, tile=(32, 32), **how)
        file.write(slide[::8, ::8], **how)
        file.write(slide[::4, ::4], tile=(32, 32), **how)
        file.write(label, subfiletype=1, **how)
    for path, level in (("0", slide), ("1", slide[::4, ::4]), ("series/1/0", slide[::8, ::8]), ("series/2/0", label)):
        array("slide.svs", level, "yxc", path)
    group("slide.svs", scales=[[1, 0.5, 0.5], [1, 2, 2]], units=["", "micrometer", "micrometer"])

    with tifffile.TiffWriter(DIR / "larger_child.tif") as file:
        file.write(label, subifds=1, metadata=None)
        file.write(data[0], metadata=None)
    array("larger_child.tif", label, "yxc")
    array("larger_child.tif", data[0], "yx", "series/1/0")
    with tifffile.TiffWriter(DIR / "thumbnail.tif") as file:
        file.write(data[0], subifds=1, metadata=None)
        file.write(pyramid[2][0], subfiletype=1, metadata=None)
        file.write(data[1], metadata=None)
    array("thumbnail.tif", data, "zyx")
    array("thumbnail.tif", pyramid[2][0], "yx", "series/1/0")


def maps():
    tags = {"ModelPixelScale": [30, 30, 0], "ModelTiepoint": [0, 0, 0, 5e5, 4e6 + 0.5, 0], "GeoKeyDirectory": [1, 1, 0, 1, 3072, 0, 1, 32633]}
    extra = [(33550, "d", 3, tags["ModelPixelScale"]), (33922, "d", 6, tags["ModelTiepoint"]), (34735, "H", 8, tags["GeoKeyDirectory"])]
    for code, text, compression in (("i2", "-9999", None), ("u1", "0", "zlib"), ("f4", "-3.40282e+38", "lzw"), ("f8", "nan", "zstd"), ("u2", None, None)):
        name, data = f"map_{code}.tif", values((32, 40), code, 100) + 1
        data[:16, 16:32] = np.finfo(code).min if code == "f4" else float(text or 0)
        tiles = (None if (y, x) == (0, 16) else data[y : y + 16, x : x + 16] for y in (0, 16) for x in (0, 16, 32))
        tifffile.imwrite(DIR / name, tiles, shape=data.shape, dtype=code, tile=(16, 16), compression=compression, metadata=None,
                         extratags=extra + ([(42113, "s", 0, text)] if text else []))
        array(name, data, "yx", missing=256 if text else 0)
        group(name, attributes=tags | ({"GDAL_NODATA": text} if text else {}), scales=[[1, 1]])


def imagej():
    tables = [np.outer(color, np.arange(256)).astype("u1") for color in ((1, 0, 1), (0, 1, 1))]
    metadata = {"axes": "TZCYX", "unit": "um", "spacing": 3, "finterval": 0.5, "Ranges": (1, 200, 3, 400), "LUTs": tables, "mode": "composite"}
    for name, how in (("little", {}), ("big", {"byteorder": ">"}), ("one_page", {"truncate": True}), ("zlib", {"compression": "zlib"})):
        save(f"imagej_{name}.tif", values((3, 5, 2, 8, 9)), "tzcyx", imagej=True, resolution=(2, 4), metadata=metadata, **how)
        group(f"imagej_{name}.tif", scales=[[0.5, 1, 3, 0.25, 0.5]], units=["second", "", *["micrometer"] * 3],
              colors=["FF00FF", "00FFFF"], windows=[[1, 200], [3, 400]])
    save("imagej_labels.tif", values((2, 8, 9), "f4"), "cyx", imagej=True, metadata={"axes": "CYX", "Labels": ["DAPI", "α-tubulin"]})
    group("imagej_labels.tif", labels=["DAPI", "α-tubulin"])
    save("imagej_rgb.tif", values((2, 8, 9, 3), "u1"), "tyxc", imagej=True, metadata={"axes": "TYXS"})
    save("imagej_stack.tif", values((5, 8, 9)), "zyx", metadata=None, description="ImageJ=1.54f\nimages=5\nunit=\\u00B5m\nmin=2.0\nmax=9.0\n")
    group("imagej_stack.tif", units=["micrometer"] * 3, windows=[[2, 9]])
    save("imagej_split.tif", values((80, 90)), "yx", metadata=None, description="ImageJ=1.54f\nimages=6\nchannels=2\nslices=3\n")
    # tiffcp has joined slices, so the description is that of the first alone.
    save("imagej_joined.tif", values((5, 8, 9)), "zyx", metadata=None, resolution=(4, 4), description="ImageJ=1.54f\nunit=um\n")
    group("imagej_joined.tif", scales=[[1, 0.25, 0.25]], units=["micrometer"] * 3)

    # Past 4 GiB there is one page. All between the first plane and the last is a hole.
    first, last = values((1024, 1024)), values((1024, 1024))
    tifffile.imwrite(DIR / "huge.tif", first, byteorder=">", metadata=None, description="ImageJ=1.54f\nimages=2200\nchannels=2\nframes=1100\n")
    with tifffile.TiffFile(DIR / "huge.tif") as file:
        start = file.pages[0].dataoffsets[0]
    with (DIR / "huge.tif").open("r+b") as file:
        file.seek(start + 2199 * last.nbytes)
        file.write(last.astype(">u2").tobytes())
    (DIR / "huge.raw").write_bytes(last.tobytes())


def metamorph():
    """One page has a tag with six numbers for each plane, whose count is that of the planes."""
    data = values((5, 8, 9))
    tags = [(33628, "I", 2, (0, 1)), (33629, "2I", 15, (2, 1, 2451545, 0, 2451545, 0) * 5)]
    tifffile.imwrite(DIR / "stk.tif", data[0], metadata=None, extratags=tags)
    with tifffile.TiffFile(DIR / "stk.tif") as file:
        counts = {file.pages[0].tags[tag].offset + 4: count for tag, count in ((33628, 1), (33629, 5))}
    stored = bytearray((DIR / "stk.tif").read_bytes())
    for offset, count in counts.items():
        stored[offset] = count
    (DIR / "stk.tif").write_bytes(stored + data[1:].tobytes())
    assert np.array_equal(tifffile.imread(DIR / "stk.tif"), data)
    array("stk.tif", data, "zyx")


def ome_xml(uuid, runs, sizes='SizeZ="3" SizeC="2" SizeT="1"'):
    return (f'<?xml version="1.0" encoding="UTF-8"?><!-- Warning --><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="urn:uuid:{uuid}">'
            f'<Image ID="Image:0"><Pixels ID="Pixels:0" DimensionOrder="XYZCT" Type="uint16" SizeX="9" SizeY="8" {sizes}>{runs}</Pixels></Image></OME>')


def ome():
    metadata = {"Name": "cells", "PhysicalSizeX": 250, "PhysicalSizeXUnit": "nm", "PhysicalSizeY": 0.5, "PhysicalSizeZ": 2, "SignificantBits": 12,
                "TimeIncrement": 20, "TimeIncrementUnit": "ms", "Channel": {"Name": ["DAPI", "α & β"], "Color": [65535, -16776961]}}
    for axes in map("".join, itertools.permutations("tcz")):
        shape = [{"t": 3, "c": 2, "z": 5}[axis] for axis in axes]
        save(f"{axes}.ome.tif", values((*shape, 8, 9)), axes + "yx", metadata=metadata | {"axes": axes.upper() + "YX"}, **GRAY)
        group(f"{axes}.ome.tif", name="cells", scales=[[20, 1, 2, 0.5, 250]], units=["millisecond", "", "micrometer", "micrometer", "nanometer"],
              labels=["DAPI", "α & β"], colors=["0000FF", "FF0000"], windows=[[0, 4095]] * 2)
    data = values((2, 5, 3, 8, 9), "u1")
    tifffile.imwrite(DIR / "apart.ome.tif", data, metadata={"axes": "CZSYX"}, photometric="rgb", planarconfig="separate")
    tifffile.imwrite(DIR / "together.ome.tif", np.moveaxis(data, 2, -1), metadata={"axes": "CZYXS", "Channel": {"Name": ["a", "b"]}})
    for name in ("apart.ome.tif", "together.ome.tif"):
        array(name, data.swapaxes(1, 2).reshape(6, 5, 8, 9), "czyx")
    group("together.ome.tif", labels=[f"{channel} {color}" for channel in "ab" for color in ("red", "green", "blue")])

    first, second = values((2, 8, 9)), values((5, 6, 7), "f4")
    with tifffile.TiffWriter(DIR / "two.ome.tif") as file:
        file.write(first, metadata={"axes": "CYX"})
        file.write(second, metadata={"axes": "TYX", "Name": "second"})
    array("two.ome.tif", first, "cyx")
    array("two.ome.tif", second, "tyx", "series/1/0")
    group("two.ome.tif", "series/1", name="second")

    data = values((2, 3, 8, 9))

    def write(name, planes, text, **how):
        tifffile.imwrite(DIR / name, planes, metadata=None, description=text.encode("latin-1"), **GRAY, **how)

    backwards = "".join(f'<TiffData IFD="{5 - 3 * c - z}" FirstC="{c}" FirstZ="{z}"/>' for z in range(3) for c in range(2))
    write("backwards.ome.tif", data[::-1, ::-1], ome_xml(0, backwards))
    write("renamed.ome.tif", data, ome_xml(0, '<TiffData PlaneCount="6"><UUID FileName="C:\\old.ome.tif">urn:uuid:0</UUID></TiffData>'))
    write("latin1.ome.tif", data, ome_xml(0, "<TiffData/>", 'SizeZ="3" SizeC="2" SizeT="1" PhysicalSizeX="2" PhysicalSizeXUnit="µm"'))
    for name in ("backwards", "renamed", "latin1"):
        array(f"{name}.ome.tif", data, "czyx")
    group("latin1.ome.tif", units=["", "", "", "micrometer"])
    write("cropped.ome.tif", data[..., :5], ome_xml(0, "<TiffData/>"))
    array("cropped.ome.tif", data[..., :5].reshape(6, 8, 5), "zyx")

    write("extra.ome.tif", data, ome_xml(0, '<TiffData IFD="1" PlaneCount="2"/>', 'SizeZ="1" SizeC="1" SizeT="2"'))
    array("extra.ome.tif", data[0, 1:], "tyx")
    array("extra.ome.tif", data.reshape(6, 8, 9)[[0, 3, 4, 5]], "zyx", "series/1/0")

    def spread(*names):
        return "".join(f'<TiffData FirstC="{c}" IFD="0" PlaneCount="3"><UUID FileName="{name}">urn:uuid:{c}</UUID></TiffData>' for c, name in enumerate(names))

    pointer = '<OME UUID="urn:uuid:{}"><BinaryOnly MetadataFile="{}" UUID="urn:uuid:9"/></OME>'
    (DIR / "set.companion.ome").write_text(ome_xml(9, spread("binary_0.ome.tif", "binary_1.ome.tif")))
    for c in range(2):
        write(f"part {c}.ome.tif", data[c], ome_xml(c, spread("part 0.ome.tif", "part 1.ome.tif")))
        write(f"binary_{c}.ome.tif", data[c], pointer.format(c, "set.companion.ome"), byteorder="<>"[c])
    write("master.ome.tif", data[0], ome_xml(0, spread("master.ome.tif", "follower.ome.tif")))
    write("follower.ome.tif", data[1], pointer.format(1, "master.ome.tif"), compression="zlib")
    assert np.array_equal(tifffile.imread(DIR / "part 1.ome.tif"), data)
    for name in ("part 0.ome.tif", "part 1.ome.tif", "binary_0.ome.tif", "binary_1.ome.tif", "set.companion.ome", "master.ome.tif", "follower.ome.tif"):
        array(name, data, "czyx")

    # Each stage position has a file, and each file describes both or, in the last, points to one that does.
    for kind in ("full", "pointer"):
        names = [f"{kind}_Pos{i}.ome.tif" for i in range(2)]
        both = "<OME>" + "".join(
            f'<Image Name="Pos{i}"><Pixels DimensionOrder="XYCZT" SizeX="9" SizeY="8" SizeT="3"><TiffData PlaneCount="3">'
            f'<UUID FileName="{name}">urn:uuid:{i}</UUID></TiffData></Pixels></Image>' for i, name in enumerate(names)) + "</OME>"
        for i, name in enumerate(names):
            write(name, data[i], pointer.format(i, names[0]) if i and kind == "pointer" else both)
            array(name, data[i], "tyx")
            array(name, data[i], "tyx", f"series/{i}/0", unlisted=True)
            array(name, data[1 - i], "tyx", f"series/{1 - i}/0")
            group(name, name=f"Pos{i}")

    # Planes are read side by side, so all that fail in a file have to fail for one reason.
    write("narrow.tif", data[1, ..., :5], "")
    for name, runs, why in (
        ("gone", spread("gone.ome.tif", "nowhere.ome.tif"), '"nowhere.ome.tif", which is missing'),
        ("out", spread("out.ome.tif", "../secret.tif"), "only those in its own folder"),
        ("unlike", spread("unlike.ome.tif", "narrow.tif"), "but is a plane of an image with 9 by 8 pixels"),
        ("lost", '<TiffData PlaneCount="3"/>', "names no page for the plane t=0, c=1"),
        ("few", "<TiffData/>", "it has 3 pages"),
    ):
        write(f"{name}.ome.tif", data[0], ome_xml(0, runs))
        shown[f"{name}.ome.tif"] = {"0": {"refused": why}}


def large():
    """Files for tests of their own."""
    # One strip that is too large to decode in memory. Each row has its number, and the last are noise.
    data = np.repeat(np.arange(2100, dtype="u2"), 8192).reshape(2100, 8192)
    data[-20:] = values((20, 8192))
    (DIR / "strip.raw").write_bytes(data[-21:].tobytes())
    for compression in ("lzw", "zlib", "zstd", "packbits"):
        tifffile.imwrite(DIR / f"strip_{compression}.tif", data if compression != "packbits" else np.concatenate([0 * data[:-21], data[-21:]]),
                         compression=compression, rowsperstrip=2100, predictor=compression == "lzw")
    tifffile.imwrite(DIR / "strips_24MiB.tif", data, compression="zstd", rowsperstrip=1500)
    # Flat blocks, which JPEG keeps exactly.
    tifffile.imwrite(DIR / "strip_jpeg.tif", np.repeat((np.arange(4104) // 8).astype("u1"), 8192).reshape(4104, 8192),
                     compression="jpeg", compressionargs={"level": 100}, rowsperstrip=4104)
    tifffile.imwrite(DIR / "stack.ome.tif", values((200, 128, 128)), metadata={"axes": "ZYX"})
    tifffile.imwrite(DIR / "cog.tif", values((1024, 2048), "u1"), tile=(64, 64), compression="zlib")
    with tifffile.TiffWriter(DIR / "pages.tif") as file:
        for plane in values((200, 256, 256)):
            file.write(plane, metadata=None)
    save("many_strips.tif", values((2, 2100, 70)), "zyx", compression="zlib", rowsperstrip=1, **GRAY)


for part in (large, storage, jpeg, refusals, plain, shaped, levels, maps, imagej, metamorph, ome):
    part()
print(json.dumps(shown))
