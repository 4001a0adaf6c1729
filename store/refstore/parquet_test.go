package refstore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/stores/reference"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/hookstore"
	"github.com/zarr/zarr/store"
)

// sample returns a file that testdata/write.py wrote.
func sample(t testing.TB, name string) string {
	data, err := os.ReadFile("testdata/" + name)
	must(t, err)
	return string(data)
}

// besideData returns a store with the files of references in in/refs, beside two data files.
func besideData(t testing.TB, refs map[string]string) store.Store {
	files := map[string]string{"in/a.nc": "0123456789", "in/sub/b.nc": "abcdef", "outside": "private"}
	for key, data := range refs {
		files["in/refs/"+key] = data
	}
	return holding(t, files)
}

// written returns the files that fsspec wrote with an engine. Its array g/v has 3 by 5 chunks, and 4 in a partition.
func written(t testing.TB, engine string) map[string]string {
	files := map[string]string{}
	for _, key := range []string{".zmetadata", "g/v/refs.0.parq", "g/v/refs.1.parq", "g/v/refs.3.parq"} {
		files[key] = sample(t, engine+".parq/"+key)
	}
	return files
}

// writtenChunks returns the chunks of that array, under other names.
func writtenChunks(prefix, separator string) map[string]string {
	chunks := map[string]string{}
	for name, data := range map[string]string{"0.0": "01", "0.1": "abcdef", "0.3": "789", "0.4": "raw", "1.0": "\x00\xff", "1.2": "", "2.2": "45", "2.4": "last"} {
		chunks[prefix+strings.ReplaceAll(name, ".", separator)] = data
	}
	return chunks
}

func oneArray(key, zarray string, recordSize int) string {
	return fmt.Sprintf(`{"metadata": {%q: {%s}}, "record_size": %d}`, key, zarray, recordSize)
}

func openParquet(t testing.TB, holder store.Store, opts ...Option) *Store {
	t.Helper()
	s, err := OpenParquet(t.Context(), holder, "in/refs", opts...)
	must(t, err)
	return s
}

// unlisted is a store like a web server.
type unlisted struct{ store.Store }

func (u unlisted) Capabilities() store.Capabilities {
	c := u.Store.Capabilities()
	c.List = false
	return c
}

// failing returns s with an error for the requests that start so.
func failing(s store.Store, start string, err error) store.Store {
	return hookstore.Wrap(s, func(request string, do func() error) error {
		if strings.HasPrefix(request, start) {
			return err
		}
		return do()
	})
}

// keys returns a sorted listing, in which folders end with a slash.
func keys(t testing.TB, s store.Store, folder string, recursive bool) (keys []string, err error) {
	for e, err := range s.List(t.Context(), folder, store.ListOptions{Recursive: recursive}) {
		if err != nil {
			return nil, err
		} else if e.Folder {
			e.Key += "/"
		}
		keys = append(keys, e.Key)
	}
	slices.Sort(keys)
	return keys, nil
}

func wantKeys(t *testing.T, s store.Store, folder string, recursive bool, want ...string) {
	t.Helper()
	if got, err := keys(t, s, folder, recursive); err != nil || !slices.Equal(got, want) {
		t.Errorf("%q lists %q and %v, want %q", folder, got, err, want)
	}
}

func wantChunks(t *testing.T, s store.Store, want map[string]string) {
	t.Helper()
	listed, err := keys(t, s, "", true)
	must(t, err)
	listed = slices.DeleteFunc(listed, func(key string) bool { return strings.Contains(key, ".z") })
	got := map[string]string{}
	for _, key := range listed {
		got[key], err = read(t, s, key)
		must(t, err)
	}
	if !maps.Equal(got, want) || len(listed) != len(want) {
		t.Errorf("it lists %q and holds %q, want %q", listed, got, want)
	}
}

func wantNotFound(t *testing.T, s store.Store, keys ...string) {
	t.Helper()
	for _, key := range keys {
		if got, err := read(t, s, key); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf(`%s gives %q and %v, want "not found"`, key, got, err)
		}
	}
}

// wantFailure checks that an error says something, gives away no secret, and cannot read as the fill value.
func wantFailure(t *testing.T, err error, want string) {
	t.Helper()
	if text := fmt.Sprint(err); err == nil || errors.Is(err, fs.ErrNotExist) || !strings.Contains(text, want) || strings.Contains(text, "SECRET") {
		t.Errorf("got %v, want an error that says %s", err, want)
	}
}

