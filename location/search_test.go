package location

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr/internal/testkit/testserver"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/icechunkstore"
)

// withRepository adds, in a folder, one that Icechunk has written. Its site/depth/c is depth.
func (f files) withRepository(t *testing.T, version, folder string) files {
	sample := os.DirFS("../store/icechunkstore/testdata/" + version)
	must(t, fs.WalkDir(sample, ".", func(path string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() {
			return err
		}
		data, err := fs.ReadFile(sample, path)
		f[folder+path] = string(data)
		return err
	}))
	return f
}

const depth = "\x1e\x00"

func TestARepositoryOnADisk(t *testing.T) {
	all := files{"repo/export/zarr.json": group, "repo/export/a/k": "plain", "other/repo": "no repository"}
	all["a.zip"] = files{}.withRepository(t, "v1", "top/").zipped(t)
	folder := all.withRepository(t, "v2", "repo/").write(t)

	for _, loc := range []string{"/repo/site/depth", "/a.zip/site/depth", "/a.zip/top/site/depth/zarr.json"} {
		wantValue(t, open(t, folder+loc), "c", depth)
	}
	if l := open(t, folder+"/repo/site/depth", FindRoot()); l.Path != "site/depth" || l.Repository == nil || l.Store.Capabilities().Write {
		t.Errorf("the root gives %+v", l)
	}
	for _, loc := range []string{"/repo/cells.ome.zarr/0", "/repo/repo"} {
		if open(t, folder+loc, Create()).Repository == nil {
			t.Errorf("%s lies in no repository", loc)
		}
	}
	// A node that lies nearer wins.
	for _, loc := range []string{"/repo/export/a", "/other/a"} {
		if l := open(t, folder+loc, Create()); l.Repository != nil || !l.Store.Capabilities().Write {
			t.Errorf("%s lies in a repository", loc)
		}
	}
	if _, err := Open(t.Context(), folder+"/other", At("main")); !errors.Is(err, icechunkstore.ErrNoRepository) {
		t.Errorf("a plain folder at a branch gives %v", err)
	}
}

func TestARepositoryAcrossANetwork(t *testing.T) {
	all := files{"a.zarr/zarr.json": group}.withRepository(t, "v1", "old.icechunk/").withRepository(t, "v2", "data/repo/")
	bucket := testserver.MockS3(t, testserver.Quirks{})
	bucket.Setenv(t)
	for key, content := range all {
		must(t, put(t, open(t, "s3://bucket").Store, key, content))
	}
	web := serve(t, all.write(t), "token=SECRET")
	for _, at := range []func(string) string{
		func(path string) string { return "s3://bucket/" + path },
		func(path string) string { return web + "/" + path + "?token=SECRET" },
	} {
		wantValue(t, open(t, at("old.icechunk/site/depth")), "c", depth)
		for _, opt := range []Option{Search(), FindRoot(), At("v1.0")} {
			wantValue(t, open(t, at("data/repo/site/depth"), opt), "c", depth)
		}
		_, err := Open(t.Context(), at("data/repo"), At("v2.0"))
		wantError(t, "an unknown name", err, `no branch, tag or snapshot "v2.0"`)

		var asked []string
		observe := Observe(func(r store.Request) { asked = append(asked, r.Key) })
		open(t, at("data/repo/site"), observe)
		open(t, at("a.zarr"), observe, Search())
		if !slices.Equal(asked, []string{"zarr.json"}) {
			t.Errorf("without a search, and with one at a node, it asks for %q", asked)
		}
	}
}

func TestAPatternInABucketOfRepositories(t *testing.T) {
	testserver.MockS3(t, testserver.Quirks{}).Setenv(t)
	for key, content := range (files{}).withRepository(t, "v1", "r1/").withRepository(t, "v2", "r2/") {
		must(t, put(t, open(t, "s3://bucket").Store, key, content))
	}
	for _, at := range []string{"", "v1.0"} {
		o, err := NewOpener(At(at))
		must(t, err)
		defer o.Close()
		got, err := o.Expand(t.Context(), "s3://bucket/r[12]/si*/d*")
		if want := []string{"s3://bucket/r1/site/depth", "s3://bucket/r2/site/depth"}; !slices.Equal(got, want) {
			t.Errorf("at %q it matches %q, %v", at, got, err)
		}
	}
}

func TestASearchAboveALocationIsModest(t *testing.T) {
	var asked []string
	observe := Observe(func(r store.Request) { asked = append(asked, r.Address+"/"+r.Key) })
	web := serve(t, t.TempDir(), "token=SECRET")
	open(t, web+"/mine/a?token=SECRET", Search(), observe)
	if len(asked) != 12 || slices.ContainsFunc(asked, func(url string) bool { return !strings.HasPrefix(url, web+"/mine/") }) {
		t.Errorf("a token goes to %q", asked)
	}
	_, err := Open(t.Context(), web+"/mine/a?token=wrong", At("main"))
	if !errors.Is(err, icechunkstore.ErrNoRepository) || !errors.Is(err, fs.ErrPermission) {
		t.Errorf("a server that refuses gives %v", err)
	}
}

func TestParquetReferencesOfAnyName(t *testing.T) {
	const document = `{"metadata": {".zgroup": {"zarr_format":2}, "g/.zgroup": {"zarr_format":2}}, "record_size": 10}`
	all := files{"refs/.zmetadata": document, "a.parq/.zmetadata": document, "plain/.zmetadata": `{"metadata": {}}`}
	all["a.zip"] = all.zipped(t)
	folder := all.write(t)
	web := serve(t, folder, "")
	for _, l := range []*Location{
		open(t, folder+"/refs/g"), open(t, folder+"/a.zip/refs/g"), open(t, web+"/a.parq/g"), open(t, web+"/refs/g", Search()),
	} {
		wantValue(t, l, ".zgroup", `{"zarr_format":2}`)
	}
	if !open(t, folder+"/plain/g").Store.Capabilities().Write {
		t.Error("consolidated metadata is taken for references")
	}
}

func TestAPathThatFsspecWouldFind(t *testing.T) {
	folder := files{"data/a.nc": "value", "index/refs.json": `{"a": ["data/a.nc"], "b": ["data/b.nc"]}`}.write(t)
	t.Chdir(filepath.FromSlash(folder))
	for _, loc := range []string{"index/refs.json", serve(t, folder, "") + "/index/refs.json"} {
		l := open(t, loc)
		_, err := read(t, l.Store, "a")
		wantError(t, loc, err, `"data/a.nc" would be found from the working folder`)
		if _, err := read(t, l.Store, "b"); err == nil || strings.Contains(err.Error(), "working folder") {
			t.Errorf("a file that is nowhere gives %v", err)
		}
	}
}
