package filestore

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/zarr/zarr/store"
)

func TestAClosedBodyLeavesTheNextFileAlone(t *testing.T) {
	s := open(t, t.TempDir())
	put(t, s, "first", "1")
	put(t, s, "next", "2")
	closed, err := s.Get(t.Context(), "first", store.GetOptions{})
	must(t, err)
	must(t, closed.Body.Close())
	next := openBody(t, s, "next") // which is given the same descriptor
	_, err = io.ReadAll(closed.Body)
	for _, err := range []error{err, closed.Body.Close()} {
		if !errors.Is(err, fs.ErrClosed) {
			t.Errorf("a closed body gives %v", err)
		}
	}
	got := make([]byte, 1)
	if n, err := next.ReadAt(got, 0); n != 1 || got[0] != '2' {
		t.Errorf("the next body gives %q and %v", got, err)
	}
}

func TestAnOpenFileIsDescribedAsItsNameIs(t *testing.T) {
	s := open(t, t.TempDir())
	put(t, s, "a/k", "content")
	root, err := os.Stat(s.root)
	must(t, err)
	for _, name := range []string{"a", "a/k"} {
		f, err := s.disk.Open(name, os.O_RDONLY)
		must(t, err)
		got, err := f.Stat()
		must(t, errors.Join(err, f.Close()))
		want, err := os.Stat(filepath.Join(s.root, name))
		must(t, err)
		if got.Mode().Type() != want.Mode().Type() || got.Mode().Perm() != want.Mode().Perm() || versionOf(got) != versionOf(want) {
			t.Errorf("%s has %v and %s, want %v and %s", name, got.Mode(), versionOf(got), want.Mode(), versionOf(want))
		}
		if !identical(got, want) || identical(got, root) {
			t.Errorf("%s is taken for another file", name)
		}
	}
}
