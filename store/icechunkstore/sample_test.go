package icechunkstore_test

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/hookstore"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/icechunkstore"
)

var update = flag.Bool("update", false, "have Icechunk write the repositories in testdata anew")

// sample is what Icechunk 2.2.2 has written into testdata/v1 and testdata/v2.
var sample = []step{
	set("zarr.json", []byte(group)),
	set("sst/zarr.json", document("2,10", "1,5")),
	set("sst/c/0/0", encode(0, 1, 2, 3, 4)),
	set("sst/c/0/1", encode(5, 6, 7, 8, 9)),
	set("site/zarr.json", []byte(group)),
	set("site/depth/zarr.json", document("", "")),
	set("site/depth/c", encode(30)),
	commit("First day"),
	tag("v1.0"),
	tag("mistake"),
	untag("mistake"),
	set("sst/c/1/0", encode(10, 11, 12, 13, 14)),
	commit("Second day\n\nThe east is missing."),
	branch("archive"),
	set("old/zarr.json", document("2", "2")),
	refer("/old", virtual{Index: []int{0}, Location: "s3://archive/1999.bin", Offset: 2, Length: 4}),
	commit("Refer to the archive"),
}

// eachSample runs a test on the files of either version.
func eachSample(t *testing.T, test func(t *testing.T, files map[string]string)) {
	for version := 1; version <= 2; version++ {
		folder := fmt.Sprint("testdata/v", version)
		t.Run(folder[len("testdata/"):], func(t *testing.T) {
			if *update {
				must(t, os.RemoveAll(folder))
				job{Version: version, Split: 1, Steps: sample}.write(t, folder)
				must(t, os.RemoveAll(folder+"/overwritten")) // backups, which no reader needs
			}
			test(t, filesOf(t, folder))
		})
	}
}

func TestBranchesTagsAndSnapshots(t *testing.T) {
	eachSample(t, func(t *testing.T, files map[string]string) {
		s := testkit.Holding(t, files)
		main := open(t, s)
		wantValues(t, main, "sst", 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, -1, -1, -1, -1, -1)
		wantValues(t, main, "site/depth", 30)
		wantTexts(t, "main", messages(t, main), "Second day\n\nThe east is missing.", "First day", "Repository initialized")

		tagged := open(t, s, icechunkstore.At("v1.0"))
		for _, at := range []string{"v1.0", tagged.Snapshot(), strings.ToLower(tagged.Snapshot())} {
			wantValues(t, open(t, s, icechunkstore.At(at)), "sst", 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1)
		}
		refs, err := main.Refs(t.Context())
		must(t, err)
		want := []icechunkstore.Ref{
			{Name: "archive", Snapshot: open(t, s, icechunkstore.At("archive")).Snapshot()},
			{Name: "main", Snapshot: main.Snapshot()},
			{Name: "v1.0", Tag: true, Snapshot: tagged.Snapshot()},
		}
		if !slices.Equal(refs, want) {
			t.Errorf("the names are %v, want %v", refs, want)
		}
		for _, at := range []string{"mistake", "other", "../tag.v1.0", "00000000000000000000"} {
			_, err := icechunkstore.Open(t.Context(), s, icechunkstore.At(at))
			testkit.WantError(t, err, "has no branch, tag or snapshot")
		}
	})
}

// requests returns s, and a function that gives the first names of the keys that were asked for since its last call.
func requests(s store.Store) (store.Store, func() []string) {
	var mu sync.Mutex
	var made []string
	hooked := hookstore.Wrap(s, func(request string, do func() error) error {
		folder, _, _ := strings.Cut(request, "/")
		mu.Lock()
		made = append(made, folder)
		mu.Unlock()
		return do()
	})
	return hooked, func() (since []string) {
		mu.Lock()
		defer mu.Unlock()
		since, made = made, nil
		return since
	}
}

func TestOnlyTheManifestsThatAreNeededAreLoaded(t *testing.T) {
	s, made := requests(testkit.Holding(t, filesOf(t, "testdata/v2")))
	read := func(from store.Store, key string) {
		t.Helper()
		_, err := testkit.Read(t, from, key)
		must(t, err)
	}
	repository := open(t, s)
	wantTexts(t, "the root", listing(t, repository, "", false), "site/", "sst/", "zarr.json")
	read(repository, "sst/zarr.json")
	if _, err := testkit.Read(t, repository, "sst/c/1/1"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a chunk that no manifest covers gives %v", err)
	}
	wantTexts(t, "opening", made(), "get repo", "get snapshots")

	read(repository, "sst/c/0/0")
	read(repository, "sst/c/0/1")
	read(repository, "sst/c/0/0")
	wantTexts(t, "reading", made(), "get manifests", "get chunks", "get manifests", "get chunks", "get chunks")

	forgetful := open(t, s, icechunkstore.ManifestCache(1))
	made()
	for _, key := range []string{"sst/c/0/0", "sst/c/0/0", "sst/c/0/1", "sst/c/0/0"} {
		read(forgetful, key)
	}
	wantTexts(t, "reading with room for one", made(),
		"get manifests", "get chunks", "get chunks", "get manifests", "get chunks", "get manifests", "get chunks")
}

