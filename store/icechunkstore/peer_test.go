package icechunkstore_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/filestore"
	"github.com/zarr/zarr/store/icechunkstore"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

func folderStore(t testing.TB, folder string) store.Store {
	s, err := filestore.Open(folder)
	must(t, err)
	return s
}

// anyFile lets virtual chunks name any local file.
func anyFile(t testing.TB) icechunkstore.Option {
	root := folderStore(t, "/")
	return icechunkstore.Resolver(func(_ context.Context, _, url string) (store.Store, string, error) {
		return root, strings.TrimPrefix(url, "file:///"), nil
	})
}

// agree has Icechunk write a repository, and compares every branch and tag with what it reads back.
func agree(t *testing.T, j job) store.Store {
	folder := t.TempDir()
	views, s := j.write(t, folder), folderStore(t, folder)
	var refs []icechunkstore.Ref
	for _, v := range views {
		refs = append(refs, icechunkstore.Ref{Name: v.Name, Tag: v.Tag, Snapshot: v.Commits[0].ID})
		repository := open(t, s, icechunkstore.At(v.Name), anyFile(t))
		slices.Sort(v.Keys)
		wantTexts(t, v.Name, listing(t, repository, "", true), v.Keys...)
		for _, key := range v.Keys {
			if got, err := testkit.Read(t, repository, key); err != nil || got != string(v.Contents[key]) {
				t.Fatalf("%s at %s is %q, %v, want %q", key, v.Name, got, err, v.Contents[key])
			}
		}
		var got, want []icechunkstore.Commit
		for c, err := range repository.Log(t.Context()) {
			must(t, err)
			got = append(got, c)
		}
		for _, c := range v.Commits {
			written, err := time.Parse(time.RFC3339, c.WrittenAt)
			must(t, err)
			want = append(want, icechunkstore.Commit{Snapshot: c.ID, Parent: c.ParentID, Time: written.UTC(), Message: c.Message})
		}
		if !slices.Equal(got, want) {
			t.Errorf("the log of %s is %v, want %v", v.Name, got, want)
		}
	}
	repository := open(t, s)
	if got, err := repository.Refs(t.Context()); err != nil || !slices.Equal(got, refs) || repository.Version() != j.Version {
		t.Errorf("version %d has the names %v, %v, want %v", repository.Version(), got, err, refs)
	}
	return s
}

func eachVersion(t *testing.T, test func(t *testing.T, version int)) {
	for version := 1; version <= 2; version++ {
		t.Run(fmt.Sprint("v", version), func(t *testing.T) { test(t, version) })
	}
}

func TestRandomCommits(t *testing.T) {
	eachVersion(t, func(t *testing.T, version int) {
		for _, split := range []int{0, 1, 3} {
			r := rand.New(rand.NewPCG(uint64(version), uint64(split)))
			grids := map[string][]int{"a": {12}, "a-b": {4, 7}, "g/c": {3, 4, 5}, "g/température": {2, 2}}
			paths := []string{"a", "a-b", "g/c", "g/température"}
			describe := func(path string) step {
				shape := strings.Trim(strings.ReplaceAll(fmt.Sprint(grids[path]), " ", ","), "[]")
				return set(path+"/zarr.json", document(shape, strings.Repeat(",1", len(grids[path]))[1:]))
			}
			steps := []step{set("zarr.json", []byte(group)), set("g/zarr.json", []byte(group))}
			for _, path := range paths {
				steps = append(steps, describe(path))
			}
			for round := range 8 {
				for range 40 {
					path := paths[r.IntN(len(paths))]
					key := path + "/c"
					for _, count := range grids[path] {
						key += fmt.Sprint("/", r.IntN(count))
					}
					if r.IntN(4) == 0 {
						steps = append(steps, remove(key))
					} else {
						steps = append(steps, set(key, fmt.Appendf(nil, "%0*d", r.IntN(16), r.IntN(100)))) // inline up to 8 bytes
					}
				}
				steps = append(steps, commit(fmt.Sprint("Round ", round)), tag(fmt.Sprint("round ", round)))
				if round == 4 {
					steps = append(steps, branch("side"))
				}
				// An array that shrinks leaves chunks in its manifests.
				resized := paths[r.IntN(len(paths))]
				grids[resized][0] = 1 + r.IntN(12)
				steps = append(steps, describe(resized))
			}
			agree(t, job{Version: version, Split: split, Steps: steps})
		}
	})
}