func TestParquetOfBothEngines(t *testing.T) {
	for _, engine := range []string{"fastparquet", "pyarrow"} {
		holder := besideData(t, written(t, engine))
		for _, holder := range []store.Store{holder, unlisted{holder}, hookstore.Mirrors(holder)} {
			s := openParquet(t, holder)
			wantChunks(t, s, writtenChunks("g/v/", "."))
			wantNotFound(t, s, "g/v/0.2", "g/v/1.3", "g/v/2.3", // a null row, a missing partition, a null row in the last
				"g/v/0.5", "g/v/3.0", "g/v/0", "g/v/0.0.0", "g/v/00.0", "g/v/0.+1", "g/v/0.", "g/v/0/0", "g/0.0", "g/v/zarr.json", "g/v/refs.0.parq")
		}
	}
}

func TestParquetDocumentsAreConsolidated(t *testing.T) {
	s := openParquet(t, besideData(t, written(t, "pyarrow")))
	text, err := read(t, s, ".zmetadata")
	must(t, err)
	doc, err := jsondoc.Parse([]byte(text), 10)
	must(t, err)
	c, err := meta.ParseConsolidated(2, doc)
	must(t, err)
	attrs, err := read(t, s, "g/.zattrs")
	if !slices.Equal(c.Children("g"), []string{"v"}) || attrs != `{"missing":NaN}` || !strings.Contains(text, attrs) || meta.IsParquetReferences(doc) {
		t.Errorf("the documents are %s, and the attributes %s and %v", text, attrs, err)
	}
}

func TestParquetRequests(t *testing.T) {
	var mu sync.Mutex
	var requests []string
	holder := hookstore.Wrap(besideData(t, written(t, "fastparquet")), func(request string, do func() error) error {
		mu.Lock()
		requests = append(requests, request)
		mu.Unlock()
		return do()
	})
	want := func(want ...string) {
		t.Helper()
		if !slices.Equal(requests, want) {
			t.Errorf("the requests are %q, want %q", requests, want)
		}
		requests = nil
	}
	s := openParquet(t, holder)
	want("get in/refs/.zmetadata")

	wantKeys(t, s, "", false, ".zgroup", ".zmetadata", "g/")
	wantKeys(t, s, "g", false, "g/.zattrs", "g/.zgroup", "g/v/")
	wantNotFound(t, s, "zarr.json", "g/v/.zattrs", "g/v/9.9")
	want()

	var readers sync.WaitGroup
	for _, key := range []string{"g/v/0.4", "g/v/1.0", "g/v/1.2"} {
		readers.Go(func() {
			if _, err := read(t, s, key); err != nil {
				t.Error(err)
			}
		})
	}
	readers.Wait()
	want("get in/refs/g/v/refs.1.parq")

	wantNotFound(t, s, "g/v/1.3", "g/v/2.0")
	want("get in/refs/g/v/refs.2.parq", "get in/refs/.zmetadata")
}

func TestParquetKeysFollowTheDocument(t *testing.T) {
	moved := func(folder, key, separator string) *Store {
		files := map[string]string{}
		for key, data := range written(t, "pyarrow") {
			files[strings.Replace(key, "g/v/", folder, 1)] = data
		}
		files[".zmetadata"] = oneArray(key, `"shape": [3, 9], "chunks": [1, 2], "order": "F", "dimension_separator": "`+separator+`"`, 4)
		return openParquet(t, besideData(t, files))
	}
	wantChunks(t, moved("", ".zarray", "."), writtenChunks("", "."))
	wantChunks(t, moved("", "/.zarray", "/"), writtenChunks("", "/"))

	s := moved("7/", "7/.zarray", "/")
	wantChunks(t, s, writtenChunks("7/", "/"))
	wantKeys(t, s, "7", false, "7/.zarray", "7/0/", "7/1/", "7/2/")
	wantKeys(t, s, "7/1", false, "7/1/0", "7/1/2")
	wantKeys(t, s, "7/0", true, "7/0/0", "7/0/1", "7/0/3", "7/0/4")
	wantKeys(t, s, "7/0/0", true)
	wantKeys(t, s, "7/3", true)
	wantNotFound(t, s, "7/0.0", "7/0")

	for zarray, want := range map[string]map[string]string{
		`"shape": [], "chunks": []`:         {"v/0": "01"},
		`"shape": [0, 5], "chunks": [0, 1]`: {},
	} {
		files := map[string]string{".zmetadata": oneArray("v/.zarray", zarray, 4), "v/refs.0.parq": sample(t, "pyarrow.parq/g/v/refs.0.parq")}
		s := openParquet(t, besideData(t, files))
		wantChunks(t, s, want)
		wantNotFound(t, s, "v/1", "v/0.0")
	}
}

