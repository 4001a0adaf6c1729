//go:build unix

package filestore

import (
	"errors"
	"io/fs"
	"os"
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
	if must(t, err); info.Mode() != 0o660 {
		t.Errorf("the mode is %v", info.Mode())
	}
}
