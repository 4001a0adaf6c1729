package location

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/zarr/zarr/internal/foreign"
)

// emptyNetCDF has no records, dimensions, attributes or variables.
var emptyNetCDF = "CDF\x01" + strings.Repeat("\x00", 28)

func TestNetCDFByContentOrByName(t *testing.T) {
	inner := files{"a.nc": emptyNetCDF}.zipped(t)
	folder := files{"a.NC": emptyNetCDF, "nameless": emptyNetCDF, "a.zip": inner, "zipped.nc": inner, "folder.nc/zarr.json": group}.write(t)
	url := serve(t, folder, "")
	for loc, want := range map[string]bool{
		folder + "/a.NC": true, folder + "/nameless/v": true, folder + "/a.zip/a.nc": true, folder + "/zipped.nc/a.nc": true, folder + "/folder.nc": false,
		url + "/a.NC/v": true, url + "/nameless": false, url + "/a.zip/a.nc": true, url + "/folder.nc": false,
	} {
		for _, opts := range [][]Option{nil, {FindRoot()}} {
			if kind := foreign.KindOf(open(t, loc, opts...).Store); (kind.Name != "") != want {
				t.Errorf("%s opens as %q", loc, kind.Name)
			}
		}
	}
}

func TestAFolderOnAServerThatAnswersForIt(t *testing.T) {
	for _, status := range []int{http.StatusOK, http.StatusForbidden} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/a.nc/zarr.json" {
				_, _ = w.Write([]byte(group))
				return
			}
			w.WriteHeader(status)
			_, _ = w.Write([]byte("<html>"))
		}))
		defer server.Close()
		wantValue(t, open(t, server.URL+"/a.nc"), "zarr.json", group)
		_, err := Open(t.Context(), server.URL+"/b.nc")
		wantError(t, "what is no folder", err, "b.nc")
	}
}

func TestOtherFormatsAreNamed(t *testing.T) {
	folder := files{"a.hdf": "\x0e\x03\x13\x01", "nameless": "GRIB", "bulletin.grib2": "a heading, and then GRIB"}.write(t)
	for loc, want := range map[string]string{folder + "/a.hdf": "HDF4", folder + "/nameless": "GRIB", serve(t, folder, "") + "/bulletin.grib2": "GRIB"} {
		_, err := Open(t.Context(), loc)
		wantError(t, loc, err, want)
	}
}

func TestNewNamesPromiseNoOtherFormat(t *testing.T) {
	folder := files{"a.nc": emptyNetCDF, "folder.nc/zarr.json": group}.write(t)
	for _, name := range []string{"out.nc", "out.H5", "out.ome.tif", "out.grib", "out.nc/v", "a.nc", "a.nc/v"} {
		if _, err := Open(t.Context(), folder+"/"+name, Create()); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%s gives %v", name, err)
		}
	}
	for _, name := range []string{"folder.nc", "folder.nc/v", "out.nc.zarr", "out.zarr/scan.tif"} {
		open(t, folder+"/"+name, Create())
	}
}
