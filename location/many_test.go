package location

import (
	"errors"
	"io/fs"
	"strings"
	"testing"
)

func TestPatternsMatchInNaturalOrder(t *testing.T) {
	t.Chdir(files{
		"z10.nc": "", "z2.nc": "", "z[1].nc": "", "z1.nc": "", ".z3.nc": "", "README": "",
		"2024/out.nc": "", "2023/out.nc": "", "2022/other.nc": "", "a.zarr/t/zarr.json": "", "b.zarr/zarr.json": group,
		"all.zip": files{"m2.nc": "", "m11.nc": "", "zarr.json": group}.zipped(t),
	}.write(t))
	o, err := NewOpener()
	must(t, err)
	defer o.Close()
	for pattern, want := range map[string]string{
		"*.nc":                "z1.nc z2.nc z10.nc z[1].nc",
		"./z?.nc":             "./z1.nc ./z2.nc",
		"z[!1].nc":            "z2.nc",
		"z[1].nc":             "z[1].nc",
		".z*":                 ".z3.nc",
		"2*/out.nc":           "2023/out.nc 2024/out.nc",
		"2022/../202[23]/*":   "2022/../2022/other.nc 2022/../2023/out.nc",
		"z?.nc/t2m":           "z1.nc/t2m z2.nc/t2m",
		"*.zarr/t":            "a.zarr/t b.zarr/t",
		"all.zip/m*.nc":       "all.zip/m2.nc all.zip/m11.nc",
		"absent.nc":           "absent.nc",
		"https://host/a.nc?x": "https://host/a.nc?x",
	} {
		if got, err := o.Expand(t.Context(), pattern); err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s gives %q, %v", pattern, got, err)
		}
	}
	for _, pattern := range []string{"*.h5", "absent/*.nc", "2*/absent.nc"} {
		if _, err := o.Expand(t.Context(), pattern); !errors.Is(err, fs.ErrNotExist) || !strings.HasPrefix(err.Error(), pattern) {
			t.Errorf("%s gives %v", pattern, err)
		}
	}
	for pattern, want := range map[string]string{"z[.nc": "syntax error", "s3://data-*/a.nc": "name of a bucket"} {
		if _, err := o.Expand(t.Context(), pattern); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", pattern, err)
		}
	}
}
