package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/testkit"
)

// samples returns the files that testdata/write.py wrote, by name.
func samples(t testing.TB) map[string][]byte {
	paths, err := filepath.Glob("testdata/*.parq")
	if len(paths) == 0 {
		t.Fatalf("there are no samples: %v", err)
	}
	files := map[string][]byte{}
	for _, path := range paths {
		files[strings.TrimSuffix(filepath.Base(path), ".parq")], err = os.ReadFile(path)
		testkit.Must(t, err)
	}
	return files
}

// A row holds the columns text, wide, narrow and null, each as a value or nil.
type row [4]any

func valueAt[T any](c Column[T], i int64) any {
	if v, ok := c.At(i); ok {
		return v
	}
	return nil
}

// readRows also returns the size of the columns.
func readRows(data []byte, limit int64) (rows []row, size int64, err error) {
	f, err := Open(data, limit)
	if err != nil {
		return nil, 0, err
	}
	text, textErr := f.Strings("text")
	wide, wideErr := f.Ints("wide")
	narrow, narrowErr := f.Ints("narrow")
	null, nullErr := f.Strings("null")
	if err := errors.Join(textErr, wideErr, narrowErr, nullErr); err != nil {
		return nil, 0, err
	}
	for i := range min(f.Rows(), 1000) {
		rows = append(rows, row{valueAt(text, i), valueAt(wide, i), valueAt(narrow, i), valueAt(null, i)})
	}
	return rows, text.Size() + wide.Size() + narrow.Size() + null.Size(), nil
}

func TestWhatTheWritersWrite(t *testing.T) {
	var want []row
	for i := range int64(45) {
		r := row{strings.Repeat("x", int(i%5)), (i - 9) << 33, i/12 - 1, nil}
		if i%7 == 3 || i >= 35 {
			r[0] = nil
		}
		want = append(want, r)
	}
	for name, data := range samples(t) {
		got, _, err := readRows(data, 1<<20)
		if strings.Contains(name, "refused") {
			if !errors.Is(err, errors.ErrUnsupported) {
				t.Errorf("%s gives %v, want a refusal", name, err)
			}
		} else if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s gives %v and %v", name, got, err)
		}
	}
}

func TestValuesOfAnotherTypeAreNotNull(t *testing.T) {
	f, err := Open(samples(t)["pyarrow-snappy"], 1<<20)
	testkit.Must(t, err)
	_, err = f.Strings("wide")
	testkit.WantError(t, err, `"wide": its values have the wrong type`)
	_, err = f.Ints("text")
	testkit.WantError(t, err, `"text": its values have the wrong type`)
}

func TestAChecksumIsChecked(t *testing.T) {
	_, _, err := readRows(bytes.Replace(samples(t)["pyarrow-checksum"], []byte("\x04\x00\x00\x00xxxx"), []byte("\x04\x00\x00\x00xxxy"), 1), 1<<20)
	testkit.WantError(t, err, "checksum")
}

func TestPartOfAFileIsAnError(t *testing.T) {
	data := samples(t)["fastparquet-zstd"]
	for n := range len(data) - 1 {
		for _, part := range [][]byte{data[:n], data[n+1:]} {
			if _, _, err := readRows(part, 1<<20); err == nil {
				t.Fatalf("%d of its %d bytes are read", len(part), len(data))
			}
		}
	}
}

// number, list and structure write Thrift. A value starts with its type.
func number(n int64) []byte { return binary.AppendVarint([]byte{thriftInt64}, n) }

func list(items ...[]byte) []byte {
	out := binary.AppendUvarint([]byte{thriftList, 0xf0 | items[0][0]}, uint64(len(items)))
	for _, item := range items {
		out = append(out, item[1:]...)
	}
	return out
}

func structure(fields map[int64][]byte) []byte {
	out := []byte{thriftStruct}
	for id := range int64(16) {
		if value := fields[id]; value != nil {
			out = append(binary.AppendVarint(append(out, value[0]), id), value[1:]...)
		}
	}
	return append(out, thriftStop)
}

func fileOf(body, footer []byte) []byte {
	return slices.Concat([]byte(magic), body, footer[1:], binary.LittleEndian.AppendUint32(nil, uint32(len(footer)-1)), []byte(magic))
}

// wideColumn returns a file whose row groups all have the same pages, of the column "wide".
func wideColumn(groups int, rows, codec int64, pages []byte) []byte {
	chunk := structure(map[int64][]byte{3: structure(map[int64][]byte{4: number(codec), 5: number(rows), 9: number(int64(len(magic)))})})
	group := structure(map[int64][]byte{1: list(chunk), 3: number(rows)})
	field := structure(map[int64][]byte{1: number(typeInt64), 4: append([]byte{thriftBinary, 4}, "wide"...)})
	return fileOf(pages, structure(map[int64][]byte{
		2: list(structure(nil), field), 3: number(int64(groups) * rows), 4: list(slices.Repeat([][]byte{group}, groups)...),
	}))
}

