package storetest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/zarr/zarr/store"
)

func runReads(t *testing.T, open opener) {
	t.Run("Ranges", func(t *testing.T) { testRanges(t, open) })
	t.Run("NotFound", func(t *testing.T) { testNotFound(t, open) })
	t.Run("Pinning", func(t *testing.T) { testPinning(t, open) })
	t.Run("ConcurrentReads", func(t *testing.T) { testConcurrentReads(t, open) })
	t.Run("OddKeys", func(t *testing.T) { testOddKeys(t, open) })
	t.Run("InvalidKeys", func(t *testing.T) { testInvalidKeys(t, open) })
	t.Run("Cancelled", func(t *testing.T) { testCancelled(t, open) })
	t.Run("Listing", func(t *testing.T) { testListing(t, open) })
	t.Run("ListedVersions", func(t *testing.T) { testListedVersions(t, open) })
	t.Run("Address", func(t *testing.T) { testAddress(t, open) })
	t.Run("LongListing", func(t *testing.T) { testLongListing(t, open) })
}

// noise returns bytes in which a wrong offset shows.
func noise(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func testRanges(t *testing.T, open opener) {
	objects := map[string][]byte{"empty": {}, "one": {7}, "ten": []byte("0123456789"), "deep/er/large": noise(300_000)}
	s := open(t, objects)
	for key, data := range objects {
		size := int64(len(data))
		for _, r := range []store.Range{
			{}, {Length: 1}, {Length: size}, {Length: size + 1}, {Offset: 1}, {Offset: 2, Length: 3},
			{Offset: size / 2, Length: size / 3}, {Offset: size / 2, Length: 1 << 40},
			{Offset: size}, {Offset: size, Length: 1}, {Offset: size + 5, Length: 5},
			{Offset: -1}, {Offset: -4}, {Offset: -size}, {Offset: -size - 1}, {Offset: -1 << 30},
		} {
			for _, whole := range []bool{false, true} {
				if err := checkRange(t, s, key, data, store.GetOptions{Range: r, AcceptWhole: whole}); err != nil {
					t.Errorf("Get(%q) of bytes %v, AcceptWhole=%t: %v", key, r, whole, err)
				}
			}
		}
	}

	// A body may be closed before its end.
	o, err := s.Get(t.Context(), "deep/er/large", store.GetOptions{})
	must(t, err)
	_, err = io.ReadFull(o.Body, make([]byte, 10))
	must(t, errors.Join(err, o.Body.Close()))
}

func checkRange(t *testing.T, s store.Store, key string, data []byte, opts store.GetOptions) error {
	o, err := s.Get(t.Context(), key, opts)
	if err != nil {
		return err
	}
	defer o.Body.Close()
	size := int64(len(data))
	offset, length := opts.Range.Clip(size)
	if opts.AcceptWhole && o.Offset == 0 && o.Length == size {
		offset, length = 0, size
	}
	if o.Offset != offset || o.Length != length || o.Size != size {
		return fmt.Errorf("offset, length and size are %d, %d and %d, want %d, %d and %d", o.Offset, o.Length, o.Size, offset, length, size)
	}
	want := data[offset : offset+length]
	if at, ok := o.Body.(io.ReaderAt); ok {
		rest := want[length/2:]
		got := make([]byte, len(rest)+1)
		if n, err := at.ReadAt(got, length/2); !errors.Is(err, io.EOF) || !bytes.Equal(got[:n], rest) {
			return fmt.Errorf("ReadAt across the end gives %d bytes and %w, want the last %d and EOF", n, err, len(rest))
		}
	}
	got, err := io.ReadAll(o.Body)
	if err == nil && !bytes.Equal(got, want) {
		err = fmt.Errorf("the body is %.20q (%d bytes), want %.20q (%d bytes)", got, len(got), want, len(want))
	}
	return err
}

func testNotFound(t *testing.T, open opener) {
	s := open(t, map[string][]byte{"group/object": []byte("x")})
	for _, key := range []string{"absent", "absent/below", "group/obj", "group/object2", "group/object/below"} {
		for _, r := range []store.Range{{}, {Offset: 1, Length: 2}, {Offset: -4}} {
			_, _, err := read(t, s, key, store.GetOptions{Range: r})
			wantError(t, fmt.Sprintf("Get(%q) of bytes %v", key, r), err, fs.ErrNotExist)
			if err != nil && !strings.Contains(err.Error(), key) {
				t.Errorf("the error %q does not name the key %q", err, key)
			}
		}
	}
	// A web server answers for a folder with a page of its own making.
	if s.Capabilities().List {
		wantAbsent(t, s, "group")
	}
}

func testPinning(t *testing.T, open opener) {
	data := []byte("0123456789")
	s := open(t, map[string][]byte{"k": data})
	version := wantValue(t, s, "k", string(data))
	if version == "" {
		if c := s.Capabilities(); c.ConditionalPut || c.ConditionalDelete {
			t.Fatal("the store takes conditions but gives no versions")
		}
		t.Skip("the store gives no versions")
	}
	for _, r := range []store.Range{{}, {Offset: 2, Length: 3}, {Offset: -4}, {Offset: 20}} {
		if err := checkRange(t, s, "k", data, store.GetOptions{Range: r, Version: version}); err != nil {
			t.Errorf("a pinned Get of bytes %v: %v", r, err)
		}
	}
	for _, r := range []store.Range{{Offset: 2, Length: 3}, {Offset: -4}} {
		o, _, err := read(t, s, "k", store.GetOptions{Range: r})
		must(t, err)
		if o.Version != version {
			t.Errorf("bytes %v have version %q, and the whole object %q", r, o.Version, version)
		}
	}
}

func testConcurrentReads(t *testing.T, open opener) {
	data := noise(20_000)
	s := open(t, map[string][]byte{"k": data})
	var readers sync.WaitGroup
	for i := range int64(16) {
		readers.Go(func() {
			if err := checkRange(t, s, "k", data, store.GetOptions{Range: store.Range{Offset: i * 1000, Length: 4000}}); err != nil {
				t.Error(err)
			}
		})
	}
	readers.Wait()
}

func testOddKeys(t *testing.T, open opener) {
	names := []string{".zarray", "0.0.0", "..x", "a b", "a+b", "a%20b", "100%", "a#b", "a&b=c;d", "it's", "[x]", "{x}", "~$@!,", "温度", "🌍"}
	if runtime.GOOS != "windows" {
		names = append(names, "a?b", "a:b", "a*b", `"a"`, "<a>")
	}
	objects := map[string][]byte{}
	for _, name := range names {
		objects[name+"/"+name] = []byte("in " + name)
	}
	s := open(t, objects)
	for _, name := range names {
		wantValue(t, s, name+"/"+name, "in "+name)
		wantListing(t, s, name, false, map[string]int64{name + "/" + name: int64(len("in " + name))})
	}
	wantListing(t, s, "", true, sizes(objects))
}

func testInvalidKeys(t *testing.T, open opener) {
	objects := map[string][]byte{"k": []byte("top"), "a/k": []byte("inner")}
	s := open(t, objects)
	for _, key := range []string{"", ".", "..", "../k", "a/../k", "./k", "a/./k", "/k", "k/", "a//k", "k\x00", "\xff"} {
		_, _, err := read(t, s, key, store.GetOptions{})
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("Get(%q): the error is %v, want a refusal that is not \"not found\"", key, err)
		}
		if tryPut(t, s, key, "new", store.Condition{}) == nil {
			t.Errorf("Put(%q) succeeds", key)
		}
		if s.Delete(t.Context(), key, store.Condition{}) == nil {
			t.Errorf("Delete(%q) succeeds", key)
		}
	}
	for _, folder := range []string{"..", "../a", "a/..", "/a", "a//b"} {
		if listError(s.List(t.Context(), folder, store.ListOptions{})) == nil {
			t.Errorf("List(%q) succeeds", folder)
		}
	}
	wantValue(t, s, "k", "top")
	wantValue(t, s, "a/k", "inner")
	wantListing(t, s, "", true, sizes(objects))
}

