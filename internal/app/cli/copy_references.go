package cli

import (
	"context"
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/zarr/zarr/internal/app/display"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/location"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/transfer"
)

// wantsReferences reports whether a destination is a file of references, and no folder or node with such a name.
func (a *app) wantsReferences(ctx context.Context, to string) (bool, error) {
	if !strings.EqualFold(path.Ext(to), ".json") || path.Base(to) == meta.V3 || inNewZip(to) {
		return false, nil
	} else if !strings.Contains(to, "://") {
		info, err := os.Stat(to)
		return err != nil || !info.IsDir(), nil
	}
	s, key, err := location.OpenObject(ctx, to, a.locationOptions()...)
	if err != nil || !s.Capabilities().List {
		return true, err
	}
	// Credentials may allow a put and no listing. Any other failure will come again.
	for _, err := range s.List(ctx, key, store.ListOptions{}) {
		return err != nil, nil
	}
	return true, nil
}

func (a *app) copyReferences(ctx context.Context, c *copyFlags, from []string, to string, opts transfer.Options) error {
	if c.parts > 0 {
		return usagef("references are written by one process, so they cannot have --part")
	}
	if !strings.Contains(c.temp, "://") {
		opts.TempDir = c.temp
	}
	set, err := a.findSources(ctx, from, "")
	if err != nil {
		return err
	}
	defer set.Close()
	if len(set.Sources) > 1 && opts.Concat == "" {
		return errNoConcat
	}
	// A file is no location, but a name beside it lies wherever it does.
	if beside, err := a.withoutRoot().place(ctx, to+"~", location.Search()); err == nil {
		defer beside.Close()
		if beside.Repository != nil {
			return fmt.Errorf("%s: it lies in an Icechunk repository, which is read-only", strings.TrimSuffix(beside.String(), "~"))
		}
	}
	dst, key, err := location.OpenObject(ctx, to, a.locationOptions()...)
	if err != nil {
		return err
	}
	if err := a.writeReferences(ctx, set.Sources, dst, key, opts, c.dryRun); err != nil {
		name, _ := location.Name(to) // it has been opened
		return fmt.Errorf("copy %s to %s: %w", joined{set}, name, err)
	}
	return nil
}

func (a *app) writeReferences(ctx context.Context, from []transfer.Source, dst store.Store, key string, opts transfer.Options, dryRun bool) error {
	references, err := transfer.NewReferences(ctx, from, dst, key, opts)
	if err != nil {
		return err
	}
	defer references.Close()
	for _, note := range references.Notes() {
		a.notef("gozarr: note: %s", display.WithFlags(note))
	}
	if dryRun {
		_, err := fmt.Fprint(a.stdout, references)
		return err
	}
	return references.Publish(ctx)
}
