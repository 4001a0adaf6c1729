package transfer_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/location"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/filestore"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/store/zipstore"
	"github.com/zarr/zarr/transfer"
)

// withMaps returns a folder, without links on the way, that has a sharded array at each of some paths.
func withMaps(t *testing.T, paths ...string) string {
	dir := must(filepath.EvalSymlinks(t.TempDir()))
	for _, path := range paths {
		counting(t, onDisk(dir, path), "", zarr.ArraySpec{
			Shape: []int64{4, 3}, ChunkShape: []int64{2, 2}, ShardShape: []int64{2, 4}, DimensionNames: []string{"time", "x"},
		})
	}
	return dir
}

func refer(t *testing.T, dir, name string, opts transfer.Options, sources ...string) error {
	return transfer.WriteReferences(t.Context(), located(sources...), onDisk(dir), name, opts)
}

func valuesAt(t *testing.T, loc string, opts ...location.Option) dtype.Values {
	return values(t, must(location.Open(t.Context(), loc, opts...)).Store, "")
}

func TestReferencesToReferencesLeadToTheSameBytes(t *testing.T) {
	dir := withMaps(t, "a", "b")
	along := transfer.Options{Concat: "time"}
	check(t, refer(t, dir, "direct.json", along, dir+"/b", dir+"/a"))
	check(t, refer(t, dir, "a.json", transfer.Options{}, dir+"/a"))
	check(t, refer(t, dir, "b.json", transfer.Options{}, dir+"/b"))
	check(t, refer(t, dir, "indirect.json", along, dir+"/a.json", dir+"/b.json"))
	if all := testkit.Contents(t, onDisk(dir)); all["direct.json"] != all["indirect.json"] {
		t.Errorf("got\n%s\nwant\n%s", all["indirect.json"], all["direct.json"])
	}
	one := valuesAt(t, dir+"/a")
	sameValues(t, valuesAt(t, dir+"/indirect.json"), dtype.Values{Bytes: slices.Concat(one.Bytes, one.Bytes)})
}

func TestReferencesGiveATransposeAsTheOrder(t *testing.T) {
	dir := withMaps(t)
	reversed := []codec.Config{{Name: "transpose", Configuration: map[string]any{"order": []int{1, 0}}}}
	for name, spec := range map[string]zarr.ArraySpec{"v2": {Format: 2}, "v3": {}, "sharded": {ShardShape: []int64{4, 6}}} {
		spec.Shape, spec.ChunkShape, spec.Filters = []int64{4, 6}, []int64{2, 3}, reversed
		counting(t, onDisk(dir, name), "", spec)
		check(t, refer(t, dir, name+".json", transfer.Options{}, dir+"/"+name))
		if _, isReference := referred(t, dir, name+".json")["1.1"].([]any); !isReference {
			t.Errorf("%s is stored inline", name)
		}
		sameValues(t, valuesAt(t, dir+"/"+name+".json"), valuesAt(t, dir+"/"+name))
	}
}

