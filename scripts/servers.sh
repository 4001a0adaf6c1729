#!/usr/bin/env bash
# Installs the servers that the cloud stores are tested against, once, and prints the folder that holds them.
#   $dir/minio/bin/minio                           S3
#   $dir/gcs/fake-gcs-server                       Google Cloud Storage
#   $dir/azurite/node_modules/.bin/azurite-blob    Azure Blob Storage
set -euo pipefail
dir=${ZARR_SERVERS:-${XDG_CACHE_HOME:-$HOME/.cache}/zarr-servers}

[[ -x $dir/minio/bin/minio ]] ||
  micromamba create -y -q -p "$dir/minio" -c conda-forge minio-server=2025.01.20.14.49.07 >&2
[[ -x $dir/gcs/fake-gcs-server ]] ||
  GOBIN=$dir/gcs go install github.com/fsouza/fake-gcs-server@v1.56.1 >&2
[[ -x $dir/azurite/node_modules/.bin/azurite-blob ]] ||
  npm install --prefix "$dir/azurite" --ignore-scripts --no-audit --no-fund --loglevel=error azurite@3.35.0 >&2
echo "$dir"
