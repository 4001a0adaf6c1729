package filestore

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/zarr/zarr/internal/base/access"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/storetest"
)

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store { return open(t, filepath.Join(t.TempDir(), "not", "yet")) })
}

func TestConformanceWhenConfined(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store {
		return open(t, filepath.Join(t.TempDir(), "not", "yet"), Confined(), NoSync())
	})
}

// inPieces writes itself a byte at a time.
type inPieces struct{ *strings.Reader }

func (v inPieces) WriteTo(w io.Writer) (int64, error) {
	return io.CopyBuffer(struct{ io.Writer }{w}, struct{ io.Reader }{v}, make([]byte, 1))
}

// TestSteps holds the order that makes a write durable, and the cost of the common calls.
func TestSteps(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not sync folders")
	}
	s := open(t, t.TempDir())
	put(t, s, "a/old", "x")
	for _, test := range []struct {
		name, want string
		do         func(*Store)
	}{
		{"get", "open", func(s *Store) { content(t, s, "a/old") }},
		{"get of nothing", "open lstat lstat", func(s *Store) { content(t, s, "a/none") }},
		{"delete of nothing", "lstat lstat", func(s *Store) { must(t, s.Delete(t.Context(), "b/none", store.Condition{})) }},
		{"put", "open lstat stat write stamp sync close rename open sync", func(s *Store) { put(t, s, "a/new", "x") }},
		{"put in a new folder", "open mkdir open sync open lstat stat write stamp sync close rename open sync", func(s *Store) { put(t, s, "b/new", "x") }},
		{"put in pieces, without sync", "open lstat stat write stamp close rename", func(s *Store) {
			NoSync()(s)
			must(t, s.Put(t.Context(), "a/old", inPieces{strings.NewReader("pieces")}, store.Condition{}))
		}},
	} {
		var steps []string
		test.do(watch(s, func(op string) error { steps = append(steps, op); return nil }))
		if got := strings.Join(steps, " "); got != test.want {
			t.Errorf("%s takes the steps %q, want %q", test.name, got, test.want)
		}
	}
}

func TestAValueThatWasReadBefore(t *testing.T) {
	s, value := open(t, t.TempDir()), bytes.NewReader([]byte("whole"))
	_, err := value.ReadByte()
	must(t, err)
	must(t, s.Put(t.Context(), "k", value, store.Condition{}))
	if got := content(t, s, "k"); got != "whole" {
		t.Errorf("the object is %q", got)
	}
}

