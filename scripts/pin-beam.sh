#!/usr/bin/env bash
# Makes the Beam module require the library as of the last commit. Commit the result by itself, since
# the commit that it names has to stay as it is.
set -euo pipefail
cd "$(dirname "$0")/../beam"
library=github.com/zarr/zarr
old=$(awk -v module=$library '$1 == module { print $2 }' go.mod)
new=$(../scripts/from-checkout.sh go -C / list -m -f '{{.Version}}' "$library@$(git rev-parse HEAD)")
go mod edit -require="$library@$new"
go work edit -dropreplace="$library@$old" -replace="$library@$new=../"
../scripts/from-checkout.sh go mod tidy