func TestOddPartitions(t *testing.T) {
	with := func(partition string, chunks, recordSize int, opts ...Option) *Store {
		zarray := fmt.Sprintf(`"shape": [%d], "chunks": [1]`, chunks)
		return openParquet(t, besideData(t, map[string]string{".zmetadata": oneArray("v/.zarray", zarray, recordSize), "v/refs.0.parq": partition}), opts...)
	}
	odd := func(name string) string { return sample(t, "odd/"+name+".parq") }
	// These have two rows, and so are not padded.
	wantChunks(t, with(odd("only-paths"), 2, 10), map[string]string{"v/0": "12"})
	wantChunks(t, with(odd("only-raw"), 2, 10), map[string]string{"v/0": "12"})

	for want, s := range map[string]*Store{
		"not a Parquet file":  with("", 2, 10),
		"2 rows for 3 chunks": with(odd("only-raw"), 3, 10),
		"record_size is 1":    with(odd("only-raw"), 2, 1),
		"lacks some":          with(odd("only-offsets"), 2, 10),
		"no path":             with(odd("no-path"), 2, 10),
		"only one of":         with(odd("no-offset"), 2, 10),
		"offset -1":           with(odd("negative"), 2, 10),
	} {
		_, getErr := read(t, s, "v/0")
		_, listErr := keys(t, s, "v", false)
		for _, err := range []error{getErr, listErr} {
			wantFailure(t, err, want)
			if damage, ok := errors.AsType[*fault.Corrupt](err); !ok || damage.Key != "in/refs/v/refs.0.parq" {
				t.Errorf("%v does not call the partition damaged", err)
			}
		}
	}
	if _, err := read(t, with(odd("outside"), 2, 10), "v/0"); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("a path that leads outside gives %v", err)
	}
	for limit, want := range map[int64]string{100: "the size of in/refs/v/refs.0.parq", 100_000: "the decoded size"} {
		_, err := read(t, with(sample(t, "usual.parq/v/refs.0.parq"), 2, 10000, MaxDocument(limit)), "v/0")
		if wantFailure(t, err, want); !errors.Is(err, fault.ErrLimit) {
			t.Errorf("%v is no limit", err)
		}
	}
}

func TestMalformedParquetMetadata(t *testing.T) {
	if _, err := OpenParquet(t.Context(), besideData(t, nil), "in/refs"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a folder without references gives %v", err)
	}
	for doc, want := range map[string]string{
		`{"metadata": `:                       "invalid JSON",
		`{"metadata": {}}`:                    "record_size",
		`{"metadata": {}, "record_size": 7}`:  "has not flushed them",
		`{"metadata": {}, "record_size": 0}`:  "record_size",
		`{"metadata": [], "record_size": 10}`: "metadata",
		oneArray("../v/.zarray", "", 10):      "../v/.zarray",
	} {
		_, err := OpenParquet(t.Context(), besideData(t, map[string]string{".zmetadata": doc}), "in/refs")
		wantFailure(t, err, want)
	}
	for _, zarray := range []string{
		``, `"shape": [2], "chunks": [0]`, `"shape": [-2], "chunks": [1]`, `"shape": [2, 2], "chunks": [1]`,
		`"shape": [4294967296, 4294967296], "chunks": [1, 1]`,
	} {
		s := openParquet(t, besideData(t, map[string]string{".zmetadata": oneArray("v/.zarray", zarray, 10)}))
		wantKeys(t, s, "", false, ".zmetadata", "v/")
		_, err := read(t, s, "v/0")
		wantFailure(t, err, "v/.zarray is damaged")
		_, err = keys(t, s, "", true)
		wantFailure(t, err, "v/.zarray is damaged")
	}
}

func TestAMissingPartitionIsEmptyOnlyWhileTheReferencesStand(t *testing.T) {
	files := written(t, "fastparquet")
	files[".zmetadata"] = oneArray("g/v/.zarray", `"shape": [30, 9], "chunks": [1, 2]`, 4)
	for want, change := range map[string]func(store.Store) error{
		"may be lost": func(s store.Store) error { return s.Delete(t.Context(), "in/refs/.zmetadata", store.Condition{}) },
		"has changed": func(s store.Store) error { return testkit.Put(t, s, "in/refs/.zmetadata", "{}") },
	} {
		holder := besideData(t, files)
		both := []*Store{openParquet(t, holder), openParquet(t, unlisted{holder})}
		must(t, change(holder))
		for _, s := range both {
			_, err := read(t, s, "g/v/1.3")
			wantFailure(t, err, want)
			_, err = keys(t, s, "", true)
			wantFailure(t, err, want)
		}
	}
	_, err := read(t, openParquet(t, failing(besideData(t, files), "get in/refs/g/v/", fs.ErrPermission)), "g/v/1.3")
	wantFailure(t, err, "permission")
}