func TestWritersOutrunThePruningOfTheirFolder(t *testing.T) {
	s := open(t, t.TempDir(), NoSync())
	var all sync.WaitGroup
	for writer := range 4 {
		all.Go(func() {
			key := fmt.Sprint("a/b/c/", writer)
			for range 100 {
				err := s.Put(t.Context(), key, strings.NewReader("x"), store.Condition{Absent: true})
				if err = errors.Join(err, s.Delete(t.Context(), key, store.Condition{})); err != nil {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
	wantFiles(t, s, "")
}

func TestEmptyFoldersMakeWay(t *testing.T) {
	for _, opts := range [][]Option{{}, {Confined()}, {withoutLocks}} {
		s := open(t, t.TempDir(), opts...)
		must(t, os.MkdirAll(s.root+"/c/0/1", 0o777))
		must(t, s.Put(t.Context(), "c/0", strings.NewReader("x"), store.Condition{Absent: true}))
		if err := s.Put(t.Context(), "c", strings.NewReader("x"), store.Condition{}); err == nil || errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("a folder with an object gives %v", err)
		}
		wantFiles(t, s, "c c/0")
	}
}

func TestAReadOnlyFileStays(t *testing.T) {
	s := open(t, t.TempDir())
	put(t, s, "k", "old")
	put(t, s, "other", "new")
	must(t, os.Chmod(s.root+"/k", 0o444))
	for _, err := range []error{testkit.Put(t, s, "k", "new"), s.Delete(access.AsWrite(t.Context()), "k", store.Condition{}), s.Move(t.Context(), "other", "k")} {
		if !errors.Is(err, fs.ErrPermission) || content(t, s, "k") != "old" {
			t.Errorf("the error is %v, and the file holds %q", err, content(t, s, "k"))
		}
	}
	wantFiles(t, s, "k other")

	// As git-annex keeps its files.
	if os.Symlink("k", s.root+"/link") == nil {
		put(t, s, "link", "new")
		put(t, s, "link", "newer")
	}
	must(t, s.Delete(t.Context(), "k", store.Condition{}))
}

func TestNames(t *testing.T) {
	s, long := open(t, t.TempDir()), strings.Repeat("n", maxName)
	put(t, s, long, "x")
	for _, key := range []string{putPrefix + "k", "a/" + lockPrefix + "k", ".GOZARR~x/k", long + "/below"} {
		if err := s.Put(t.Context(), key, strings.NewReader("x"), store.Condition{}); err == nil || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("Put(%q) gives %v", key, err)
		}
	}
	wantFiles(t, s, long)
	if _, err := Open(filepath.Join(s.root, long)); err == nil {
		t.Error("a file opens as a store")
	}
	for name, want := range map[string]bool{"0.0": true, "COM10": true, "console": true, `..\k`: false, "c:k": false, "k.": false, "nul.json": false, "LPT1": false} {
		if plainOnWindows(name) != want {
			t.Errorf("plainOnWindows(%q) is not %t", name, want)
		}
	}
}

func TestAFileCutShortIsAnError(t *testing.T) {
	s := open(t, t.TempDir())
	put(t, s, "k", "0123456789")
	o, err := s.Get(t.Context(), "k", store.GetOptions{})
	must(t, err)
	defer o.Body.Close()
	must(t, os.Truncate(filepath.Join(s.root, "k"), 4))
	if _, err := io.ReadAll(o.Body); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("the error is %v", err)
	}
}

func BenchmarkPutAndGet(b *testing.B) {
	for _, size := range []int{4 << 10, 32 << 20} {
		s, data := open(b, b.TempDir(), NoSync()), make([]byte, size)
		b.Run(fmt.Sprint("Put/", size), func(b *testing.B) {
			b.SetBytes(int64(size))
			for b.Loop() {
				must(b, s.Put(b.Context(), "c/0", bytes.NewReader(data), store.Condition{}))
			}
		})
		must(b, s.Put(b.Context(), "c/1", bytes.NewReader(data), store.Condition{}))
		b.Run(fmt.Sprint("Get/", size), func(b *testing.B) {
			b.SetBytes(int64(size))
			for b.Loop() {
				o, err := s.Get(b.Context(), "c/1", store.GetOptions{})
				must(b, err)
				_, err = io.ReadFull(o.Body, data)
				must(b, errors.Join(err, o.Body.Close()))
			}
		})
	}
}

func open(t testing.TB, path string, opts ...Option) *Store {
	t.Helper()
	s, err := Open(path, opts...)
	must(t, err)
	return s
}

func put(t *testing.T, s *Store, key, value string) {
	t.Helper()
	must(t, s.Put(t.Context(), key, strings.NewReader(value), store.Condition{}))
}

// none stands for the content of an absent object.
const none = "(absent)"

func content(t *testing.T, s *Store, key string) string {
	t.Helper()
	o, err := s.Get(t.Context(), key, store.GetOptions{})
	if errors.Is(err, fs.ErrNotExist) {
		return none
	}
	must(t, err)
	defer o.Body.Close()
	data, err := io.ReadAll(o.Body)
	must(t, err)
	return string(data)
}

// keys returns the listing of the root, in which folders end in a slash.
func keys(t *testing.T, s *Store, recursive bool) string {
	t.Helper()
	var names []string
	for e, err := range s.List(t.Context(), "", store.ListOptions{Recursive: recursive}) {
		must(t, err)
		if e.Folder {
			e.Key += "/"
		}
		names = append(names, e.Key)
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

// wantFiles checks what really lies on the disk.
func wantFiles(t *testing.T, s *Store, want string) {
	t.Helper()
	var names []string
	must(t, fs.WalkDir(os.DirFS(s.root), ".", func(name string, _ fs.DirEntry, err error) error {
		names = append(names, name)
		return err
	}))
	if got := strings.Join(names[1:], " "); got != want {
		t.Errorf("the disk holds %q, want %q", got, want)
	}
}

var must = testkit.Must
