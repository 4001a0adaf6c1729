package release

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/ome"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/filestore"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

// unpack returns a copy of a folder that a test may change.
func unpack(t *testing.T, folder string) string {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(folder)))
	return dir
}

// Each folder of testdata/formats holds stores as a release wrote them, and never changes.
// Its file "digests" lists locations, each followed by what gozarr digest printed for it.
func TestWhatAReleaseStoredStillOpens(t *testing.T) {
	versions, err := filepath.Glob("testdata/formats/*/digests")
	check(t, err)
	if len(versions) == 0 {
		t.Fatal("there are no stores")
	}
	for _, digests := range versions {
		dir := unpack(t, filepath.Dir(digests))
		for section := range strings.SplitSeq(strings.TrimSpace(read(t, digests)), "\n\n") {
			location, want, _ := strings.Cut(section, "\n")
			if got := strings.TrimSpace(run(t, dir, "gozarr", "digest", location)); got != strings.TrimSpace(want) {
				t.Errorf("%s has the digests\n%s\nbut was stored with\n%s", location, got, want)
			}
			run(t, dir, "gozarr", "verify", location)
		}
	}
}

func TestACopyThatAReleaseBeganCanBeFinished(t *testing.T) {
	finishFirstVersion(t, unpack(t, "testdata/formats/1"))
}

func finishFirstVersion(t *testing.T, dir string) {
	st, err := filestore.Open(dir)
	check(t, err)
	src, err := zarr.OpenNode(t.Context(), st, "v3.zarr/plain")
	check(t, err)
	dst, err := filestore.Open(dir + "/unfinished.zarr")
	check(t, err)
	check(t, transfer.Copy(t.Context(), src, dst, "", transfer.Options{Chunks: transfer.Shape{Lengths: []int64{1, 6}}, Source: "plain", Resume: true}))
	run(t, dir, "gozarr", "diff", "v3.zarr/plain", "unfinished.zarr")
}

// inMemory returns a folder as a store whose objects have the same versions every time.
func inMemory(t *testing.T, folder string) store.Store {
	s := memstore.New()
	check(t, fs.WalkDir(os.DirFS(folder), ".", func(key string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		return s.Put(t.Context(), key, strings.NewReader(read(t, folder+"/"+key)), store.Condition{})
	}))
	return s
}

func TestAnOverwriteThatAReleaseBeganCanBeFinished(t *testing.T) {
	dir := unpack(t, "testdata/formats/2")
	src, err := zarr.OpenNode(t.Context(), inMemory(t, dir+"/plain.zarr"), "")
	check(t, err)
	for _, stage := range []string{"copying", "clearing", "moving"} {
		dst, err := filestore.Open(dir + "/" + stage + ".zarr")
		check(t, err)
		check(t, transfer.Copy(t.Context(), src, dst, "", transfer.Options{Resume: true}))
		run(t, dir, "gozarr", "diff", "plain.zarr", stage+".zarr")
		run(t, dir, "gozarr", "verify", "--strict", stage+".zarr")
	}
}

func TestACopyOfTheShuffledDefaultThatAReleaseBeganCanBeFinished(t *testing.T) {
	dir := unpack(t, "testdata/formats/3")
	src, err := zarr.OpenNode(t.Context(), inMemory(t, dir+"/default.zarr/chunks"), "")
	check(t, err)
	dst, err := filestore.Open(dir + "/unfinished.zarr")
	check(t, err)
	check(t, transfer.Copy(t.Context(), src, dst, "", transfer.Options{Shards: transfer.Shape{Lengths: []int64{20, 60}}, Resume: true}))
	run(t, dir, "gozarr", "diff", "default.zarr/chunks", "unfinished.zarr")
	run(t, dir, "gozarr", "verify", "--strict", "unfinished.zarr")
}

// Version 1 kept a chain without a checksum, so the same job now has other codecs.
func TestACopyThatAReleaseBeganWithOtherCodecsStartsAgain(t *testing.T) {
	dir := unpack(t, "testdata/formats/1")
	journal := dir + "/unfinished.zarr/.gozarr-copy"
	check(t, os.WriteFile(journal, []byte(strings.Replace(read(t, journal), `"plan": "`, `"plan": "0`, 1)), 0o600))
	check(t, os.WriteFile(dir+"/unfinished.zarr/c/0/0", []byte("in other codecs"), 0o600))
	finishFirstVersion(t, dir)
	run(t, dir, "gozarr", "verify", "--strict", "unfinished.zarr")
}

// The append was killed when t had grown, and time had not.
func TestAnAppendThatAReleaseBeganCanBeFinishedOrUndone(t *testing.T) {
	for command, want := range map[string]string{
		"append appending.zarr classic2.nc --axis time": "joined.zarr",
		"consolidate appending.zarr":                    "classic1.nc",
	} {
		dir := unpack(t, "testdata/formats/4")
		run(t, dir, "gozarr", "copy", "classic1.nc", "classic2.nc", "joined.zarr", "--concat", "time")
		run(t, dir, "gozarr", strings.Fields(command)...)
		run(t, dir, "gozarr", "diff", "--decode", "--consolidated", "ignore", want, "appending.zarr")
		run(t, dir, "gozarr", "verify", "appending.zarr")
	}
}

// The new levels were complete. One job was stopped before the old ones went, and one while it moved the new ones.
func TestLevelsThatAReleaseBeganCanBePutInPlace(t *testing.T) {
	dir := unpack(t, "testdata/formats/5")
	for _, image := range []string{"clearing.zarr", "moving.zarr"} {
		run(t, dir, "gozarr", "pyramid", image, "--resume")
		run(t, dir, "gozarr", "diff", "older.zarr", image)
		run(t, dir, "gozarr", "verify", "--strict", image)
	}
}

func TestAStreamThatAReleaseLeftOpenSaysWhatIsSafe(t *testing.T) {
	image, err := ome.Open(t.Context(), inMemory(t, "testdata/formats/5/streaming.zarr"), "")
	check(t, err)
	if frames, unfinished := image.Unfinished(); frames != 3 || !unfinished {
		t.Errorf("it has %d safe frames, and is unfinished: %t", frames, unfinished)
	}
}
