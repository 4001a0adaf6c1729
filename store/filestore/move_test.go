package filestore

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/zarr/zarr/store"
)

// leave makes empty files, as a killed process leaves them, and folders for names that end in a slash.
func leave(t *testing.T, s *Store, names ...string) {
	for _, name := range names {
		must(t, os.MkdirAll(s.root+"/"+parent(name), 0o777))
		if !strings.HasSuffix(name, "/") {
			must(t, os.WriteFile(s.root+"/"+name, nil, 0o666))
		}
	}
}

func TestUnusedFoldersMakeWay(t *testing.T) {
	for from, want := range map[string]string{"a/b": "to to/k", "a/b/k": "to"} {
		for _, opts := range [][]Option{nil, {Confined()}} {
			s := open(t, t.TempDir(), opts...)
			put(t, s, "a/b/k", "x")
			leave(t, s, "to/empty/too/", "to/c/"+putPrefix+"0", "to/"+lockPrefix+"k", "to/"+sharePrefix+"0.k")
			must(t, s.Move(t.Context(), from, "to"))
			wantFiles(t, s, want)
		}
	}
}

func TestRefusedMovesChangeNothing(t *testing.T) {
	s := open(t, t.TempDir(), NoSync())
	put(t, s, "a/k", "x")
	put(t, s, "b/c/k", "y")
	unlock, err := s.Lock(t.Context(), "locked/k")
	must(t, err)
	for keys, want := range map[[2]string]error{
		{"a", "b"}: errors.ErrUnsupported, {"a/k", "b"}: errors.ErrUnsupported, {"a", "b/c/k"}: errors.ErrUnsupported,
		{"b/c", "b"}: errors.ErrUnsupported, {"a", "locked"}: errors.ErrUnsupported,
		{"a", "a/new/a"}: fs.ErrInvalid, {"a/k/k", "new/k"}: fs.ErrNotExist,
	} {
		if err := s.Move(t.Context(), keys[0], keys[1]); !errors.Is(err, want) {
			t.Errorf("Move of %q gives %v, want %v", keys, err, want)
		}
	}
	if err := s.Move(t.Context(), "a/k", "b/c/k/k"); err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("Move to a key below an object gives %v", err)
	}
	acrossDevices := watch(s, func(op string) error {
		if op == "rename" {
			return errOtherDevice
		}
		return nil
	})
	if err := acrossDevices.Move(t.Context(), "a", "new/a"); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("Move across devices gives %v", err)
	}
	unlock()
	wantFiles(t, s, "a a/k b b/c b/c/k")
}

func TestAMoveSyncsBothFolders(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not sync folders")
	}
	for want, opts := range map[string][]Option{"rename sync sync": nil, "rename": {NoSync()}} {
		s := open(t, t.TempDir(), opts...)
		put(t, s, "a/k", "x")
		put(t, s, "b/k", "y")
		var steps []string
		must(t, watch(s, func(op string) error {
			if op == "rename" || op == "sync" {
				steps = append(steps, op)
			}
			return nil
		}).Move(t.Context(), "a/k", "b/k"))
		if got := strings.Join(steps, " "); got != want {
			t.Errorf("the steps are %q, want %q", got, want)
		}
	}
}

func TestOppositeMovesKeepTheObject(t *testing.T) {
	s := open(t, t.TempDir(), NoSync())
	put(t, s, "a/k", "x")
	var all sync.WaitGroup
	for from, to := range map[string]string{"a/k": "b/k", "b/k": "a/k"} {
		all.Go(func() {
			for range 200 {
				if err := s.Move(t.Context(), from, to); err != nil && !errors.Is(err, fs.ErrNotExist) {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
	if got := keys(t, s, true); got != "a/k" && got != "b/k" {
		t.Errorf("the listing is %q", got)
	}
}

func TestALockInAFolderThatIsMoved(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not move a folder with an open file")
	}
	s := open(t, t.TempDir())
	put(t, s, "a/k", "x")
	first, err := s.Lock(t.Context(), "a/k")
	must(t, err)
	must(t, s.Move(t.Context(), "a", "old/a"))
	second, err := s.Lock(t.Context(), "a/k")
	must(t, err)
	defer second()

	// The first holder leaves the second's file alone, and its own goes with its folder.
	first()
	for _, key := range []string{"old", "old/a/k", "old/a", "a"} {
		must(t, s.Delete(t.Context(), key, store.Condition{}))
	}
	wantFiles(t, s, "a a/"+lockPrefix+"k")
}
