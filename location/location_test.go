package location

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/zarr/zarr/internal/testkit/testserver"
	"github.com/zarr/zarr/store"
)

func TestSpellings(t *testing.T) {
	folder := files{"a b#1.zarr/v/k": "value", "100%/k": "value"}.write(t)
	url, web := "file:///"+strings.TrimPrefix(folder, "/"), serve(t, folder, "")
	t.Chdir(folder)
	for _, loc := range []string{
		"a b#1.zarr/v",
		"./a b#1.zarr//x/../v/",
		"a b#1.zarr/v/zarr.json",
		"a b#1.zarr/v/.zarray",
		"a b#1.zarr/v#mode=zarr,file",
		folder + "/a b#1.zarr/v#mode=zarr,csd",
		url + "/a%20b%231.zarr/v#mode=nczarr,consolidated&log",
		url + "/100%",
		web + "/a%20b%231.zarr/v/",
		web + "/100%25#log&mode=zarr,csd",
	} {
		l := open(t, loc)
		wantValue(t, l, "k", "value")
		if l.Path != "" {
			t.Errorf("%s has the path %q", loc, l.Path)
		}
	}
}

func TestFileURLsOnWindows(t *testing.T) {
	for rest, want := range map[string]string{"/C:/a": "C:/a", "C:/a": "C:/a", "localhost/C:/a": "C:/a", "server/share/a": "//server/share/a"} {
		if got, err := fileURLPath(rest, true); got != want || err != nil {
			t.Errorf("file://%s gives %q and %v", rest, got, err)
		}
	}
}

func badLocations() map[string]string {
	return map[string]string{
		"":                                    "empty",
		"ftp://u:SECRET@127.0.0.1/a#SECRET":   "ftp://",
		"http:///a?SECRET":                    "not a valid URL",
		"http://u:SE/SECRET@127.0.0.1/a":      "not a valid URL",
		"http://u:SECRET?x@127.0.0.1/a":       "not a valid URL",
		"s3://id:SECRET/x@bucket/a":           "environment",
		"s3://id:SECRET@bucket/a":             "environment",
		"az://bucket/a?sig=SECRET":            "environment",
		"s3:/bucket/a":                        "s3://bucket/path, or ./s3:",
		"S3:bucket":                           "s3://bucket/path",
		`gs:\\bucket`:                         "gs://bucket/path",
		"https:/u:SECRET@127.0.0.1/a?SECRET":  "https://host/path",
		"file:a.zarr":                         "file:///path",
		"gs:///a":                             "bucket",
		"cache::http://127.0.0.1/a?SECRET":    "chained",
		" http://u:SECRET@127.0.0.1/a?SECRET": "start with its scheme",
	}
}

func TestBadLocations(t *testing.T) {
	for loc, want := range badLocations() {
		_, err := Open(t.Context(), loc)
		wantError(t, loc, err, want)
		_, _, err = OpenObject(t.Context(), loc)
		wantError(t, loc, err, want)
		if loc != "" {
			_, err = Open(t.Context(), t.TempDir(), Root(loc))
			wantError(t, "the root "+loc, err, want)
		}
		_, err = Open(t.Context(), t.TempDir(), Allow(loc))
		wantError(t, "the prefix "+loc, err, want)
	}
}

func FuzzParse(f *testing.F) {
	for loc := range badLocations() {
		f.Add(loc)
	}
	for _, loc := range []string{"a/../b#mode=csd", "file:///a%20b", "https://u:p@127.0.0.1:443/a/%2e%2e/b%2Fc?q", "s3://bucket/a//./b"} {
		f.Add(loc)
	}
	f.Fuzz(func(t *testing.T, loc string) {
		redact(loc)
		p, err := parseNode(loc)
		if err != nil {
			return
		}
		for _, name := range p.names {
			if name == "" || name == "." || name == ".." {
				t.Errorf("%q has the name %q", loc, name)
			}
		}
	})
}

func TestSecretsGoWithRequestsOnly(t *testing.T) {
	folder := files{
		"d.zarr/zarr.json": group, "d.zarr/v/k": "value", "a.zip": files{"k": "value"}.zipped(t),
		"refs.json": `{"k": ["d.zarr/v/k"]}`,
	}.write(t)
	web := serve(t, folder, "token=SECRET")
	for _, path := range []string{"/d.zarr/v", "/a.zip", "/refs.json"} {
		var log strings.Builder
		l := open(t, strings.Replace(web, "://", "://u:SECRET@", 1)+path+"?token=SECRET", FindRoot(), Trace(&log))
		wantValue(t, l, "k", "value")
		if l.String() != web+path || log.Len() == 0 || strings.Contains(log.String(), "SECRET") {
			t.Errorf("%s has the trace\n%s", l, &log)
		}
	}
	_, err := Open(t.Context(), web+"/a.zip?wrong=SECRET")
	wantError(t, "a wrong token", err, "403")
	if _, err := read(t, open(t, web, MissingStatus(403)).Store, "k"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a status that means missing gives %v", err)
	}
}

func TestOpenMakesNoRequest(t *testing.T) {
	var log strings.Builder
	l := open(t, serve(t, files{"d.zarr/v/k": "value"}.write(t), "")+"/d.zarr/v", Trace(&log))
	wantValue(t, l, "k", "value")
	if log.String() != "get k: ok, 5 bytes\n" {
		t.Errorf("the requests are\n%s", &log)
	}
}

