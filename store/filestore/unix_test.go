//go:build unix

package filestore

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/zarr/zarr/store"
)

func TestSymbolicLinks(t *testing.T) {
	outside, s := open(t, t.TempDir()), open(t, t.TempDir())
	put(t, outside, "k", "outside")
	put(t, s, "a/k", "inside")
	for link, target := range map[string]string{"near": "a/k", "far": outside.root, "dangling": "gone", "a/loop": ".."} {
		must(t, os.Symlink(target, s.root+"/"+link))
	}
	if got := keys(t, s, true); got != "a/k a/loop dangling far/k near" {
		t.Errorf("the listing is %q", got)
	}
	for _, key := range []string{"dangling", "dangling/k"} {
		if _, err := s.Get(t.Context(), key, store.GetOptions{}); err == nil || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("Get(%q) gives %v, which would read as fill", key, err)
		}
	}

	confined := open(t, s.root, Confined())
	if got := content(t, s, "far/k") + " " + content(t, confined, "near"); got != "outside inside" {
		t.Errorf("the links lead to %q", got)
	}
	_, err := confined.Get(t.Context(), "far/k", store.GetOptions{})
	for _, err := range []error{err, confined.Delete(t.Context(), "far/k", store.Condition{})} {
		if !errors.Is(err, fs.ErrPermission) {
			t.Errorf("a link out of a confined store gives %v", err)
		}
	}

	put(t, s, "near", "replaced")
	if got := content(t, s, "a/k"); got != "inside" {
		t.Errorf("the target of a replaced link is %q", got)
	}
}

func TestAPipeIsRefusedWithoutWaiting(t *testing.T) {
	s := open(t, t.TempDir())
	must(t, unix.Mkfifo(s.root+"/k", 0o600))
	if _, err := s.Get(t.Context(), "k", store.GetOptions{}); err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the error is %v", err)
	}
}

func TestPermissionsArePassedOn(t *testing.T) {
	s := open(t, t.TempDir())
	put(t, s, "k", "old")
	must(t, os.Chmod(s.root+"/k", 0o660))
	put(t, s, "k", "new")
	info, err := os.Stat(s.root + "/k")
	must(t, err)
	if info.Mode() != 0o660 {
		t.Errorf("the mode is %v", info.Mode())
	}
}

// listed describes the entries of a listing, with their targets below top.
func listed(t *testing.T, s *Store, top, folder string, recursive bool) string {
	t.Helper()
	var lines []string
	for e, err := range s.List(t.Context(), folder, store.ListOptions{Recursive: recursive}) {
		must(t, err)
		line := e.Key
		if e.Target != "" {
			line += ">" + strings.TrimPrefix(e.Target, "file://"+top+"/")
		}
		if e.Err != nil {
			line += "!"
		}
		if errors.Is(e.Err, fs.ErrNotExist) || (e.Version == "") != (e.Folder || e.Err != nil) || e.Err != nil && e.Size != 0 {
			t.Errorf("the listing has %+v", e)
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return strings.Join(lines, " ")
}

// linkedTree returns a store that holds the folders in and out, with links from the first.
func linkedTree(t *testing.T) *Store {
	folder, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	top := open(t, folder, NoSync())
	put(t, top, "in/k", "inside")
	put(t, top, "out/c/k", "outside")
	for link, target := range map[string]string{"near": "k", "far": "../out", "gone": "../unmounted", "loop": "loop", "self": "."} {
		must(t, os.Symlink(target, folder+"/in/"+link))
	}
	return top
}

func TestListingsSayWhereLinksLead(t *testing.T) {
	top := linkedTree(t)
	s := open(t, top.root+"/in")
	for got, want := range map[string]string{
		listed(t, s, top.root, "", true):                           "far/c/k>out/c/k gone>unmounted! k loop! near>in/k self>in!",
		listed(t, s, top.root, "", false):                          "far>out gone>unmounted! k loop! near>in/k self>in!",
		listed(t, s, top.root, "far/c", false):                     "far/c/k>out/c/k",
		listed(t, open(t, s.root+"/far"), top.root, "", true):      "c/k",
		listed(t, open(t, s.root, Confined()), top.root, "", true): "far! gone! k loop! near>in/k self>in!",
	} {
		if got != want {
			t.Errorf("the listing is %q, want %q", got, want)
		}
	}
	for _, key := range []string{"far", "gone", "loop", "near", "self"} {
		must(t, s.Delete(t.Context(), key, store.Condition{}))
	}
	wantFiles(t, top, "in in/k out out/c out/c/k")
}

func TestLinksAreMovedAsTheyAre(t *testing.T) {
	top := linkedTree(t)
	for link, want := range map[string]string{"far": "../out", "gone": "../unmounted", "near": "k"} {
		must(t, top.Move(t.Context(), "in/"+link, "new/link"))
		if got, err := os.Readlink(top.root + "/new/link"); got != want {
			t.Errorf("the link leads to %q and %v, want %q", got, err, want)
		}
	}
	if err := top.Move(t.Context(), "in/k", "in/self/k"); !errors.Is(err, fs.ErrInvalid) {
		t.Errorf("Move to another spelling of the key gives %v", err)
	}
	must(t, os.Link(top.root+"/in/k", top.root+"/out/k"))
	must(t, top.Move(t.Context(), "in/k", "out/k"))
	wantFiles(t, top, "in in/loop in/self new new/link out out/c out/c/k out/k")
}

func TestParents(t *testing.T) {
	top := linkedTree(t).root
	for s, want := range map[*Store]string{
		open(t, top+"/in/far/c", NoSync()): "/in/far c",
		open(t, top+"/in/far", NoSync()):   "/in far,  out",
		open(t, top+"/in", Confined()):     "",
		open(t, "/"):                       "",
	} {
		var got []string
		for _, p := range s.Parents() {
			got = append(got, strings.TrimPrefix(p.Store.Capabilities().Address, "file://"+top)+" "+p.Name)
			if !p.Store.(*Store).noSync {
				t.Errorf("a parent of %s syncs", s.root)
			}
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("the parents of %s are %q, want %q", s.root, got, want)
		}
	}
}

func TestOpenReadsAPathAsTheSystemDoes(t *testing.T) {
	top := linkedTree(t).root
	t.Chdir(top + "/in/far")
	if s := open(t, "../in"); content(t, s, "k") != "inside" || s.Capabilities().Address != "file://"+top+"/in" {
		t.Errorf("the store is at %s", s.Capabilities().Address)
	}
	for _, path := range []string{"s3:/bucket", "s3://bucket"} {
		if _, err := Open(path); !errors.Is(err, fs.ErrInvalid) {
			t.Errorf("%s gives %v", path, err)
		}
	}
}