func TestNamesOfAnySpelling(t *testing.T) {
	eachVersion(t, func(t *testing.T, version int) {
		steps := []step{set("zarr.json", []byte(group)), commit("Größe: 1 °C")}
		names := []string{"%41", "50%", "[x]", "a b!", "a#1", "a.b", "~*?", "été"}
		for _, name := range names {
			steps = append(steps, tag(name))
		}
		// Icechunk's own list of version 1 leaves out the names that it has escaped.
		folder := t.TempDir()
		job{Version: version, Steps: steps}.write(t, folder)
		refs, err := open(t, folderStore(t, folder)).Refs(t.Context())
		must(t, err)
		var tags []string
		for _, ref := range refs[1:] {
			tags = append(tags, ref.Name)
			wantTexts(t, ref.Name, messages(t, open(t, folderStore(t, folder), icechunkstore.At(ref.Name))), "Größe: 1 °C", "Repository initialized")
		}
		wantTexts(t, "the tags", tags, names...)
	})
}

func TestANameOfBothABranchAndATag(t *testing.T) {
	eachVersion(t, func(t *testing.T, version int) {
		folder := t.TempDir()
		job{Version: version, Steps: []step{
			set("zarr.json", []byte(group)), commit("one"), tag("main"), set("g/zarr.json", []byte(group)), commit("two"),
		}}.write(t, folder)
		_, err := icechunkstore.Open(t.Context(), folderStore(t, folder), icechunkstore.At("main"))
		testkit.WantError(t, err, "both a branch, at the snapshot "+open(t, folderStore(t, folder)).Snapshot())
	})
}

func TestAnArrayAtTheRoot(t *testing.T) {
	s := agree(t, job{Version: 2, Steps: []step{set("zarr.json", document("3", "2")), set("c/1", encode(7, 0)), commit("one")}})
	wantValues(t, open(t, s), "", -1, -1, 7)
}

