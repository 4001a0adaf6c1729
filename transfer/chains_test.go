package transfer_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/testkit/peers"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/filestore"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

func onDisk(path ...string) store.Store {
	return must(filestore.Open(filepath.Join(path...), filestore.NoSync()))
}

// chainOf returns the JSON of codecs, each a name that its settings may follow after a space.
func chainOf(codecs ...string) string {
	items := make([]string, len(codecs))
	for i, c := range codecs {
		name, settings, _ := strings.Cut(c, " ")
		items[i] = fmt.Sprintf(`{"name":%q,"configuration":{%s}}`, name, settings)
	}
	return "[" + strings.Join(items, ",") + "]"
}

const littleBytes, bigBytes = `bytes "endian":"little"`, `bytes "endian":"big"`

// chained returns a v3 array of shape 4,6 whose elements count from 1.
func chained(t *testing.T, dataType string, codecs ...string) store.Store {
	s, fill := memstore.New(), map[string]string{"bool": "false", "string": `""`}[dataType]
	if fill == "" {
		fill = "0"
	}
	put(t, s, "zarr.json", fmt.Sprintf(`{"zarr_format":3,"node_type":"array","shape":[4,6],"data_type":%q,"fill_value":%s,"codecs":%s,
		"chunk_grid":{"name":"regular","configuration":{"chunk_shape":[2,6]}},"chunk_key_encoding":{"name":"default"}}`, dataType, fill, chainOf(codecs...)))
	numbers, odd, words := make([]uint8, 24), make([]bool, 24), make([]string, 24)
	for i := range numbers {
		numbers[i], odd[i], words[i] = uint8(i+1), i%2 == 0, strconv.Itoa(i+1)
	}
	switch a := must(zarr.OpenArray(t.Context(), s, "")); dataType {
	case "bool":
		check(t, zarr.Write(t.Context(), a, odd))
	case "string":
		check(t, zarr.Write(t.Context(), a, words))
	default:
		wide := make([]int16, len(numbers))
		for i, n := range numbers {
			wide[i] = int16(n)
		}
		check(t, zarr.Write(t.Context(), a, wide))
	}
	return s
}

func TestZarrPythonReadsWhatIsEncodedAnew(t *testing.T) {
	python, dir := peers.Zarr(t), t.TempDir()
	peers.Run(t, python, "testdata/chains.py", "write", dir)
	sources := map[string]store.Store{
		"bitround":             chained(t, "float32", `bitround "keepbits":10`, littleBytes, "zstd"),
		"big_bitround":         chained(t, "float64", `bitround "keepbits":10`, bigBytes),
		"bitround_of_ints":     chained(t, "int32", `bitround "keepbits":10`, littleBytes),
		"bare_zlib":            chained(t, "int32", littleBytes, "zlib"),
		"snappy":               chained(t, "int32", littleBytes, `blosc "cname":"snappy","clevel":5,"shuffle":"shuffle"`),
		"prefixed":             chained(t, "int32", littleBytes, `numcodecs.blosc "cname":"zstd","clevel":"5","shuffle":1,"numThreads":2`),
		"unknown_setting":      chained(t, "int32", littleBytes, `numcodecs.crc32 "seed":0`, `numcodecs.lzma "threads":2`),
		"conditional":          chained(t, "int32", littleBytes, `conditional "codecs":`+chainOf("zlib")),
		"reshape":              chained(t, "int32", `reshape "shape":[-1]`, littleBytes),
		"transpose_last":       chained(t, "int32", `numcodecs.delta "dtype":"<i4"`, `transpose "order":[1,0]`, bigBytes),
		"packbits":             chained(t, "bool", "packbits", `numcodecs.shuffle "elementsize":2`),
		"packbits_of_ints":     chained(t, "int32", "packbits"),
		"shuffled_text":        chained(t, "string", "numcodecs.vlen-utf8", `numcodecs.shuffle "elementsize":4`, "gzip"),
		"checksum_after_shard": chained(t, "int32", `sharding_indexed "chunk_shape":[1,3],"codecs":`+chainOf(littleBytes, "zlib")+`,"index_codecs":`+chainOf(littleBytes), "crc32c"),
	}
	for _, entry := range must(os.ReadDir(dir)) {
		sources[entry.Name()] = onDisk(dir, entry.Name())
	}
	for name, src := range sources {
		for _, format := range []int{2, 3} {
			t.Run(fmt.Sprint(name, format), func(t *testing.T) {
				dst := onDisk(dir, fmt.Sprint(name, "-", format))
				check(t, transfer.Copy(t.Context(), node(t, src, ""), dst, "", transfer.Options{Format: format, Chunks: lengths(3, 5), Shards: transfer.Shape{None: true}}))
				sameValues(t, values(t, dst, ""), values(t, src, ""))
			})
		}
	}
	// These reuse the chunks.
	reused := map[string]int{"shuffle_of_four": 3, "shuffle_of_items": 3, "big_delta": 3, "big_struct": 3, "mixed_struct": 2}
	for name, format := range reused {
		check(t, transfer.Copy(t.Context(), node(t, sources[name], ""), onDisk(dir, name+"-reused"), "", transfer.Options{Format: format}))
	}
	check(t, transfer.Copy(t.Context(), node(t, onDisk(dir, "big_delta-reused"), ""), onDisk(dir, "big_delta-back"), "", transfer.Options{Format: 2}))
	check(t, transfer.Copy(t.Context(), node(t, onDisk(dir, "big_struct-reused"), ""), onDisk(dir, "struct-back"), "", transfer.Options{Format: 2}))
	got := strings.TrimSpace(string(peers.Run(t, python, "testdata/chains.py", "compare", dir)))
	if want := strconv.Itoa(2*len(sources) + len(reused) + 2); got != want {
		t.Fatalf("compared %s copies, want %s", got, want)
	}
}