func TestListings(t *testing.T) {
	eachSample(t, func(t *testing.T, files map[string]string) {
		s := open(t, testkit.Holding(t, files))
		wantTexts(t, "an array", listing(t, s, "sst", false), "sst/c/", "sst/zarr.json")
		wantTexts(t, "its chunks", listing(t, s, "sst/c", false), "sst/c/0/", "sst/c/1/")
		wantTexts(t, "a row", listing(t, s, "sst/c/0", true), "sst/c/0/0", "sst/c/0/1")
		wantTexts(t, "a scalar", listing(t, s, "site/depth", false), "site/depth/c", "site/depth/zarr.json")
		wantTexts(t, "a group", listing(t, s, "site", true), "site/depth/c", "site/depth/zarr.json", "site/zarr.json")
		wantTexts(t, "nothing", listing(t, s, "ss", true))

		for e, err := range s.List(t.Context(), "", store.ListOptions{Recursive: true}) {
			must(t, err)
			obj, err := s.Get(t.Context(), e.Key, store.GetOptions{Version: e.Version})
			must(t, err)
			obj.Body.Close()
			if e.Version == "" || obj.Version != e.Version || obj.Size != e.Size {
				t.Errorf("%+v is read as %+v", e, obj)
			}
			if _, err := s.Get(t.Context(), e.Key, store.GetOptions{Version: "other"}); !errors.Is(err, store.ErrChanged) {
				t.Errorf("%s at another version gives %v", e.Key, err)
			}
		}
	})
}

func TestAMissingFileIsNeverFill(t *testing.T) {
	eachSample(t, func(t *testing.T, files map[string]string) {
		for _, folder := range []string{"chunks/", "manifests/", "snapshots/"} {
			s := testkit.Holding(t, files)
			for _, key := range keysIn(files, folder) {
				must(t, s.Delete(t.Context(), key, store.Condition{}))
			}
			repository, err := icechunkstore.Open(t.Context(), s)
			if err == nil {
				_, err = values(t, repository, "sst")
			}
			testkit.WantError(t, err, folder)
			if errors.Is(err, fs.ErrNotExist) {
				t.Errorf("without %s the error says that nothing is there: %v", folder, err)
			}
		}
	})
}

func TestANewerVersionIsRefusedByName(t *testing.T) {
	eachSample(t, func(t *testing.T, files map[string]string) {
		for _, prefix := range []string{"repo", "snapshots/", "manifests/"} {
			s, keys := testkit.Holding(t, files), keysIn(files, prefix)
			for _, key := range keys {
				must(t, testkit.Put(t, s, key, files[key][:36]+"\x03"+files[key][37:]))
			}
			repository, err := icechunkstore.Open(t.Context(), s)
			if err == nil {
				_, err = values(t, repository, "sst")
			}
			if len(keys) > 0 && (!errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), "version 3 of Icechunk's format")) {
				t.Errorf("%s gives %v", prefix, err)
			}
		}
	})
}

func TestARepositoryIsReadOnly(t *testing.T) {
	s := open(t, testkit.Holding(t, filesOf(t, "testdata/v2")))
	testkit.WantError(t, testkit.Put(t, s, "sst/c/0/0", ""), "read-only")
	testkit.WantError(t, s.Delete(t.Context(), "sst/c/0/0", store.Condition{}), "read-only")
	a, err := zarr.OpenArray(t.Context(), s, "site/depth")
	must(t, err)
	testkit.WantError(t, zarr.Write(t.Context(), a, []int16{1}), "read-only")
}

func TestWhatIsNoRepository(t *testing.T) {
	const page = "<!doctype html><title>Any path leads here</title>"
	for _, files := range []map[string]string{nil, {"repo": ""}, {"repo": page, "refs/branch.main/ref.json": page}} {
		_, err := icechunkstore.Open(t.Context(), testkit.Holding(t, files))
		if !errors.Is(err, icechunkstore.ErrNoRepository) || !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%q gives %v", files, err)
		}
	}
}

func TestABucketThatDeniesListing(t *testing.T) {
	eachSample(t, func(t *testing.T, files map[string]string) {
		s := hookstore.Wrap(testkit.Holding(t, files), func(_ string, do func() error) error {
			if err := do(); !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			return fs.ErrPermission
		})
		wantTexts(t, "a tag", messages(t, open(t, s, icechunkstore.At("v1.0"))), "First day", "Repository initialized")
	})
}

func TestAServerWithAPageForAnyPath(t *testing.T) {
	files := filesOf(t, "testdata/v1")
	for _, key := range []string{"repo", "refs/branch.v1.0/ref.json", "refs/tag.v1.0/ref.json.deleted"} {
		files[key] = "<!doctype html>"
	}
	wantTexts(t, "a tag", messages(t, open(t, testkit.Holding(t, files), icechunkstore.At("v1.0"))), "First day", "Repository initialized")
}

func TestTheLimitOnAFile(t *testing.T) {
	files := filesOf(t, "testdata/v2")
	for _, limit := range []int{100, len(files["repo"]) + 1} { // before and after it is decompressed
		_, err := icechunkstore.Open(t.Context(), testkit.Holding(t, files), icechunkstore.MaxDocument(int64(limit)))
		if !errors.Is(err, zarr.ErrLimit) {
			t.Errorf("a limit of %d gives %v", limit, err)
		}
	}
}
