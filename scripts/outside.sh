#!/usr/bin/env bash
# Uses the last commit as a newcomer would, from outside the checkout. It needs node and wazero on the PATH.
# Usage: scripts/from-checkout.sh scripts/outside.sh
set -euo pipefail
checkout=$(realpath "$(dirname "$0")/..")
library=github.com/zarr/zarr
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

echo "Both commands install."
export GOBIN=$work/bin
go install "$library/cmd/gozarr@latest"
go install "$library/beam/cmd/gozarr-beam@latest"
bin/gozarr --version
bin/gozarr-beam --help 2>&1 | grep -- --requester-pays

echo "A program imports zarrbeam."
mkdir pipeline && cd pipeline
printf 'package main\n\nimport "%s/beam/zarrbeam"\n\nvar _ = zarrbeam.Copy\n\nfunc main() {}\n' "$library" >main.go
go mod init pipeline 2>/dev/null
go mod tidy
go vet .

echo "The README's program needs no cloud SDK, and runs as WebAssembly."
mkdir ../weather && cd ../weather
awk '/^```go$/ { on = 1; next } /^```$/ { on = 0 } on' "$checkout/README.md" >main.go
go mod init weather 2>/dev/null
go mod tidy
if grep -iE 'aws|azure|google\.(golang|com)|oauth2' go.sum; then exit 1; fi
PATH=$PATH:$(go env GOROOT)/lib/wasm
for system in js wasip1; do
  rm -rf weather.zarr
  # Node.js gives a program little room for its environment.
  GOOS=$system GOARCH=wasm go build -o main.wasm .
  env -i PATH="$PATH" PWD="$PWD" GOWASIRUNTIME=wazero "go_${system}_wasm_exec" main.wasm | grep -F '[0 1.5 4 0] <nil>'
  "$GOBIN/gozarr" verify weather.zarr --strict
done
