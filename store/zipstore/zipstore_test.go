package zipstore

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/storetest"
)

// underTop moves objects with a metadata document into a top folder, so that
// none of their own is taken for one.
func underTop(objects map[string][]byte) map[string][]byte {
	moved, hasDocument := map[string][]byte{}, false
	for key, data := range objects {
		moved["top/"+key], hasDocument = data, hasDocument || strings.HasSuffix(key, "/.zarray")
	}
	if hasDocument {
		return moved
	}
	return objects
}

func TestConformance(t *testing.T) {
	for name, method := range map[string]uint16{"Stored": stored, "Deflated": deflated, "Zstd": zstdCoded} {
		t.Run(name, func(t *testing.T) {
			storetest.RunReadOnly(t, func(t *testing.T, objects map[string][]byte) store.Store {
				return mustOpen(t, inMemory(t, packAll(t, method, underTop(objects))))
			})
		})
	}
	t.Run("OverHTTP", func(t *testing.T) {
		storetest.RunReadOnly(t, func(t *testing.T, objects map[string][]byte) store.Store {
			holder, _ := served(t, packAll(t, stored, underTop(objects)), true)
			return mustOpen(t, holder)
		})
	})
}

// toolArchives returns what testdata/make.sh made.
func toolArchives(t testing.TB) map[string][]byte {
	paths, _ := filepath.Glob("testdata/*.zip")
	if len(paths) == 0 {
		t.Fatal("testdata holds no archives")
	}
	archives := map[string][]byte{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		must(t, err)
		archives[path] = data
	}
	return archives
}

func TestArchivesOfOtherTools(t *testing.T) {
	want := map[string]string{
		"zarr.json": `{"node_type": "group"}`, "温度/zarr.json": `{"node_type": "array"}`,
		"温度/c/0": strings.Repeat("0123456789", 100), "温度/c/1": "",
	}
	for path, data := range toolArchives(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			s, err := OpenFile(t.Context(), path)
			must(t, err)
			wantContent(t, s, want)
			if got, err := read(t.Context(), s, "温度/c/0", store.Range{Offset: 503, Length: 4}); got != "3456" || err != nil {
				t.Errorf("a range gives %q and %v", got, err)
			}
			wantContent(t, mustOpen(t, inMemory(t, append([]byte("#!/bin/sh\n"), data...))), want)
		})
	}
}

func TestNames(t *testing.T) {
	posix := plain(`a\b`, "4")
	posix.SetMode(0o644)
	for name, test := range map[string]struct {
		files []file
		top   string
		want  map[string]string
	}{
		"the last of two": {files: []file{plain("k", "1"), plain("./k", "2")}, want: map[string]string{"k": "2"}},
		"from macOS": {
			[]file{plain("d/", ""), plain("d/.zgroup", "1"), plain("d/.DS_Store", "2"), plain("__MACOSX/d/.zgroup", "3"), plain("README", "4")},
			"d", map[string]string{".zgroup": "1"},
		},
		"two top folders":      {files: []file{plain("a/.zarray", "1"), plain("b/.zarray", "2")}, want: map[string]string{"a/.zarray": "1", "b/.zarray": "2"}},
		"a root and one child": {files: []file{plain(".zgroup", "1"), plain("b/.zarray", "2")}, want: map[string]string{".zgroup": "1", "b/.zarray": "2"}},
		"no way out": {
			files: []file{plain("k", "1"), plain("../k", "2"), plain("a/../k", "3"), plain(`..\k`, "4"), plain("/abs", "5"), plain("n\x00", "6")},
			want:  map[string]string{"k": "1", "abs": "5"},
		},
		"from Windows": {files: []file{plain(`c\0`, "1"), plain("caf\x82", "2"), posix}, want: map[string]string{"c/0": "1", "café": "2", `a\b`: "4"}},
		"empty":        {},
	} {
		t.Run(name, func(t *testing.T) {
			s := mustOpen(t, inMemory(t, pack(t, test.files...)))
			wantContent(t, s, test.want)
			if s.Top() != test.top {
				t.Errorf("the top folder is %q", s.Top())
			}
		})
	}
}

func TestRequests(t *testing.T) {
	large := noise(2 << 20)
	archive := pack(t, plain("small", "value"), plain("large", large), padding())
	for _, ranges := range []bool{true, false} {
		holder, requests := served(t, archive, ranges)
		s := mustOpen(t, holder)
		for _, step := range []struct {
			key, want string
			r         store.Range
			total     int32
		}{
			{"small", "value", store.Range{}, 2},
			{"large", large[len(large)-8:], store.Range{Offset: -8}, 4}, // the header, then the range
			{"large", large[len(large)-9:], store.Range{Offset: -9}, 5},
		} {
			if !ranges {
				step.total = 1
			}
			if got, err := read(t.Context(), s, step.key, step.r); got != step.want || err != nil || requests.Load() != step.total {
				t.Errorf("ranges=%t: %s gives %q and %v after %d requests, want %d", ranges, step.key, got, err, requests.Load(), step.total)
			}
		}
	}
}

func TestMoreEntriesThan16BitsCount(t *testing.T) {
	files := make([]file, 1<<16+1)
	for i := range files {
		files[i] = plain(strconv.Itoa(i), "")
	}
	holder, requests := served(t, pack(t, files...), true)
	if s := mustOpen(t, holder); len(s.entries) != len(files) || requests.Load() != 2 {
		t.Errorf("%d requests find %d entries", requests.Load(), len(s.entries))
	}
	_, err := Open(t.Context(), holder, "a.zip", MaxBuffer(1000))
	if !errors.Is(err, fault.ErrLimit) || !strings.Contains(err.Error(), "limit of 1000") {
		t.Errorf("a directory past the limit gives %v", err)
	}
}

