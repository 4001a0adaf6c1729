package zipstore

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/storetest"
)

func create(t *testing.T, path string, opts ...CreateOption) *Writer {
	t.Helper()
	w, err := Create(t.Context(), path, opts...)
	must(t, err)
	t.Cleanup(func() { must(t, w.Abort()) })
	return w
}

func put(t *testing.T, s store.Store, key, value string) {
	t.Helper()
	must(t, s.Put(t.Context(), key, strings.NewReader(value), store.Condition{}))
}

func wantFiles(t *testing.T, folder string, n int) {
	t.Helper()
	if files, err := os.ReadDir(folder); len(files) != n || err != nil {
		t.Errorf("the folder holds %v (%v), want %d files", files, err, n)
	}
}

func TestWriterConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store { return create(t, filepath.Join(t.TempDir(), "a.zip")) })
}

func TestEqualObjectsGiveEqualArchives(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "new")
	want := map[string]string{"zarr.json": "{}", "温度/c/0": noise(3<<20 + 1), "empty": ""}
	var archives [][]byte
	for _, name := range []string{"a.zip", "b.zip"} {
		w := create(t, filepath.Join(folder, name))
		put(t, w, "zarr.json", name)
		put(t, w, name, "deleted")
		must(t, w.Delete(t.Context(), name, store.Condition{}))
		for key, value := range want {
			put(t, w, key, value)
		}
		must(t, w.Close())
		if err := w.Put(t.Context(), "late", strings.NewReader(""), store.Condition{}); !errors.Is(err, fs.ErrClosed) {
			t.Errorf("a Put after Close gives %v", err)
		}
		data, err := os.ReadFile(filepath.Join(folder, name))
		must(t, err)
		archives = append(archives, data)
	}
	wantFiles(t, folder, 2)
	if !bytes.Equal(archives[0], archives[1]) {
		t.Error("the archives differ")
	}
	wantContent(t, mustOpen(t, inMemory(t, archives[0])), want)

	other, err := zip.NewReader(bytes.NewReader(archives[0]), int64(len(archives[0])))
	must(t, err)
	if len(other.File) != len(want) {
		t.Errorf("archive/zip finds %d entries", len(other.File))
	}
	for key, value := range want {
		if got, err := fs.ReadFile(other, key); string(got) != value || err != nil {
			t.Errorf("archive/zip reads %d bytes of %s, and %v", len(got), key, err)
		}
	}
}

func TestAnExistingFileStays(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.zip")
	first, second := create(t, path), create(t, path)
	put(t, first, "k", "first")
	must(t, first.Close())
	_, err := Create(t.Context(), path)
	if late := second.Close(); !errors.Is(err, fs.ErrExist) || !errors.Is(late, fs.ErrExist) {
		t.Errorf("Create gives %v, and Close %v", err, late)
	}
	must(t, create(t, path, Replace()).Abort())
	s, err := OpenFile(t.Context(), path)
	must(t, err)
	wantContent(t, s, map[string]string{"k": "first"})

	must(t, create(t, path, Replace()).Close())
	s, err = OpenFile(t.Context(), path)
	must(t, err)
	wantContent(t, s, nil)
	wantFiles(t, filepath.Dir(path), 1)
}

func TestACancelledWriterLeavesNothing(t *testing.T) {
	folder := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	w, err := Create(ctx, filepath.Join(folder, "a.zip"))
	cancel()
	must(t, err)
	put(t, w, "k", "value")
	if err := w.Close(); !errors.Is(err, context.Canceled) {
		t.Errorf("Close gives %v", err)
	}
	wantFiles(t, folder, 0)
}

func TestWriterRefusesWhatWouldNotBeRead(t *testing.T) {
	w := create(t, filepath.Join(t.TempDir(), "a.zip"))
	for _, key := range []string{"__MACOSX/zarr.json", "a/.DS_Store", strings.Repeat("k", 1<<16)} {
		if err := w.Put(t.Context(), key, strings.NewReader(""), store.Condition{}); !errors.Is(err, fs.ErrInvalid) {
			t.Errorf("%.20s gives %.80v", key, err)
		}
	}
}

func TestPathsMeanWhatTheyDoToTheSystem(t *testing.T) {
	folder := t.TempDir()
	must(t, os.MkdirAll(folder+"/scratch/run", 0o777))
	if err := os.Symlink("scratch/run", folder+"/run"); err != nil || runtime.GOOS == "windows" {
		t.Skip("no symbolic links, or none that count before \"..\"")
	}
	t.Chdir(folder + "/run")
	for _, path := range []string{"s3:/bucket/a.zip", "s3://bucket/a.zip"} {
		if _, err := Create(t.Context(), path); !errors.Is(err, fs.ErrInvalid) {
			t.Errorf("%s gives %v", path, err)
		}
	}
	wantFiles(t, ".", 0)

	w := create(t, "../a.zip")
	must(t, w.Close())
	wantFiles(t, folder+"/scratch", 2)
	s, err := OpenFile(t.Context(), folder+"/run/../a.zip")
	must(t, err)
	if got, want := s.Capabilities().Address, w.Capabilities().Address; got != want || !strings.HasSuffix(got, "/scratch/a.zip") {
		t.Errorf("the archive is written at %s and read at %s", want, got)
	}
}
