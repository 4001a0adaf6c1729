package netcdf_test

import (
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/foreign/netcdf"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/transfer"
)

// A classic is a file with the dimensions t and x, the short variables a(t, x) and b(t), and three records.
type classic struct {
	version       byte
	records, x    int64
	secondOfA     int64 // the number of its second dimension
	missingAtTail int
}

func (c classic) String() string {
	countSize, offsetSize := 4, 8
	switch c.version {
	case 1:
		offsetSize = 4
	case 5:
		countSize = 8
	}
	number := func(size int, n int64) string { return string(binary.BigEndian.AppendUint64(nil, uint64(n))[8-size:]) }
	word := func(n int64) string { return number(4, n) }
	count := func(n int64) string { return number(countSize, n) }
	name := func(letter string) string { return count(1) + letter + "\x00\x00\x00" }
	header := func(begin int64) string {
		return "CDF" + string(rune(c.version)) + count(c.records) +
			word(10) + count(2) + name("t") + count(0) + name("x") + count(c.x) +
			word(12) + count(1) + name("n") + word(4) + count(1) + word(42) +
			word(11) + count(2) +
			name("a") + count(2) + count(0) + count(c.secondOfA) + word(0) + count(0) + word(3) + count(4) + number(offsetSize, begin) +
			name("b") + count(1) + count(0) + word(0) + count(0) + word(3) + count(4) + number(offsetSize, begin+4)
	}
	file := header(int64(len(header(0))))
	for i := range int64(3) {
		file += number(2, i) + number(2, -i) + number(2, 10+i) + "\x80\x01"
	}
	return file[:len(file)-c.missingAtTail]
}

func holding(t testing.TB, content string) store.Store {
	return testkit.Holding(t, map[string]string{"a.nc": content})
}

func TestStreamedFilesHaveTheirWholeRecords(t *testing.T) {
	for _, version := range []byte{1, 2, 5} {
		for missing, want := range map[int][]int16{0: {10, 11, 12}, 2: {10, 11, 12}, 3: {10, 11}, 24: {}} {
			root := open(t, holding(t, classic{version, -1, 2, 1, missing}.String()), "a.nc")
			if got, err := read[int16](t, root, "b"); err != nil || !slices.Equal(got, want) {
				t.Errorf("version %d without %d bytes gives %v and %v, want %v", version, missing, got, err, want)
			}
		}
	}
}

func TestTruncatedValuesAreNeverFill(t *testing.T) {
	root := open(t, holding(t, classic{1, 3, 2, 1, 3}.String()), "a.nc")
	if got, err := read[int16](t, root, "a"); err != nil || !slices.Equal(got, []int16{0, 0, 1, -1, 2, -2}) {
		t.Errorf("the variable that is whole gives %v and %v", got, err)
	}
	_, err := read[int16](t, root, "b")
	wantError(t, err, "truncated")

	root = open(t, holding(t, classic{5, 1 << 50, 2, 1, 0}.String()), "a.nc")
	wantError(t, transfer.Copy(t.Context(), &root.Node, folder(t, t.TempDir()), "", transfer.Options{}), "truncated")
}

func TestFilesThatDoNotOpen(t *testing.T) {
	good := classic{1, 3, 2, 1, 0}.String()
	for content, want := range map[string]string{
		good[:40]:                                "truncated",
		classic{1, 3, 2, 2, 0}.String():          "the dimension 2 of 2",
		classic{1, 3, 2, 0, 0}.String():          "unlimited dimension is not the first",
		classic{5, 3, 1 << 61, 1, 0}.String():    "more values than a file can hold",
		classic{5, 1 << 61, 2, 1, 0}.String():    "more values than a file can hold",
		classic{5, 3, -5, 1, 0}.String():         "-5 is no length",
		strings.Replace(good, "\x0c", "\x0d", 1): "the tag 13",
		good[:12] + "\x7f" + good[13:]:           "goes on past",
		"\x0e\x03\x13\x01 and so on":             "HDF4",
		"GRIB and so on":                         "GRIB",
		"<html>":                                 "neither netCDF nor HDF5",
		"":                                       "empty",
	} {
		_, err := netcdf.Open(t.Context(), holding(t, content), "a.nc")
		wantError(t, err, want)
	}
}

func TestNothingIsWritten(t *testing.T) {
	file, err := netcdf.Open(t.Context(), holding(t, classic{1, 3, 2, 1, 0}.String()), "a.nc")
	must(t, err)
	a, err := zarr.OpenArray(t.Context(), file, "b")
	must(t, err)
	for _, err := range []error{zarr.Write(t.Context(), a, []int16{1, 2, 3}), testkit.Put(t, file, "k", ""), file.Delete(t.Context(), "zarr.json", store.Condition{})} {
		if wantError(t, err, "read-only"); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%v is no refusal", err)
		}
	}
}

func FuzzOpen(f *testing.F) {
	for _, version := range []byte{1, 2, 5} {
		f.Add(classic{version, 3, 2, 1, 0}.String())
		f.Add(classic{version, -1, 2, 1, 3}.String())
	}
	f.Fuzz(func(t *testing.T, content string) { exercise(t, "a.nc", content) })
}

// exercise wants each document of a file to be JSON, and each object that is listed to be there or to say why not.
func exercise(t *testing.T, name, content string) {
	file, err := netcdf.Open(t.Context(), testkit.Holding(t, map[string]string{name: content}), name)
	if err != nil {
		return
	}
	for e, err := range file.List(t.Context(), "", store.ListOptions{Recursive: true}) {
		if err != nil || e.Err != nil {
			continue
		}
		got, err := file.Get(t.Context(), e.Key, store.GetOptions{})
		if errors.Is(err, fs.ErrNotExist) {
			t.Fatalf("%s is listed, but absent", e.Key)
		} else if err != nil {
			continue
		}
		data, err := io.ReadAll(got.Body)
		must(t, errors.Join(err, got.Body.Close()))
		if strings.HasSuffix("/"+e.Key, "/zarr.json") {
			_, err := jsondoc.Parse(data, 256)
			must(t, err)
		}
	}
}