func TestShardsAreReadInPart(t *testing.T) {
	plain := memstore.New()
	a, err := zarr.CreateArray(t.Context(), plain, "a", zarr.ArraySpec{
		Shape: []int64{64}, ChunkShape: []int64{4}, ShardShape: []int64{32}, DataType: dtype.Int16,
	})
	must(t, err)
	want := make([]int16, 64)
	for i := range want {
		want[i] = int16(i * i)
	}
	must(t, zarr.Write(t.Context(), a, want))
	var steps []step
	for _, key := range []string{"zarr.json", "a/zarr.json", "a/c/0", "a/c/1"} {
		data, err := testkit.Read(t, plain, key)
		must(t, err)
		steps = append(steps, set(key, []byte(data)))
	}
	a, err = zarr.OpenArray(t.Context(), open(t, agree(t, job{Version: 2, Steps: append(steps, commit("one"))})), "a")
	must(t, err)
	if got, err := zarr.Read[int16](t.Context(), a, zarr.Span(30, 37)); err != nil || !slices.Equal(got, want[30:37]) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestConsolidatedMetadataIsNotTrusted(t *testing.T) {
	root := `{"zarr_format":3,"node_type":"group","attributes":{"n":1},"consolidated_metadata":` +
		`{"kind":"inline","must_understand":false,"metadata":{"a":` + string(document("1", "1")) + `}}}`
	folder := t.TempDir()
	job{Version: 2, Steps: []step{
		set("zarr.json", []byte(root)), set("a/zarr.json", document("2", "1")), set("a/c/1", encode(5)), commit("Grow"),
	}}.write(t, folder)
	got, err := testkit.Read(t, open(t, folderStore(t, folder)), "zarr.json")
	if want := `{"zarr_format":3,"node_type":"group","attributes":{"n":1}}`; got != want || err != nil {
		t.Errorf("the root is %s, %v", got, err)
	}
}

// dataFolder returns a folder with files in which each int16 is its position, counted through all of them.
func dataFolder(t testing.TB, files, each int) string {
	folder, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	for i := range files {
		var data []byte
		for j := range each {
			data = append(data, encode(int16(i*each+j))...)
		}
		must(t, os.WriteFile(fmt.Sprintf("%s/day-%03d.bin", folder, i), data, 0o666))
	}
	return folder
}

func TestManyVirtualChunks(t *testing.T) {
	const files, each = 60, 20 // enough for Icechunk to compress their URLs
	data := dataFolder(t, files, each)
	prefix := "file://" + data
	eachVersion(t, func(t *testing.T, version int) {
		var chunks []virtual
		var want []int16
		for i := range files * each {
			chunks = append(chunks, virtual{Index: []int{i}, Location: fmt.Sprintf("%s/day-%03d.bin", prefix, i/each), Offset: 2 * (i % each), Length: 2})
			want = append(want, int16(i))
		}
		s := agree(t, job{Version: version, Container: data, Steps: []step{
			set("zarr.json", []byte(group)), set("a/zarr.json", document(fmt.Sprint(files*each), "1")), refer("/a", chunks...), commit("one"),
		}})
		wantValues(t, open(t, s, anyFile(t)), "a", want...)
		if _, err := values(t, open(t, s), "a"); !errors.Is(err, fs.ErrPermission) {
			t.Errorf("without a resolver: %v", err)
		}
		if version == 2 && bytes.Contains(payload(t, s, listing(t, s, "manifests", false)[0]), []byte(prefix+"/day-000.bin\x00")) {
			t.Error("the URLs are not compressed, so that is not tested")
		}
		// The binding for Node.js gives no container a name.
		if got, err := open(t, s).Container(""); version == 2 && (got != prefix+"/" || err != nil) {
			t.Errorf("the container is %q, %v", got, err)
		}
	})
}

func TestKeysFollowTheDocument(t *testing.T) {
	data := dataFolder(t, 1, 4)
	for _, encoding := range []string{`"default","configuration":{"separator":"."}`, `"v2"`, `"v2","configuration":{"separator":"/"}`} {
		doc := bytes.Replace(document("2,2", "1,2"), []byte(`"default","configuration":{"separator":"/"}`), []byte(encoding), 1)
		folder := t.TempDir()
		job{Version: 2, Steps: []step{
			set("zarr.json", doc), refer("/", virtual{Index: []int{1, 0}, Location: "file://" + data + "/day-000.bin", Offset: 4, Length: 4}), commit("one"),
		}}.write(t, folder)
		wantValues(t, open(t, folderStore(t, folder), anyFile(t)), "", -1, -1, 2, 3)
	}
}

func TestAJobOnASelectionLoadsOnlyItsManifests(t *testing.T) {
	data, folder := dataFolder(t, 1, 300), t.TempDir()
	var chunks []virtual
	for i := range 8 * 300 {
		chunks = append(chunks, virtual{Index: []int{i}, Location: "file://" + data + "/day-000.bin", Offset: 2 * (i % 300), Length: 2})
	}
	job{Version: 2, Split: 300, Unread: true, Steps: []step{set("zarr.json", document("2400", "1")), refer("/", chunks...), commit("one")}}.write(t, folder)
	s, made := requests(folderStore(t, folder))
	a, err := zarr.OpenArray(t.Context(), open(t, s, anyFile(t)), "")
	must(t, err)
	copied := memstore.New()
	must(t, transfer.Copy(t.Context(), &a.Node, copied, "", transfer.Options{Select: "600:900"}))
	wantTexts(t, "the requests", made(), "get repo", "get snapshots", "get manifests")
	if got, err := values(t, copied, ""); err != nil || len(got) != 300 || got[299] != 299 {
		t.Errorf("the copy has %v, %v", got, err)
	}
}