func testCancelled(t *testing.T, open opener) {
	s := open(t, map[string][]byte{"k": []byte("old")})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := s.Get(ctx, "k", store.GetOptions{})
	wantError(t, "Get", err, context.Canceled)
	if s.Capabilities().List {
		wantError(t, "List", listError(s.List(ctx, "", store.ListOptions{})), context.Canceled)
	}
	if s.Capabilities().Write {
		wantError(t, "Put", s.Put(ctx, "k", strings.NewReader("new"), store.Condition{}), context.Canceled)
		wantError(t, "Delete", s.Delete(ctx, "k", store.Condition{}), context.Canceled)
	}
	wantValue(t, s, "k", "old")
}

func testListing(t *testing.T, open opener) {
	// "a-b" and "a.b" sort before "a/", "a0" and "ab" after it.
	objects := map[string][]byte{
		"top": {1}, "a/x": {1, 2}, "a/empty": {}, "a/b/y": {1, 2, 3}, "a/b/c/z": {1, 2, 3, 4},
		"a-b/x": {1}, "a.b": {1}, "a0/x": {1}, "ab/x": {1},
	}
	s := open(t, objects)
	if !s.Capabilities().List {
		wantError(t, "List", listError(s.List(t.Context(), "", store.ListOptions{})), errors.ErrUnsupported)
		return
	}
	wantListing(t, s, "", true, sizes(objects))
	wantListing(t, s, "", false, map[string]int64{"top": 1, "a.b": 1, "a/": 0, "a-b/": 0, "a0/": 0, "ab/": 0})
	wantListing(t, s, "a", false, map[string]int64{"a/x": 2, "a/empty": 0, "a/b/": 0})
	wantListing(t, s, "a", true, map[string]int64{"a/x": 2, "a/empty": 0, "a/b/y": 3, "a/b/c/z": 4})
	wantListing(t, s, "a/b/c", false, map[string]int64{"a/b/c/z": 4})
	for _, recursive := range []bool{false, true} {
		for _, folder := range []string{"absent", "absent/below", "to", "top"} {
			wantListing(t, s, folder, recursive, nil)
		}
		// The runtime panics if an iterator goes on after a break.
		for _, err := range s.List(t.Context(), "a", store.ListOptions{Recursive: recursive}) {
			must(t, err)
			break
		}
	}
}

// testLongListing goes past the 1,000 keys at which services start a new page.
func testLongListing(t *testing.T, open opener) {
	if !open(t, map[string][]byte{}).Capabilities().List {
		t.Skip("the store cannot list")
	}
	objects := map[string][]byte{"other": {1}}
	for i := range 1010 {
		objects[fmt.Sprint("c/", i)] = []byte{1}
	}
	s := open(t, objects)
	want := sizes(objects)
	wantListing(t, s, "", true, want)
	wantListing(t, s, "", false, map[string]int64{"c/": 0, "other": 1})
	delete(want, "other")
	wantListing(t, s, "c", false, want)
}
