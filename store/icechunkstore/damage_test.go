package icechunkstore_test

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/icechunkstore"
)

const headerSize = 39

// payload returns the FlatBuffer in one of a repository's files.
func payload(t testing.TB, s store.Store, key string) []byte {
	file, err := testkit.Read(t, s, key)
	must(t, err)
	data, err := zstd.DecodeTo(nil, []byte(file[headerSize:]))
	must(t, err)
	return data
}

// withPayload returns a repository in which one file has another FlatBuffer, uncompressed.
func withPayload(t testing.TB, files map[string]string, key string, data []byte) store.Store {
	changed := maps.Clone(files)
	changed[key] = files[key][:headerSize-1] + "\x00" + string(data)
	return testkit.Holding(t, changed)
}

// readAll asks a repository for all that it has, and returns the errors. It fails if what is listed is not found.
func readAll(t testing.TB, s store.Store, at string) (failures error) {
	repository, err := icechunkstore.Open(t.Context(), s, icechunkstore.At(at))
	if err != nil {
		return err
	}
	_, failures = repository.Refs(t.Context())
	for _, err := range repository.Log(t.Context()) {
		failures = errors.Join(failures, err)
	}
	for e, err := range repository.List(t.Context(), "", store.ListOptions{Recursive: true}) {
		if err == nil {
			_, err = testkit.Read(t, repository, e.Key)
		}
		if errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%q is listed, but: %v", e.Key, err)
		}
		failures = errors.Join(failures, err)
	}
	return failures
}

func flatBuffersIn(files map[string]string) []string {
	return slices.Concat(keysIn(files, "repo"), keysIn(files, "snapshots/"), keysIn(files, "manifests/"))
}

func TestFilesThatAreCutShort(t *testing.T) {
	eachSample(t, func(t *testing.T, files map[string]string) {
		s := testkit.Holding(t, files)
		for _, key := range append(keysIn(files, "manifests/"), "snapshots/"+open(t, s).Snapshot()) {
			for _, length := range []int{0, 20, headerSize, len(files[key]) - 1} {
				must(t, testkit.Put(t, s, key, files[key][:length]))
				err := errors.Join(readAll(t, s, ""), readAll(t, s, "archive"))
				if !strings.Contains(err.Error(), key+" is damaged") || !errors.As(err, new(*zarr.CorruptError)) {
					t.Errorf("%d bytes of %s give %v", length, key, err)
				}
			}
			must(t, testkit.Put(t, s, key, files[key]))
		}
	})
}

func TestFilesUnderAnotherName(t *testing.T) {
	eachSample(t, func(t *testing.T, files map[string]string) {
		for _, folder := range []string{"manifests/", "snapshots/"} {
			s, keys := testkit.Holding(t, files), keysIn(files, folder)
			for i, key := range keys {
				must(t, testkit.Put(t, s, key, files[keys[(i+1)%len(keys)]]))
			}
			testkit.WantError(t, readAll(t, s, ""), "is damaged: it holds the "+strings.TrimSuffix(folder, "s/"))
		}
	})
}

func TestEveryChangedByteIsSurvived(t *testing.T) {
	files := filesOf(t, "testdata/v2")
	whole := testkit.Holding(t, files)
	noticed := 0
	for _, key := range append(keysIn(files, "manifests/"), "repo", "snapshots/"+open(t, whole).Snapshot()) {
		data := payload(t, whole, key)
		must(t, readAll(t, withPayload(t, files, key, data), ""))
		for i := range data {
			changed := bytes.Clone(data)
			changed[i] ^= 0x84
			if readAll(t, withPayload(t, files, key, changed), "") != nil {
				noticed++
			}
		}
	}
	if noticed == 0 {
		t.Error("no change was noticed")
	}
}

func FuzzRepository(f *testing.F) {
	samples := map[bool]map[string]string{false: filesOf(f, "testdata/v1"), true: filesOf(f, "testdata/v2")}
	for second, files := range samples {
		for i, key := range flatBuffersIn(files) {
			f.Add(second, uint8(i), payload(f, testkit.Holding(f, files), key))
		}
	}
	f.Fuzz(func(t *testing.T, second bool, file uint8, data []byte) {
		keys := flatBuffersIn(samples[second])
		_ = readAll(t, withPayload(t, samples[second], keys[int(file)%len(keys)], data), "archive")
	})
}
