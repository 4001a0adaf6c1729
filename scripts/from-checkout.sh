#!/usr/bin/env bash
# Runs a command for which the project's modules come from this checkout's commits, through a
# local git URL, as they would from the published repository. Usage: scripts/from-checkout.sh COMMAND...
set -euo pipefail
origin=$(mktemp -d)
trap 'rm -rf "$origin"' EXIT
git init -q --bare -b main "$origin"
git -C "$(dirname "$0")" push -q "$origin" HEAD:refs/heads/main
GOWORK=off GOPRIVATE=github.com/zarr GIT_CONFIG_COUNT=1 \
  GIT_CONFIG_KEY_0="url.file://$origin.insteadOf" GIT_CONFIG_VALUE_0=https://github.com/zarr/zarr "$@"