func TestUnreadableEntriesAreNotAbsent(t *testing.T) {
	link, encrypted := plain("link", "../elsewhere"), plain("encrypted", "x")
	link.SetMode(fs.ModeSymlink | 0o777)
	encrypted.Flags = 1
	archive := pack(t, plain("deflate64", "x"), link, encrypted)
	archive[bytes.Index(archive, []byte(centralMagic))+10] = 9
	s := mustOpen(t, inMemory(t, archive))
	for _, key := range []string{"deflate64", "link", "link/c/0", "encrypted"} {
		if _, err := read(t.Context(), s, key, store.Range{}); !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), key) {
			t.Errorf("%s gives %v", key, err)
		}
	}
}

// A name has no checksum, so damage there can only make its entry absent.
func TestDamageNeverGivesAWrongValue(t *testing.T) {
	value := strings.Repeat("value ", 10)
	for _, method := range []uint16{stored, deflated, zstdCoded} {
		archive := packAll(t, method, map[string][]byte{"first": []byte(value), "second": []byte(value)})
		for bit := range 8 * len(archive) {
			damaged := bytes.Clone(archive)
			damaged[bit/8] ^= 1 << (bit % 8)
			s, err := Open(t.Context(), inMemory(t, damaged), "a.zip")
			if err != nil {
				continue
			}
			for e, err := range s.List(t.Context(), "", store.ListOptions{Recursive: true}) {
				if err != nil || e.Size > 1<<20 {
					continue
				}
				got, err := read(t.Context(), s, e.Key, store.Range{})
				if err == nil && got != value || err != nil && !strings.Contains(err.Error(), e.Key) {
					t.Fatalf("method %d, bit %d: %s gives %q and %v", method, bit, e.Key, got, err)
				}
			}
			if len(s.entries) < 2 && !bytes.Contains(damaged[bytes.LastIndex(archive, []byte("first")):], []byte("/")) {
				t.Errorf("method %d, bit %d: an entry is lost", method, bit)
			}
		}
		for size := range archive {
			if _, err := Open(t.Context(), inMemory(t, archive[:size]), "a.zip"); err == nil || errors.Is(err, fs.ErrNotExist) {
				t.Fatalf("the first %d bytes give %v", size, err)
			}
		}
	}
}

func TestReadAtChecksAWholeEntry(t *testing.T) {
	archive := bytes.Replace(pack(t, plain("k", "value")), []byte("value"), []byte("valuE"), 1)
	obj, err := mustOpen(t, inMemory(t, archive)).Get(t.Context(), "k", store.GetOptions{})
	must(t, err)
	defer obj.Body.Close()
	_, err = obj.Body.(io.ReaderAt).ReadAt(make([]byte, 5), 0)
	if corrupt, ok := errors.AsType[*fault.Corrupt](err); !ok || corrupt.Key != "k" {
		t.Errorf("the error is %v", err)
	}
}

func TestAnArchiveThatChangesIsNeitherFillNorARetry(t *testing.T) {
	holder := inMemory(t, pack(t, plain("k", "old"), padding()))
	s := mustOpen(t, holder)
	check := func() {
		if _, err := read(t.Context(), s, "k", store.Range{}); err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, store.ErrChanged) {
			t.Errorf("the error is %v", err)
		}
	}
	must(t, holder.Put(t.Context(), "a.zip", bytes.NewReader(pack(t, plain("k", "new"), padding())), store.Condition{}))
	check()
	must(t, holder.Delete(t.Context(), "a.zip", store.Condition{}))
	check()
	if _, err := Open(t.Context(), holder, "a.zip"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an absent archive gives %v", err)
	}
}

func TestDecompressionStopsWithItsContext(t *testing.T) {
	s := mustOpen(t, inMemory(t, pack(t, file{zip.FileHeader{Name: "k", Method: deflated}, "value"})))
	ctx, cancel := context.WithCancel(t.Context())
	obj, err := s.Get(ctx, "k", store.GetOptions{})
	cancel()
	must(t, err)
	defer obj.Body.Close()
	if _, err := io.ReadAll(obj.Body); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}

func FuzzOpen(f *testing.F) {
	for _, data := range toolArchives(f) {
		f.Add(data)
	}
	f.Add(packAll(f, zstdCoded, map[string][]byte{"top/.zarray": []byte("{}"), "../k": {1}}))
	f.Fuzz(func(t *testing.T, archive []byte) {
		s, err := Open(t.Context(), inMemory(t, archive), "a.zip")
		if err != nil {
			return
		}
		for e, err := range s.List(t.Context(), "", store.ListOptions{Recursive: true}) {
			must(t, err)
			if !store.ValidKey(e.Key) || e.Size < 0 {
				t.Fatalf("the listing has %+v", e)
			}
			for _, r := range []store.Range{{Length: 1 << 16}, {Offset: 3, Length: 5}} {
				if _, err := read(t.Context(), s, e.Key, r); errors.Is(err, fs.ErrNotExist) {
					t.Errorf("%q is listed, but: %v", e.Key, err)
				}
			}
		}
	})
}

func TestALinkIsListedAsUnreachable(t *testing.T) {
	link := plain("c", "/elsewhere")
	link.SetMode(fs.ModeSymlink)
	unreachable := map[string]bool{}
	for e, err := range mustOpen(t, inMemory(t, pack(t, link, plain("k", "x")))).List(t.Context(), "", store.ListOptions{}) {
		must(t, err)
		unreachable[e.Key] = e.Err != nil
		if unreachable[e.Key] != (e.Version == "") {
			t.Errorf("the entry is %+v", e)
		}
	}
	if !unreachable["c"] || unreachable["k"] {
		t.Errorf("unreachable are %v", unreachable)
	}
}
