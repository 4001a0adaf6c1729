package interop

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/location"
)

func TestV2ChunksInFoldersWithoutASeparator(t *testing.T) {
	document := line2(`"shape":[3,2],"chunks":[1,2],"fill_value":9`)
	for _, separator := range []string{"/", "."} {
		f := array(document, "1"+separator+"0", four[:4])
		f.holds(t, le[int16](9, 9, 1, 2, 9, 9))

		// Once one form has been seen, the other is not tried.
		s, log := logged(f.store(t))
		a := need(zarr.OpenArray(t.Context(), s, "")).in(t)
		need(a.ReadValues(t.Context(), zarr.At(1))).in(t)
		log.take()
		need(a.ReadValues(t.Context(), zarr.At(2))).in(t)
		equal(t, "the requests", log.take(), []string{"get 2" + separator + "0", "get .zarray"})

		ok(t, zarr.Write(t.Context(), need(zarr.OpenArray(t.Context(), s, "")).in(t), []int16{3, 260}, zarr.At(0)))
		f["0"+separator+"0"] = four[4:]
		equal(t, "the store after a write", filesOf(t, s), f)
	}
	array(merged(document, `"dimension_separator":"."`), "1/0", four[:4]).holds(t, le[int16](9, 9), zarr.At(1))
}

const (
	group2 = `{"zarr_format":2}`
	group3 = `{"zarr_format":3,"node_type":"group"}`
)

func TestOddHierarchies(t *testing.T) {
	copied := fmt.Sprintf(`{"zarr_consolidated_format":1,"made":"today","metadata":{".zgroup":%s,"a\/.zgroup":%[1]s,"a\/b\/.zarray":%s,"README":{}}}`, group2, line2(""))
	for name, f := range map[string]files{
		"no group documents in v2":  {"a/b/.zarray": line2(""), "a/b/0": four},
		"no group documents in v3":  {"a/b/zarr.json": line3(""), "a/b/c/0": four},
		"no group in between":       {"zarr.json": group3, "a/b/zarr.json": line3(""), "a/b/c/0": four},
		"v3 wins":                   {"zarr.json": group3, ".zgroup": group2, "a/b/zarr.json": line3(""), "a/b/c/0": four, "a/b/.zarray": line2(""), "a/b/0": "abcdefgh"},
		"v3 wins over a v2 copy":    {"zarr.json": group3, ".zmetadata": copied, "a/b/zarr.json": line3(""), "a/b/c/0": four, "a/b/0": "abcdefgh"},
		"foreign files":             {".zgroup": group2, "README": "", "docs/index.html": "", "a/.DS_Store": "", "a/b/.zarray": line2(""), "a/b/0": four, "a/b/0.bak": ""},
		"escaped slashes and extra": {".zmetadata": copied, "a/b/0": four},
	} {
		t.Run(name, func(t *testing.T) {
			for _, saved := range f.savings() {
				g := need(zarr.OpenGroup(t.Context(), saved.store(t), "")).in(t)
				equal(t, "the nodes", tree(t, g), []string{"a", "a/b"})
				equal(t, "the values", le(read[int16](t, g, "a/b")...), four)
				a := need(zarr.OpenArray(t.Context(), saved.store(t), "a/b")).in(t)
				equal(t, "the values, opened directly", le(need(zarr.Read[int16](t.Context(), a)).in(t)...), four)
			}
		})
	}
}

func TestOddZips(t *testing.T) {
	type entry = [2]string
	plain := []entry{{".zgroup", group2}, {"a/.zarray", line2("")}, {"a/0", four}}
	var topped []entry
	for _, e := range plain {
		topped = append(topped, entry{"top.zarr/" + e[0], e[1]})
	}
	// More entries than 16 bits count make it a zip64.
	many := slices.Clone(plain)
	for i := range 1 << 16 {
		many = append(many, entry{fmt.Sprint("a/spare", i), ""})
	}
	for name, c := range map[string]struct {
		method  uint16
		entries []entry
	}{
		"deflated":       {zip.Deflate, plain},
		"duplicates":     {zip.Store, append([]entry{{"a/0", "abcdefgh"}, {"a/.zarray", "{}"}}, plain...)},
		"one top folder": {zip.Store, append([]entry{{"top.zarr/", ""}, {"top.zarr/a/", ""}}, topped...)},
		"from macOS":     {zip.Deflate, append([]entry{{".DS_Store", "x"}, {"__MACOSX/top.zarr/._.zgroup", "x"}, {"top.zarr/.DS_Store", "x"}}, topped...)},
		"zip64":          {zip.Store, many},
	} {
		t.Run(name, func(t *testing.T) {
			var archive bytes.Buffer
			w := zip.NewWriter(&archive) // it writes data descriptors
			for _, e := range c.entries {
				need(io.WriteString(need(w.CreateHeader(&zip.FileHeader{Name: e[0], Method: c.method})).in(t), e[1])).in(t)
			}
			ok(t, w.Close())
			l := need(location.Open(t.Context(), writeFile(t, archive.Bytes(), t.TempDir(), "data.zip"))).in(t)
			defer l.Close()
			g := need(zarr.OpenGroup(t.Context(), l.Store, l.Path)).in(t)
			equal(t, "the nodes", tree(t, g), []string{"a"})
			equal(t, "the values", le(read[int16](t, g, "a")...), four)
			equal(t, "one value", read[int16](t, g, "a", zarr.At(3)), []int16{260})
		})
	}
}