func TestReferencesKeepInlineChunksAndNestedKeys(t *testing.T) {
	dir := withMaps(t)
	const array = `{"zarr_format":2,"shape":[2,2],"chunks":[1,2],"dtype":"|u1","order":"C","compressor":null,"filters":null,"fill_value":0}`
	put(t, onDisk(dir), "bytes", "cd")
	put(t, onDisk(dir), "old.json", `{".zarray":`+array+`,"0/0":"ab","1/0":["bytes"]}`)
	check(t, refer(t, dir, "new.json", transfer.Options{}, dir+"/old.json"))
	refs := referred(t, dir, "new.json")
	if got, want := []any{refs["0.0"], refs["1.0"]}, []any{"base64:YWI=", []any{filepath.ToSlash(dir) + "/bytes"}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestReferencesToAServerHoldNoSecret(t *testing.T) {
	dir := withMaps(t, "a b+c%41")
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer server.Close()
	url := server.URL + "/a%20b%2Bc%2541"
	r := must(transfer.NewReferences(t.Context(), located(strings.Replace(url, "//", "//me:secret@", 1)+"?token=secret"), onDisk(dir), "r.json", transfer.Options{}))
	defer r.Close()
	check(t, r.Publish(t.Context()))
	if text := testkit.Contents(t, onDisk(dir))["r.json"]; strings.Contains(text, "secret") || !strings.Contains(text, `"1.1":["`+url+`/c/1/0",`) {
		t.Errorf("the references are %s", text)
	}
	if notes := r.Notes(); len(notes) != 1 || !strings.HasSuffix(notes[0], fmt.Sprintf("location.Allow %q", url+"/c")) {
		t.Errorf("the notes are %q", notes)
	}
	sameValues(t, valuesAt(t, dir+"/r.json", location.Allow(url)), valuesAt(t, dir+"/a b+c%41"))
}

func TestSourcesThatNoReferenceCanNameAreRefused(t *testing.T) {
	dir := withMaps(t, "a")
	archive := must(zipstore.Create(t.Context(), dir+"/a.zip"))
	check(t, transfer.Copy(t.Context(), node(t, onDisk(dir, "a"), ""), archive, "", transfer.Options{}))
	check(t, archive.Close())
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer server.Close()
	for _, loc := range []string{dir + "/a.zip", server.URL + "/a.zip"} {
		wantError(t, refer(t, dir, "r.json", transfer.Options{}, loc), "lies inside a zip file")
	}
	inMemory := transfer.Source{Name: "mine", Open: func(context.Context) (*zarr.Node, error) {
		return node(t, copied(t, onDisk(dir, "a"), transfer.Options{}), ""), nil
	}}
	wantError(t, transfer.WriteReferences(t.Context(), []transfer.Source{inMemory}, memstore.New(), "r.json", transfer.Options{}), "mine: it lies in a store that has no path")
}

func TestReferencesRefuseOptionsThatNeedOtherBytes(t *testing.T) {
	dir := withMaps(t, "a")
	for name, opts := range map[string]transfer.Options{
		"Chunks": {Chunks: lengths(1, 1)}, "Shards": {Shards: transfer.Shape{Auto: true}}, "Compressors": {Compressors: []codec.Config{}},
		"Codecs": {Codecs: []byte(`["bytes"]`)}, "KeepBits": {KeepBits: map[string]int{"": 3}}, "Format": {Format: 3},
		"Select": {Select: "0"}, "Where": {Where: "x=1"}, "Resume": {Resume: true}, "NoChecksum": {NoChecksum: true},
	} {
		wantError(t, refer(t, dir, "r.json", opts, dir+"/a"), "Options."+name)
	}
}

func TestReferencesReplaceOnlyOtherReferences(t *testing.T) {
	dir, overwrite := withMaps(t, "a"), transfer.Options{Overwrite: true}
	check(t, refer(t, dir, "r.json", transfer.Options{}, dir+"/a"))
	put(t, onDisk(dir), "settings.json", `{"name":"mine"}`)
	put(t, onDisk(dir), "list.json", `[1]`)
	before := testkit.Contents(t, onDisk(dir))
	if err := refer(t, dir, "r.json", transfer.Options{}, dir+"/a"); !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v", err)
	}
	wantError(t, refer(t, dir, "settings.json", overwrite, dir+"/a"), "replaces only references")
	wantError(t, refer(t, dir, "list.json", overwrite, dir+"/a"), "replaces only references")
	wantError(t, refer(t, dir, "r.json", overwrite, dir+"/r.json"), "overlaps the source")
	wantError(t, refer(t, dir, "r.json", transfer.Options{Overwrite: true, Concat: "time"}, dir+"/a", dir+"/r.json"), "overlaps the source")
	wantError(t, refer(t, dir, "a/r.json", overwrite, dir+"/a"), "overlaps the source")
	check(t, refer(t, dir, "r.json", overwrite, dir+"/a"))
	if after := testkit.Contents(t, onDisk(dir)); !reflect.DeepEqual(after, before) {
		t.Errorf("the folder has changed to %q", after)
	}

	late := must(transfer.NewReferences(t.Context(), located(dir+"/a"), onDisk(dir), "late.json", overwrite))
	defer late.Close()
	put(t, onDisk(dir), "late.json", "another's")
	if err := late.Publish(t.Context()); !errors.Is(err, store.ErrChanged) {
		t.Errorf("got %v", err)
	}
}

func TestACoordinatePastTheLimitIsNotStoredInline(t *testing.T) {
	dir := withMaps(t)
	for i, path := range []string{"a", "b"} {
		spec := zarr.ArraySpec{Shape: []int64{1, 3 << 19}, ChunkShape: []int64{int64(i + 1), 3 << 19}, DataType: dtype.Float64, DimensionNames: []string{"time", "x"}}
		must(zarr.CreateArray(t.Context(), onDisk(dir, path), "height", spec))
		spec.Attributes = map[string]any{"coordinates": "height"}
		must(zarr.CreateArray(t.Context(), onDisk(dir, path), "wind", spec))
	}
	err := refer(t, dir, "r.json", transfer.Options{Concat: "time"}, dir+"/a", dir+"/b")
	wantError(t, err, "height: its chunks are [1,1572864] in")
	if !errors.Is(err, zarr.ErrLimit) {
		t.Errorf("got %v", err)
	}
}

func ExampleWriteReferences() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	folder, err := filestore.Open(dir)
	if err != nil {
		log.Fatal(err)
	}
	var years []transfer.Source
	for _, name := range []string{"2023", "2024"} {
		if err := transfer.Copy(ctx, dailyMaps(ctx), folder, name, transfer.Options{}); err != nil {
			log.Fatal(err)
		}
		years = append(years, transfer.Source{Name: name, Open: func(ctx context.Context) (*zarr.Node, error) { return zarr.OpenNode(ctx, folder, name) }})
	}
	if err := transfer.WriteReferences(ctx, years, folder, "all.json", transfer.Options{Concat: "time"}); err != nil {
		log.Fatal(err)
	}
	all, err := location.Open(ctx, filepath.Join(dir, "all.json"))
	if err != nil {
		log.Fatal(err)
	}
	a, err := zarr.OpenArray(ctx, all.Store, "")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(a.Shape())
	// Output: [730 40 80]
}
