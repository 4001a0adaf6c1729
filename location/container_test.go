package location

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"
)

func TestContainers(t *testing.T) {
	refs := `{"g/v/k": ["data.nc", 1, 5]}`
	flat := files{"zarr.json": group, "g/v/k": "value"}.zipped(t)
	folder := files{
		"flat.zip": flat, "FLAT2.ZIP": flat, "image.ozx": flat, "nameless": flat,
		"top.zip":   files{"top/zarr.json": group, "top/g/v/k": "value"}.zipped(t),
		"twice.zip": files{"g/zarr.json": group, "g/g/v/k": "value"}.zipped(t),
		"refs.json": refs, "data.nc": "-value-",
		"outer.zip":         files{"in/refs.json": refs, "in/data.nc": "-value-", "inner.zip": flat}.zipped(t),
		"folder.zip/g/v/k":  "value",
		"folder.json/a.zip": flat,
	}.write(t)
	for _, base := range []string{folder, serve(t, folder, "")} {
		for _, path := range []string{
			"flat.zip", "FLAT2.ZIP", "image.ozx", "top.zip", "top.zip/top", "twice.zip", "twice.zip/g",
			"refs.json", "outer.zip/in/refs.json", "outer.zip/inner.zip", "folder.json/a.zip",
		} {
			loc := base + "/" + path
			wantValue(t, open(t, loc), "g/v/k", "value")
			for want, opt := range map[string]Option{"": NoSync(), "g/v": FindRoot(), "v": Root(loc + "/g")} {
				if path == "twice.zip" && want == "v" {
					continue // that root is the top folder
				}
				l := open(t, loc+"/g/v", opt)
				wantValue(t, l, "k", "value")
				if l.Path != want {
					t.Errorf("%s has the path %q, want %q", l, l.Path, want)
				}
			}
		}
		wantValue(t, open(t, base+"/folder.zip/g/v"), "k", "value")
		wantValue(t, open(t, base+"/top.zip/top/g/v", Root(base)), "k", "value")
	}
	wantValue(t, open(t, folder+"/nameless/g/v"), "k", "value")
}

func TestFilesThatHoldNoHierarchy(t *testing.T) {
	folder := files{"a.zip": "text", "a.json": "text", "a.nc": "text", "a.txt": "text", "refs.json": `{"k": "value"}`}.write(t)
	for name, want := range map[string]string{"a.zip": "not a zip", "a.json": "a.json", "a.nc": "neither netCDF nor HDF5", "a.txt": "expected a folder"} {
		_, err := Open(t.Context(), folder+"/"+name+"/v")
		wantError(t, name, err, want)
	}
	_, err := Open(t.Context(), folder+"/refs.json", MaxDocument(5))
	wantError(t, "large references", err, "limit of 5")
}

func TestCreateAnArchive(t *testing.T) {
	var log strings.Builder
	path := files{}.write(t) + "/new/a.zip"
	absent := func() {
		t.Helper()
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
			t.Fatalf("the archive gives %v", err)
		}
	}
	must(t, open(t, path, Create()).Abort())
	absent()

	l := open(t, path+"/v", Create(), FindRoot(), Trace(&log))
	must(t, put(t, l.Store, l.Path+"/k", "value"))
	absent()
	must(t, l.Close())
	if log.String() != "put v/k: ok, 5 bytes\n" {
		t.Errorf("the trace is\n%s", &log)
	}

	l = open(t, path, Create())
	wantValue(t, l, "v/k", "value")
	if !errors.Is(put(t, l.Store, "k", ""), errors.ErrUnsupported) {
		t.Error("an archive that exists takes writes")
	}
}
