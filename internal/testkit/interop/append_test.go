package interop

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/testkit/hookstore"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/transfer"
)

func TestNetCDFReadsItsOwnStoreAfterAnAppendThatWasCutShort(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	generate := func(output, data string) {
		cdl := "netcdf d { dimensions: time = 2 ; variables: int time(time) ; float v(time) ; data: " + data + " }"
		netCDF(t, "ncgen", "-4", "-lb", "-o", output, writeFile(t, []byte(cdl), dir, "d.cdl"))
	}
	url := "file://" + filepath.Join(dir, "d.zarr") + "#mode=nczarr,file"
	generate(url, "time = 1, 2 ; v = 10, 20 ;")
	generate(filepath.Join(dir, "more.nc"), "time = 3, 4 ; v = 30, 40 ;")
	more := transfer.Source{Name: "more.nc", Open: func(ctx context.Context) (*zarr.Node, error) {
		g, err := transfer.OpenNetCDF(ctx, folder(t, dir), "more.nc")
		if err != nil {
			return nil, err
		}
		return &g.Node, nil
	}}
	add := func(s store.Store) error {
		_, err := transfer.Append(t.Context(), need(zarr.OpenGroup(t.Context(), s, "")).in(t), []transfer.Source{more}, transfer.AppendOptions{})
		return err
	}
	s := folder(t, dir, "d.zarr")
	mentions(t, add(hookstore.Wrap(s, func(request string, do func() error) error {
		if request == "put .zattrs" {
			return errors.New("the disk is full")
		}
		return do()
	})), "the disk is full")
	ok(t, add(s))
	for _, mode := range []string{"", ",consolidated"} {
		got := netCDF(t, "ncdump", fmt.Sprint(url, mode))
		for _, line := range []string{"time = 4 ;", "time = 1, 2, 3, 4 ;", "v = 10, 20, 30, 40 ;"} {
			if !strings.Contains(got, line) {
				t.Errorf("the dump%s lacks %q:\n%s", mode, line, got)
			}
		}
	}
}
