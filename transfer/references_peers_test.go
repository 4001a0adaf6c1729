package transfer_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/testkit/peers"
	"github.com/zarr/zarr/location"
	"github.com/zarr/zarr/transfer"
)

// located returns the sources at some paths or URLs.
func located(locations ...string) (sources []transfer.Source) {
	for _, loc := range locations {
		sources = append(sources, transfer.Source{Name: must(location.Name(loc)), Open: func(ctx context.Context) (*zarr.Node, error) {
			l, err := location.Open(ctx, loc)
			if err != nil {
				return nil, err
			}
			return zarr.OpenNode(ctx, l.Store, l.Path, zarr.WithResolver(l.Resolver), zarr.WithWarnings(func(error) {}))
		}})
	}
	return sources
}

// referred returns the references in a file: a string for what is inline, and otherwise a list.
func referred(t *testing.T, path ...string) map[string]any {
	var file struct{ Refs map[string]any }
	check(t, json.Unmarshal(must(os.ReadFile(filepath.Join(path...))), &file))
	return file.Refs
}

// inlineArrays returns the names of the arrays that have chunks inline.
func inlineArrays(refs map[string]any) string {
	names := map[string]bool{}
	for key, value := range refs {
		if text, _ := value.(string); strings.HasPrefix(text, "base64:") {
			names[filepath.Dir(key)] = true
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(names)), " ")
}

func TestReferencesToWhatPeersWrite(t *testing.T) {
	python, dir := peers.Zarr(t), t.TempDir()
	peers.Run(t, python, "testdata/references.py", "write", dir)

	t.Run("xarray finds the sources in them", func(t *testing.T) {
		const usual = "crs lat lon site time time_bnds"
		inline := map[string]string{
			"netcdf4": "co2 " + usual, "contiguous": "co2 " + usual, "records": "co2 " + usual, "some-records": "co2 " + usual,
			"one-classic": "co2 " + usual, "v2": usual, "v3": usual, "shards": usual, "new-axis": "lat lon site time",
			"checksums": "crs double lat lon site time time_bnds", "unwritten": "late never time unmarked words",
		}
		for name, want := range inline {
			sources, opts := located(must(filepath.Glob(filepath.Join(dir, name, "*")))...), transfer.Options{}
			if len(sources) > 1 {
				opts.Concat = "time"
			}
			if err := transfer.WriteReferences(t.Context(), sources, onDisk(dir, name), "refs.json", opts); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			if got := inlineArrays(referred(t, dir, name, "refs.json")); got != want {
				t.Errorf("%s has inline %s, want %s", name, got, want)
			}
			written := must(located(filepath.Join(dir, name, "refs.json"))[0].Open(t.Context()))
			check(t, transfer.Copy(t.Context(), written, onDisk(dir, "read", name), "", transfer.Options{Compressors: []codec.Config{}}))
		}
		got := peers.Run(t, python, "testdata/references.py", append([]string{"compare", dir}, slices.Sorted(maps.Keys(inline))...)...)
		if strings.TrimSpace(string(got)) != fmt.Sprint(len(inline)) {
			t.Fatalf("compared %s files", got)
		}
	})

	t.Run("what does not line up is refused", func(t *testing.T) {
		for names, want := range map[string]string{
			"even chunks": "t2m: its chunks are [2,3,8] in even.nc, and [1,3,8] in chunks.nc",
			"plain next":  "t2m: it is stored in one piece in plain.nc, and in chunks of [2,3,8] in next.nc",
			"odd next":    "t2m: its length of 3 along time in odd.nc is no multiple of its chunks' 2, so those of next.nc cannot follow",
			"even codecs": `t2m: its codecs are (<i2) in even.nc, and (<i2, {"id":"shuffle","elementsize":2}, {"id":"zlib","level":4}) in codecs.nc`,
			"even scale":  "t2m: its packing is a scale of 0.01 and an offset of 280 in even.nc, but 0.02 and 280 in scale.nc",
			"even mark":   "t2m: its packing or missing values in mark.nc are not those in even.nc",
			"even type":   "t2m: its type is int16 in even.nc, but int32 in type.nc",
			"checksum":    `v: checksum.nc: zarr-python cannot undo its codecs in the order fletcher32 > shuffle > zlib`,
			"sparse":      "v: the chunks that sparse.nc lacks would read otherwise in v2",
		} {
			var sources []transfer.Source
			for name := range strings.FieldsSeq(names) {
				sources = append(sources, transfer.Source{Name: name + ".nc", Open: located(filepath.Join(dir, "refused", name+".nc"))[0].Open})
			}
			dst, opts := onDisk(t.TempDir()), transfer.Options{}
			if len(sources) > 1 {
				opts = transfer.Options{Concat: "time", Variables: []string{"t2m"}}
			}
			wantError(t, transfer.WriteReferences(t.Context(), sources, dst, "refs.json", opts), want)
			if keys(t, dst) != "" {
				t.Errorf("%s left %s", names, keys(t, dst))
			}
		}
	})
}
