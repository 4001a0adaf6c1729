package zipstore

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestAnImageIsZippedAsOMEZarrRecommends(t *testing.T) {
	order := []string{"zarr.json", "0/zarr.json", "labels/zarr.json", "labels/a/zarr.json", ".zgroup", "0/.zarray", "0/c/0", "OME/METADATA.ome.xml"}
	for root, comment := range map[string]string{
		`{"attributes": {"ome": {"version": "0.5"}}}`: `{"ome":{"version":"0.5","zipFile":{"centralDirectory":{"jsonFirst":true}}}}`,
		`{"attributes": {"ome": 1}}`:                  "",
	} {
		path, want := filepath.Join(t.TempDir(), "a.ozx"), map[string]string{}
		w := create(t, path)
		for _, key := range order {
			put(t, w, key, root)
			want[key] = root
		}
		must(t, w.Close())
		data, err := os.ReadFile(path)
		must(t, err)
		r, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
		must(t, err)
		var names []string
		for _, f := range r.File {
			names = append(names, f.Name)
		}
		if !slices.Equal(names, order) || r.Comment != comment {
			t.Errorf("the entries are %q, and the comment is %q", names, r.Comment)
		}
		if isZip64 := bytes.Contains(data, []byte("PK\x06\x06")); isZip64 != (comment != "") {
			t.Errorf("with the comment %q, ZIP64 is %v", comment, isZip64)
		}
		wantContent(t, mustOpen(t, inMemory(t, data)), want)
	}
}
