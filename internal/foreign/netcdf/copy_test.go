package netcdf_test

import (
	"context"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/transfer"
)

func testUnreadableMembers(t *testing.T, dir string) {
	root := &open(t, folder(t, dir), "refused.h5").Node
	sources := []transfer.Source{{Name: "refused.h5", Open: func(context.Context) (*zarr.Node, error) { return root, nil }}}
	for name, job := range map[string]func(transfer.Options) error{
		"copy": func(opts transfer.Options) error {
			return transfer.Copy(t.Context(), root, testkit.Holding(t, nil), "", opts)
		},
		"join": func(opts transfer.Options) error {
			opts.Concat = "run"
			return transfer.Join(t.Context(), sources, testkit.Holding(t, nil), "", opts)
		},
		"references": func(opts transfer.Options) error {
			return transfer.WriteReferences(t.Context(), sources, folder(t, t.TempDir()), "a.json", opts)
		},
	} {
		t.Run(name, func(t *testing.T) {
			wantError(t, job(transfer.Options{}), "and 2 more be read: to leave them out, name the members to copy with Options.Variables")
			wantError(t, job(transfer.Options{Variables: []string{"sibling", "lzf"}}), `(lzf)" at /codecs/1; to leave it out`)
			must(t, job(transfer.Options{Variables: []string{"sibling"}}))
		})
	}
}

func testVersionOfACopy(t *testing.T, dir string) {
	root := &open(t, folder(t, dir), "marks.nc").Node
	withoutRecords := transfer.Options{Variables: []string{"strings"}}
	for _, c := range []struct {
		dst      store.Store
		opts     transfer.Options
		document string
	}{
		{testkit.Holding(t, nil), transfer.Options{}, "copy/records/.zarray"},
		{testkit.Holding(t, nil), withoutRecords, "copy/strings/zarr.json"},
		{testkit.Holding(t, map[string]string{".zgroup": `{"zarr_format":2}`}), withoutRecords, "copy/strings/.zarray"},
	} {
		must(t, transfer.Copy(t.Context(), root, c.dst, "copy", c.opts))
		_, err := testkit.Read(t, c.dst, c.document)
		must(t, err)
	}
	wantError(t, transfer.Copy(t.Context(), root, testkit.Holding(t, nil), "", transfer.Options{Format: 3}), "only Zarr v2")
}
