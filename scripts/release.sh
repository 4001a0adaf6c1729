#!/usr/bin/env bash
# Builds the release archives and their checksums. Usage: scripts/release.sh VERSION [FOLDER]
# Run it on Linux amd64 with gcc: that archive is static and links libzstd. The others are pure Go.
# TARGETS narrows them, as in TARGETS="linux/amd64 darwin/arm64".
set -euo pipefail
version=${1:?usage: scripts/release.sh VERSION [FOLDER]}
out=$(realpath -m "${2:-dist}")
cd "$(dirname "$0")/.."
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$out"

archives=()
for target in ${TARGETS:-$(echo {linux,darwin,windows}/{amd64,arm64})}; do
  export GOOS=${target%/*} GOARCH=${target#*/} CGO_ENABLED=0
  name=gozarr_${version}_${GOOS}_${GOARCH}
  flags="-s -w -X main.version=$version"
  if [[ $target == linux/amd64 ]]; then
    CGO_ENABLED=1
    flags+=" -linkmode external -extldflags -static"
  fi
  mkdir "$stage/$name"
  go build -trimpath -tags netgo,osusergo -ldflags "$flags" -o "$stage/$name/" ./cmd/gozarr
  cp -r LICENSE README.md docs "$stage/$name"

  # The licences of what is linked in have to go with the binary.
  go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/gozarr | sort -u |
    while read -r module dir; do
      find "$dir" -maxdepth 1 -type f \( -iname '*licen[cs]e*' -o -iname 'notice*' -o -iname 'copying*' \) \
        -printf "\n==== $module: %f\n\n" -exec cat {} \;
    done >"$stage/$name/THIRD_PARTY_LICENSES"
  printf '\n==== Go\n\n' | cat - "$(go env GOROOT)/LICENSE" >>"$stage/$name/THIRD_PARTY_LICENSES"

  if [[ $GOOS == windows ]]; then
    archives+=("$name.zip")
    (cd "$stage" && zip -qr - "$name") >"$out/$name.zip"
  else
    archives+=("$name.tar.gz")
    tar -C "$stage" --owner=0 --group=0 -czf "$out/$name.tar.gz" "$name"
  fi
done
(cd "$out" && sha256sum "${archives[@]}" | tee SHA256SUMS)