func TestChecksumsOfCopies(t *testing.T) {
	const (
		unchecked = `zstd "level":1,"checksum":false`
		checked   = `zstd "level":1,"checksum":true`
		lz4       = `numcodecs.lz4 "acceleration":1`
		gzip      = `gzip "level":1`
	)
	anew := transfer.Options{Chunks: lengths(3, 5)}
	without := transfer.Options{Chunks: lengths(3, 5), NoChecksum: true}
	for name, tt := range map[string]struct {
		from, want []string
		opts       transfer.Options
	}{
		"zstd gets its own":          {[]string{unchecked}, []string{checked}, anew},
		"lz4 gets a codec":           {[]string{lz4}, []string{lz4, "crc32c"}, anew},
		"gzip has one":               {[]string{gzip}, []string{gzip}, anew},
		"one is enough":              {[]string{unchecked, "crc32c"}, []string{unchecked, "crc32c"}, anew},
		"plain bytes stay plain":     {nil, nil, anew},
		"zstd's is turned off":       {[]string{checked}, []string{unchecked}, without},
		"a codec is left out":        {[]string{lz4, "crc32c"}, []string{lz4}, without},
		"reused objects keep none":   {[]string{unchecked}, []string{unchecked}, transfer.Options{}},
		"a whole chain is as given":  {[]string{checked}, []string{lz4}, transfer.Options{Codecs: []byte(chainOf(littleBytes, lz4))}},
		"a given zstd is turned off": {nil, []string{`zstd "checksum":false,"level":1`}, transfer.Options{Compressors: []codec.Config{codec.Zstd(1)}, NoChecksum: true}},
	} {
		t.Run(name, func(t *testing.T) {
			dst := copied(t, chained(t, "int32", append([]string{littleBytes}, tt.from...)...), tt.opts)
			want := strings.ReplaceAll(chainOf(append([]string{littleBytes}, tt.want...)...), `"crc32c","configuration":{}`, `"crc32c"`)
			if got := member(t, dst, "zarr.json", "codecs"); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestV2StaysReadableWithoutAChecksum(t *testing.T) {
	src := chained(t, "int32", littleBytes, `blosc "cname":"lz4","clevel":5,"shuffle":"shuffle"`, "crc32c")
	dir, opts := t.TempDir(), transfer.Options{Format: 2, Chunks: lengths(3, 5)}
	plan := must(transfer.NewPlan(t.Context(), node(t, src, ""), memstore.New(), "", opts))
	if notes := plan.Notes(); len(notes) != 1 || !strings.Contains(notes[0], "has no checksum") {
		t.Errorf("got the notes %q", notes)
	}
	check(t, transfer.Copy(t.Context(), node(t, src, ""), onDisk(dir), "", opts))
	const script = `
import sys, tensorstore
print(tensorstore.open({"driver": "zarr", "kvstore": "file://" + sys.argv[1] + "/"}).result().read().result().sum())`
	if got := string(peers.Run(t, peers.Tensorstore(t), script, dir)); got != "300\n" {
		t.Errorf("tensorstore found the sum %s", got)
	}
}

func TestShuffleKeepsItsSize(t *testing.T) {
	for settings, want := range map[string]string{``: "4", `,"elementsize":0`: "8", `,"elementsize":2`: "2", `,"element_size":"2"`: "2"} {
		s := memstore.New()
		put(t, s, ".zarray", `{"zarr_format":2,"shape":[4],"chunks":[4],"dtype":"<i8","fill_value":0,"compressor":{"id":"shuffle"`+settings+`}}`)
		results := []store.Store{copied(t, s, transfer.Options{Format: 3}), copied(t, s, transfer.Options{Format: 3, Chunks: lengths(3)}), s}
		check(t, migrate(t, s, "", transfer.MigrateOptions{}))
		for _, result := range results {
			if got := member(t, result, "zarr.json", "codecs"); !strings.Contains(got, `{"elementsize":`+want+`}`) {
				t.Errorf("%q became %s, want the size %s", settings, got, want)
			}
		}
	}
}
