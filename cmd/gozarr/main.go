// Gozarr inspects, reads, writes and copies Zarr arrays. Run "gozarr --help" for its commands.
package main

import (
	"os"

	"github.com/zarr/zarr/internal/app/cli"
)

// version is set for a release, with -ldflags "-X main.version=v1.2.3".
var version string

func main() { os.Exit(cli.Main(version)) }