func pageOf(kind, count, encoding, size int64, stored string) []byte {
	header := structure(map[int64][]byte{1: number(count), 2: number(encoding)})
	return append(structure(map[int64][]byte{1: number(kind), 2: number(size), 3: number(int64(len(stored))), 5: header})[1:], stored...)
}

// hostile maps what an error says to a file that asks for too much, or contradicts itself.
func hostile() map[string][]byte {
	const one = "\x01\x00\x00\x00\x00\x00\x00\x00"
	value, empty := pageOf(dataPage, 1, encodingPlain, 8, one), pageOf(dataPage, 0, encodingPlain, 0, "")
	return map[string][]byte{
		"deep: malformed":             fileOf(nil, append([]byte{thriftStruct, 0xf0 | thriftList}, bytes.Repeat([]byte{0x10 | thriftList}, 8<<20)...)),
		"long list: malformed":        fileOf(nil, binary.AppendUvarint([]byte{thriftStruct, 0xf0 | thriftList, 0xf0 | thriftTrue}, 1<<62)),
		"fields: limit":               fileOf(nil, structure(map[int64][]byte{2: list(slices.Repeat([][]byte{structure(nil)}, 1<<20)...)})),
		"rows: limit":                 wideColumn(1, 1<<62, codecNone, value),
		"page: limit":                 wideColumn(1, 1, codecZstd, pageOf(dataPage, 1, encodingPlain, 1<<30, "x")),
		"shared pages: limit":         wideColumn(1000, 1, codecNone, append(bytes.Repeat(empty, 1000), value...)),
		"negative: impossible sizes":  wideColumn(1, 1, codecNone, pageOf(dataPage, -1, encodingPlain, 8, one)),
		"dictionary: ends before":     wideColumn(1, 1, codecNone, pageOf(dictionaryPage, 1<<30, encodingPlain, 8, one)),
		"few values: ends before":     wideColumn(1, 2, codecNone, pageOf(dataPage, 2, encodingPlain, 8, one)),
		"few pages: malformed":        wideColumn(1, 2, codecNone, value),
		"many values: more values":    wideColumn(1, 1, codecNone, pageOf(dataPage, 2, encodingPlain, 16, one+one)),
		"index: its dictionary lacks": wideColumn(1, 1, codecNone, append(pageOf(dictionaryPage, 1, encodingPlain, 8, one), pageOf(dataPage, 1, encodingDictionary, 3, "\x01\x02\x01")...)),
		"snappy: not have the size":   wideColumn(1, 1, codecSnappy, pageOf(dataPage, 1, encodingPlain, 8, "\xff\xff\xff\xff\x07")),
	}
}

func TestHostileFilesTakeLittleMemory(t *testing.T) {
	const limit = 1 << 20
	for name, data := range hostile() {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, _, err := readRows(data, limit)
		runtime.ReadMemStats(&after)
		_, want, _ := strings.Cut(name, ": ")
		if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, fault.ErrLimit) != (want == "limit") {
			t.Errorf("%s gives %v", name, err)
		}
		if taken := after.TotalAlloc - before.TotalAlloc; taken > 4*limit {
			t.Errorf("%s takes %d bytes", name, taken)
		}
	}
}

func TestRuns(t *testing.T) {
	for _, test := range []struct {
		src   string
		width int
		want  []uint32
	}{
		{"\x06", 0, []uint32{0, 0, 0}},
		{"\x04\x01\x02\x03\x01\x02\x00", 9, []uint32{513, 513, 1, 1}},
		{"\x03\xd1\x58\x1f\x02\x05", 3, []uint32{1, 2, 3, 4, 5, 6, 7, 0, 5}},
		{"\x03\xff\xff\xff\xff\x01\x00\x00\x00", 32, []uint32{1<<32 - 1, 1}},
		{"\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01\x02", 1, []uint32{0, 1}},
	} {
		got := make([]uint32, len(test.want))
		if err := decodeRuns(got, []byte(test.src), test.width); err != nil || !slices.Equal(got, test.want) {
			t.Errorf("%q gives %v and %v, want %v", test.src, got, err, test.want)
		}
		if decodeRuns(got, []byte(test.src[:len(test.src)-1]), test.width) == nil {
			t.Errorf("%q is read without its last byte", test.src)
		}
	}
}

func FuzzColumns(f *testing.F) {
	for _, data := range samples(f) {
		f.Add(data)
	}
	for _, data := range hostile() {
		if len(data) < 1000 {
			f.Add(data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		// A slice that grows may have twice the room that it needs.
		const limit = 1 << 16
		if _, size, _ := readRows(data, limit); size > 2*limit {
			t.Errorf("the columns take %d bytes", size)
		}
	})
}
