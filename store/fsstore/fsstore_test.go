package fsstore_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/fsstore"
	"github.com/zarr/zarr/store/storetest"
)

// limited hides the methods of its files that wrap does not pass on.
type limited struct {
	fstest.MapFS
	wrap func(fs.File) fs.File
}

func (l limited) Open(name string) (fs.File, error) {
	f, err := l.MapFS.Open(name)
	if err != nil {
		return nil, err
	}
	return l.wrap(f), nil
}

type seekable struct {
	fs.File
	io.Seeker
}

func TestConformance(t *testing.T) {
	for name, as := range map[string]func(*testing.T, fstest.MapFS) fs.FS{
		"ReadAt": func(_ *testing.T, m fstest.MapFS) fs.FS { return m },
		"Seek": func(_ *testing.T, m fstest.MapFS) fs.FS {
			return limited{m, func(f fs.File) fs.File {
				seeker, _ := f.(io.Seeker)
				return seekable{f, seeker}
			}}
		},
		"Read": func(_ *testing.T, m fstest.MapFS) fs.FS {
			return limited{m, func(f fs.File) fs.File { return struct{ fs.File }{f} }}
		},
		"Disk": func(t *testing.T, m fstest.MapFS) fs.FS {
			folder := t.TempDir()
			if err := os.CopyFS(folder, m); err != nil {
				t.Fatal(err)
			}
			return os.DirFS(folder)
		},
	} {
		t.Run(name, func(t *testing.T) {
			storetest.RunReadOnly(t, func(t *testing.T, objects map[string][]byte) store.Store {
				m := fstest.MapFS{}
				for key, data := range objects {
					m[key] = &fstest.MapFile{Data: data}
				}
				return fsstore.New(as(t, m))
			})
		})
	}
}

func TestLinks(t *testing.T) {
	folder := t.TempDir()
	for name, target := range map[string]string{"dangling": "missing", "circle": "."} {
		if err := os.Symlink(target, filepath.Join(folder, name)); err != nil {
			t.Skip(err)
		}
	}
	s := fsstore.New(os.DirFS(folder))
	for _, key := range []string{"dangling", "dangling/c/0"} {
		if _, err := s.Get(t.Context(), key, store.GetOptions{}); err == nil || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s gives %v, want an error that does not read as fill", key, err)
		}
	}
	unreachable := ""
	for e, err := range s.List(t.Context(), "", store.ListOptions{}) {
		if err == nil && e.Err != nil && !errors.Is(e.Err, fs.ErrNotExist) {
			unreachable += e.Key
		}
	}
	if unreachable != "dangling" {
		t.Errorf("the listing has an Err for %q", unreachable)
	}
	var last error
	for _, err := range s.List(t.Context(), "", store.ListOptions{Recursive: true}) {
		last = err
	}
	if last == nil {
		t.Error("a listing in a circle ends without an error")
	}
}