func TestOpenObject(t *testing.T) {
	folder := files{"a.npy": "value"}.write(t)
	for _, base := range []string{folder, serve(t, folder, "")} {
		s, key, err := OpenObject(t.Context(), base+"/a.npy")
		must(t, err)
		if got, err := read(t, s, key); got != "value" || err != nil {
			t.Errorf("%s gives %q and %v", base, got, err)
		}
	}
}

func TestOverlaps(t *testing.T) {
	folder := files{"a/k": ""}.write(t)
	link(t, "a", folder+"/link")
	a := open(t, folder+"/a")
	for path, want := range map[string]bool{"": true, "/a/": true, "/a/new": true, "/link/new": true, "/ab": false} {
		if other := open(t, folder+path); a.Overlaps(other) != want || other.Overlaps(a) != want {
			t.Errorf("%q overlaps: want %t", path, want)
		}
	}
}

func TestConfined(t *testing.T) {
	folder := files{"a/k": "", "outside": "value"}.write(t)
	link(t, "../outside", folder+"/a/link")
	wantValue(t, open(t, folder+"/a"), "link", "value")
	if _, err := read(t, open(t, folder+"/a", Confined()).Store, "link"); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("a link out of the store gives %v", err)
	}
}

func TestBuckets(t *testing.T) {
	for name, start := range map[string]func(testing.TB) *testserver.Server{"S3": testserver.S3, "GCS": testserver.GCS, "Azure": testserver.Azure} {
		t.Run(name, func(t *testing.T) {
			server := start(t)
			server.Setenv(t)
			bucket := open(t, server.URL)
			for key, value := range (files{"d/zarr.json": group, "d/a b/k": "value", "a.zip": files{"v/k": "value"}.zipped(t)}) {
				must(t, put(t, bucket.Store, key, value))
			}
			wantValue(t, open(t, server.URL+"/d/a b"), "k", "value")
			wantValue(t, open(t, server.URL+"/a.zip/v"), "k", "value")
			if l := open(t, server.URL+"/d/new/v", FindRoot()); l.Path != "new/v" {
				t.Errorf("the path from the root is %q", l.Path)
			}
			_, err := Open(t.Context(), server.URL+"/new.zip", Create())
			wantError(t, "a new zip file", err, "local")

			refs := files{"refs.json": `{"k": ["` + server.URL + `/d/a b/k", 1, 3]}`}.write(t) + "/refs.json"
			wantValue(t, open(t, refs, Allow(server.URL+"/d")), "k", "alu")
		})
	}
}

func TestAStepUpFromALink(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows goes by the spelling")
	}
	folder := files{
		"home/t/k": "home", "scratch/t/k": "scratch", "scratch/run/refs.json": `{"k": ["../t/k"]}`,
	}.write(t)
	link(t, "../scratch/run", folder+"/home/run")
	t.Chdir(folder + "/home/run")
	for _, loc := range []string{"../t", folder + "/home/run/../t", "file://" + folder + "/home/run/../t", "FILE:" + folder + "/home/run/../t"} {
		wantValue(t, open(t, loc), "k", "scratch")
	}
	if l := open(t, folder+"/scratch/t", Root("..")); l.Path != "t" {
		t.Errorf("below the root the path is %q", l.Path)
	}
	refs := open(t, "refs.json", Allow("../t"))
	wantValue(t, refs, "k", "scratch")
	wantTarget(t, refs, "", "file:"+folder+"/home/run/../t/k", "scratch")
	wantRefusal(t, refs, "", folder+"/home/t/../../scratch/t/k") // through a folder that nothing allows
	wantRefusal(t, open(t, ".", Allow(folder+"/home/t")), "", "../t/k")

	must(t, open(t, "../new.zip", Create()).Close())
	if _, err := os.Stat(folder + "/scratch/new.zip"); err != nil {
		t.Error(err)
	}
	must(t, put(t, open(t, "./s3:/b").Store, "k", "local"))
	wantValue(t, open(t, folder+"/scratch/run/s3:/b"), "k", "local")
}

func TestAddressesAndTargets(t *testing.T) {
	folder := files{
		"a.zip": files{"top/zarr.json": group, "top/v/k": "value"}.zipped(t), "d/a.nc": "value",
		"d/refs.json": `{"v/k": ["a.nc", 1, 2], "w/k": ["../a.zip", 1, 2]}`,
	}.write(t)
	web := serve(t, folder, "SECRET")
	for base, query := range map[string]string{"file:///" + strings.TrimPrefix(folder, "/"): "", web: "?SECRET"} {
		for path, want := range map[string]string{"/d": "/d", "/a.zip/v": "/a.zip/top/v", "/d/refs.json/v": "/d/refs.json/v"} {
			if got := open(t, base+path+query).Store.Capabilities().Address; got != base+want {
				t.Errorf("%s has the address %s", base+path, got)
			}
		}
		targets := map[string]string{}
		for e, err := range open(t, base+"/d/refs.json"+query).Store.List(t.Context(), "", store.ListOptions{Recursive: true}) {
			must(t, err)
			targets[e.Key] = e.Target
		}
		if want := map[string]string{"v/k": base + "/d/a.nc", "w/k": ""}; !maps.Equal(targets, want) {
			t.Errorf("the targets are %q, want %q", targets, want)
		}
	}
}
