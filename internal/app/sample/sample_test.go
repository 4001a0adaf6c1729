package sample

import (
	"strings"
	"testing"

	"github.com/zarr/zarr/internal/testkit/peers"
	"github.com/zarr/zarr/store/filestore"
)

func TestXarrayOpensIt(t *testing.T) {
	python, dir := peers.Zarr(t), t.TempDir()
	st, err := filestore.Open(dir)
	if err == nil {
		err = Write(t.Context(), st)
	}
	if err != nil {
		t.Fatal(err)
	}
	got := peers.Run(t, python, `
import sys, xarray
t = xarray.open_zarr(sys.argv[1], consolidated=True).temperature
zonal = t.mean(["time", "lon"])
print(dict(t.sizes), t.dtype, t.time.values[-1].astype("M8[D]"), bool(t.isnull().any()), bool(zonal.sel(lat=1) > zonal.sel(lat=81) + 20))
`, dir)
	if want := "{'time': 120, 'lat': 90, 'lon': 180} float32 2025-04-30 True True"; strings.TrimSpace(string(got)) != want {
		t.Errorf("xarray sees %s", got)
	}
}