func TestListingASparseArray(t *testing.T) {
	withRows := func(rows string) store.Store {
		files := written(t, "fastparquet")
		files[".zmetadata"] = oneArray("g/v/.zarray", `"shape": [`+rows+`, 9], "chunks": [1, 2]`, 4)
		files["g/v/refs.03.parq"], files["g/v/refs.-1.parq"], files["g/v/2"] = "", "", ""
		return besideData(t, files)
	}
	want := writtenChunks("g/v/", ".")
	wantChunks(t, openParquet(t, unlisted{withRows("30")}), want)
	wantChunks(t, openParquet(t, failing(withRows("30"), "list", fs.ErrPermission)), want)

	vast := withRows("1000000000000000000")
	wantChunks(t, openParquet(t, vast), want)
	if _, err := keys(t, openParquet(t, unlisted{vast}), "", true); !errors.Is(err, fault.ErrLimit) {
		t.Errorf("without a listing of the partitions the error is %v", err)
	}
}

func TestPathsFromAFolderThatIsTheWholeStore(t *testing.T) {
	whole := besideData(t, written(t, "pyarrow"))
	alone := holding(t, written(t, "pyarrow"))
	must(t, testkit.Put(t, alone, "a.nc", "the wrong file"))

	s, err := OpenParquet(t.Context(), alone, "")
	must(t, err)
	if got, err := read(t, s, "g/v/0.0"); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("without a resolver it gives %q and %v", got, err)
	}
	s, err = OpenParquet(t.Context(), alone, "", Resolver(func(ctx context.Context, folder, ref string) (store.Store, string, error) {
		return reference.Below(whole)(ctx, "in", "refs/"+folder+ref)
	}))
	must(t, err)
	wantChunks(t, s, writtenChunks("g/v/", "."))
}

func FuzzParquet(f *testing.F) {
	metadata := oneArray("v/.zarray", `"shape": [2, 1], "chunks": [1, 1], "dimension_separator": "/"`, 4)
	for _, name := range []string{
		"fastparquet.parq/g/v/refs.0", "fastparquet.parq/g/v/refs.1", "pyarrow.parq/g/v/refs.3", "odd/only-paths", "odd/only-raw", "odd/outside",
	} {
		f.Add(metadata, sample(f, name+".parq"))
	}
	f.Fuzz(func(t *testing.T, metadata, partition string) {
		holder := besideData(t, map[string]string{".zmetadata": metadata, "v/refs.0.parq": partition})
		s, err := OpenParquet(t.Context(), holder, "in/refs", MaxDocument(1<<16))
		if err != nil {
			return
		}
		for e, err := range s.List(t.Context(), "", store.ListOptions{Recursive: true}) {
			if errors.Is(err, fs.ErrNotExist) {
				t.Errorf("the listing gives %v", err)
			}
			if err != nil {
				return
			}
			got, err := read(t, s, e.Key)
			escaped := got == "private" && !strings.Contains(partition, got)
			if escaped || errors.Is(err, fs.ErrNotExist) {
				t.Errorf("%+v gives %q and %v", e, got, err)
			}
		}
	})
}

// manyPartitions gives the same file for every partition of the array v.
type manyPartitions struct{ store.Store }

func (m manyPartitions) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	if strings.HasPrefix(key, "refs/v/refs.") {
		key = "partition"
	}
	return m.Store.Get(ctx, key, opts)
}

// BenchmarkParquetFirstChunk opens references with 10,000 in a partition, up to 100 million in all, and reads one chunk.
func BenchmarkParquetFirstChunk(b *testing.B) {
	for _, partitions := range []int{100, 1000, 10_000} {
		b.Run(fmt.Sprintf("Partitions=%d", partitions), func(b *testing.B) {
			holder := manyPartitions{holding(b, map[string]string{
				"refs/.zmetadata": oneArray("v/.zarray", fmt.Sprintf(`"shape": [%d, 10000], "chunks": [1, 1]`, partitions), 10_000),
				"partition":       sample(b, "usual.parq/v/refs.0.parq"),
				"data/12.nc":      "0123456789",
			})}
			key := fmt.Sprintf("v/%d.1205", partitions-1)
			b.ReportAllocs()
			for b.Loop() {
				s, err := OpenParquet(b.Context(), holder, "refs")
				must(b, err)
				if got, err := read(b, s, key); got != "5" {
					b.Fatalf("the chunk gives %q and %v", got, err)
				}
			}
		})
	}
}
