#!/usr/bin/env bash
# Packs one small hierarchy with several tools, each of which lays an archive out in its own way.
# Needs zip, bsdtar, 7z, jar and python3.
set -euo pipefail
out=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
rm -f "$out"/*.zip

mkdir -p "$work/data.zarr/温度/c"
cd "$work/data.zarr"
printf '{"node_type": "group"}' >zarr.json
printf '{"node_type": "array"}' >温度/zarr.json
for _ in {1..100}; do printf 0123456789; done >温度/c/0
: >温度/c/1
export LC_ALL=C.UTF-8

zip -qr "$out/infozip.zip" .
zip -qr0 -fz "$out/infozip-zip64.zip" .
zip -qr - . | cat >"$out/infozip-stream.zip"
(cd .. && echo 'A comment.' | zip -qrz "$out/infozip-top-comment.zip" data.zarr)
bsdtar -cf - --format zip . | cat >"$out/bsdtar-stream.zip"
7z a -bso0 -tzip -mm=lzma "$out/7zip-lzma.zip" .
jar --create --no-manifest --file "$out/jar.zip" .
python3 - "$out" <<'PY'
import pathlib, sys, warnings, zipfile

warnings.simplefilter("ignore")
for name, method in ("bzip2", zipfile.ZIP_BZIP2), ("lzma", zipfile.ZIP_LZMA), ("stored", zipfile.ZIP_STORED):
    path = f"{sys.argv[1]}/python-{name}-appended.zip"
    with zipfile.ZipFile(path, "w", method) as z:
        z.writestr("zarr.json", "replaced")
    with zipfile.ZipFile(path, "a", method) as z:
        for file in sorted(pathlib.Path().rglob("*")):
            z.write(file)
PY
