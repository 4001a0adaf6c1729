package address

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tree returns the real path of a new folder with some folders, files and links.
func tree(t *testing.T) string {
	if runtime.GOOS == "windows" {
		t.Skip("Windows goes by the spelling")
	}
	top, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	for _, folder := range []string{"home/t", "scratch/run/deep", "scratch/t"} {
		must(t, os.MkdirAll(top+"/"+folder, 0o777))
	}
	must(t, os.WriteFile(top+"/scratch/a.zip", nil, 0o666))
	must(t, os.Link(top+"/scratch/a.zip", top+"/hard.zip"))
	for link, target := range map[string]string{
		"home/run": "../scratch/run", "home/twice": top + "/home/run/deep", "home/up": "run/..",
		"home/a.zip": "../scratch/a.zip", "home/later": "../scratch/new", "home/circle": "circle",
	} {
		must(t, os.Symlink(target, top+"/"+link))
	}
	return top
}

func TestAbs(t *testing.T) {
	top := tree(t)
	for _, test := range []struct{ folder, path, want string }{
		{"home/run", "../t", "scratch/t"},
		{"home/run", ".", "home/run"},
		{"home/run", "deep/../x", "home/run/x"},
		{"home/run/deep", "../../t", "scratch/t"},
		{"home", "run/./../t/", "scratch/t"},
		{"home", "twice/../../t", "scratch/t"},
		{"home", "up/../home/run", "home/run"},
		{"home", "new/../t//a..b", "home/t/a..b"},
		{"scratch", "a.zip/v/w/../x", "scratch/a.zip/v/x"},
		{"scratch", "/.." + top + "/home/run/..", "scratch"},
		{"home", "./s3:/b", "home/s3:/b"},
	} {
		t.Chdir(top + "/" + test.folder)
		got, err := Abs(test.path)
		if got != top+"/"+test.want || err != nil {
			t.Errorf("in %s, %s gives %s and %v, want %s", test.folder, test.path, got, err, test.want)
		}
		if system, err := os.Stat(test.path); err == nil {
			if ours, err := os.Stat(got); err != nil || !os.SameFile(system, ours) {
				t.Errorf("in %s, %s is not what the system finds", test.folder, test.path)
			}
		}
	}
	for _, link := range []string{"later", "circle"} {
		if got, err := Abs(top + "/home/" + link + "/../t"); err == nil || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("a step up from the link %s gives %q and %v", link, got, err)
		}
	}
}

func TestReal(t *testing.T) {
	top := tree(t)
	for path, want := range map[string]string{
		"home/t": "home/t", "home/twice/x/y": "scratch/run/deep/x/y", "home/up": "scratch",
		"home/later/x": "scratch/new/x", "home/circle/x": "home/circle/x",
	} {
		if got := Real(top + "/" + path); got != top+"/"+want {
			t.Errorf("%s gives %s, want %s", path, got, want)
		}
	}
}

func TestURLsAreNoPaths(t *testing.T) {
	for path, want := range map[string]string{
		"s3:/b/SECRET": "s3://bucket/path, or ./s3: for", "s3:SECRET": "s3://", `S3:\\SECRET`: "s3://bucket/path, or ./S3: for",
		"gs:/": "gs://", "az:": "az://", "https:/u:SECRET@host": "https://host", "file:SECRET": "file:///",
		"s3://b/SECRET": "local path", "ftp://SECRET": "local path", "cache::https://host?SECRET": "local path",
	} {
		_, err := OfFile(path)
		if !errors.Is(err, fs.ErrInvalid) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s gives %v, want a refusal with %q and no secret", path, err, want)
		}
	}
	for _, path := range []string{"", "s3", "s3/b", "./s3:/b", "/s3:/b", "run:1/a", `C:\a`, "C://a", "s3x:/b"} {
		must(t, CheckPath(path))
	}
}

func TestAddresses(t *testing.T) {
	top := tree(t)
	for path, want := range map[string]string{"/": "file://", top + "/a b%/": "file://" + top + "/a b%"} {
		if got, err := OfFile(path); got != want || err != nil {
			t.Errorf("%s gives %s and %v", path, got, err)
		}
	}
	if got := Join("", "k") + " " + Join("s3://b", "") + " " + Join("file://", "a/k"); got != " s3://b file:///a/k" {
		t.Errorf("Join gives %q", got)
	}
}

type pair struct {
	outer, inner      string
	contains, overlap bool
}

func (p pair) check(t *testing.T, prefix string) {
	t.Helper()
	outer, inner := prefix+p.outer, prefix+p.inner
	area := NewArea(outer)
	for range 2 { // the second time from memory
		if area.Contains(inner) != p.contains || area.Overlaps(inner) != p.overlap {
			t.Errorf("an area does not give %+v", p)
		}
	}
	if Contains(outer, inner) != p.contains || Overlap(inner, outer) != p.overlap {
		t.Errorf("the functions do not give %+v", p)
	}
}

func TestURLsCompareByWholeNames(t *testing.T) {
	for _, p := range []pair{
		{"s3://b", "s3://b", true, true},
		{"s3://b", "s3://b/a/k", true, true},
		{"s3://b/a/k", "s3://b/a", false, true},
		{"s3://b/a", "s3://b/ab", false, false},
		{"s3://b", "s3://b@host/a", false, false},
		{"file://", "s3://b", false, false},
		{"", "", false, false},
		{"", "file:///a", false, false},
	} {
		p.check(t, "")
	}
}

func TestFilesCompareWhereTheyAre(t *testing.T) {
	top := tree(t)
	pair{"file://", "file://" + top, true, true}.check(t, "")
	for _, p := range []pair{
		{"scratch", "home/run/deep/new/k", true, true},
		{"home/run", "scratch/run", true, true},
		{"home/twice", "scratch", false, true},
		{"home/t", "scratch/t", false, false},
		{"scratch/run", "scratch/run2", false, false},
		{"home", "home/run/k", false, true}, // the link leads out
		{"home/run/new/a", "scratch/run/new/a/k", true, true},
		{"home/run/new/a", "scratch/run/new", false, true},
		{"home/run/new/a", "scratch/run/new/b", false, false},
		{"scratch/new", "home/later/k", true, true},
		{"home/a.zip", "scratch/a.zip/top", true, true},
		{"scratch/a.zip/top", "home/a.zip", false, true},
		{"scratch/a.zip", "hard.zip/top", true, true},
		{"home/t", "home/circle/k", false, false},
		{"home/circle", "home/circle/k", true, true},
	} {
		p.check(t, "file://"+top+"/")
	}
}
