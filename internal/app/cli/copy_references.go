package cli

import (
	"context"
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/zarr/zarr/transfer"
)

// wantsReferences reports whether a destination is a file of references, and not a folder with such a name.
func (a *app) wantsReferences(_ context.Context, to string) (bool, error) {
	info, err := os.Stat(to)
	return strings.EqualFold(path.Ext(to), ".json") && path.Base(to) != "zarr.json" && (err != nil || !info.IsDir()), nil
}

func (a *app) copyReferences(_ context.Context, _ *copyFlags, _ []string, to string, _ transfer.Options) error {
	return fmt.Errorf("%s: references are read, but not written", path.Base(to))
}
