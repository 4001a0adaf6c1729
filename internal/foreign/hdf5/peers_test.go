package hdf5

import (
	"bytes"
	"encoding/binary"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store/httpstore"
)

func TestFilesReadAsTheLibraryDescribesThem(t *testing.T) {
	descriptions := ok(filepath.Glob(writtenByPeers(t, "*.json")))(t)
	if len(descriptions) < 20 {
		t.Fatalf("there are only %d files", len(descriptions))
	}
	for _, description := range descriptions {
		path := strings.TrimSuffix(description, ".json")
		t.Run(filepath.Base(path), func(t *testing.T) { agree(t, openBytes(t, ok(os.ReadFile(path))(t)), description) })
	}
}

// The peers have HDF5 1.14, so this file and its description are kept.
func TestWhatHDF5Version2Adds(t *testing.T) {
	f := openBytes(t, seed(t, "hdf5-2"))
	agree(t, f, "testdata/seeds/hdf5-2.h5.json")
	if m, _ := objectAt(t, f, "both filtered").header.find(layoutMessage); m.data[0] != 5 {
		t.Errorf("the layout has version %d", m.data[0])
	}
	if got := datasetAt(t, f, "complex64").Type; got.Class != Complex || !got.Standard || !got.BigEndian {
		t.Errorf("got %+v", got)
	}
}

// deepest returns the largest number that depth finds behind any signature in data.
func deepest(data []byte, signature string, depth func(rest []byte) int) (most int) {
	for _, rest := range bytes.Split(data, []byte(signature))[1:] {
		most = max(most, depth(rest))
	}
	return most
}

func TestTheFilesHaveEveryStructure(t *testing.T) {
	old, recent := contentOf(t, "old-deep.h5"), contentOf(t, "new-deep.h5")
	for _, kind := range []byte{groupTree, chunkTree} {
		if level := deepest(old, "TREE"+string(kind), func(rest []byte) int { return int(rest[0]) }); level < 2 {
			t.Errorf("version 1 B-trees of type %d reach level %d", kind, level)
		}
	}
	for kind, want := range map[byte]int{hugeObjectRecord: 1, linkNameRecord: 3, attributeNameRecord: 3, chunkRecord: 3, filteredChunkRecord: 3} {
		if levels := deepest(recent, "BTHD\x00"+string(kind), func(rest []byte) int { return 1 + int(rest[6]) }); levels < want {
			t.Errorf("version 2 B-trees of type %d have %d levels", kind, levels)
		}
	}
	if offset := deepest(recent, "FHIB\x00", func(rest []byte) int { return int(binary.LittleEndian.Uint32(rest[8:])) }); offset == 0 {
		t.Error("no fractal heap has a table within a table")
	}
	for _, signature := range []string{"OCHK", "EASB", "EADB", "FADB", "GCOL"} {
		if !bytes.Contains(recent, []byte(signature)) {
			t.Errorf("there is no %s", signature)
		}
	}
	for path, want := range map[string]indexKind{
		"single filtered": singleIndex, "implicit": implicitIndex, "fixed": fixedArrayIndex, "first": extensibleArrayIndex, "both": btree2Index,
	} {
		if got := datasetAt(t, openBytes(t, contentOf(t, "new.h5")), path).index.kind; got != want {
			t.Errorf("%s has index %d, want %d", path, got, want)
		}
	}
	if !datasetAt(t, openBytes(t, contentOf(t, "new.h5")), "edges").Layout.UnfilteredEdges {
		t.Error("no dataset has unfiltered edges")
	}
	for version, name := range []string{"old.h5", "old-user-block.h5", "v108.h5", "new.h5"} {
		if _, rest, _ := bytes.Cut(contentOf(t, name), []byte(signature)); int(rest[0]) != version {
			t.Errorf("%s has superblock version %d, want %d", name, rest[0], version)
		}
	}
	shared := objectAt(t, openBytes(t, contentOf(t, "shared.h5")), "first filtered").header
	for _, kind := range []messageKind{spaceMessage, typeMessage, fillMessage, filtersMessage} {
		if m, _ := shared.find(kind); !m.shared {
			t.Errorf("the message of type %d is not shared", kind)
		}
	}
}

// This needs no word of the library's on where chunks are: each holds the number of its cell.
func TestChunksHoldTheirValues(t *testing.T) {
	for name, paths := range map[string][]string{"new-deep.h5": {"middle", "last"}, "old-deep.h5": {"middle"}, "other/left-open.h5": {"d"}} {
		data := contentOf(t, name)
		for _, path := range paths {
			d := datasetAt(t, openBytes(t, data), path)
			var cell int64
			for coords, c := range ok(d.Chunks(t.Context()))(t).All() {
				if got := int64(binary.LittleEndian.Uint32(data[c.Offset:])); got != cell {
					t.Fatalf("%s/%s: the chunk %v holds %d, want %d", name, path, coords, got, cell)
				}
				cell++
			}
			if cell != d.Space.Len() || cell == 0 {
				t.Errorf("%s/%s has %d chunks, want %d", name, path, cell, d.Space.Len())
			}
		}
	}
	if flags := contentOf(t, "other/left-open.h5")[11]; flags != 5 {
		t.Errorf("the file that was left open has the flags %b", flags)
	}
}

func TestWhatLiesElsewhereIsRefusedByName(t *testing.T) {
	f := openBytes(t, contentOf(t, "new.h5"))
	opening := func(name string) error {
		_, err := open(t, holding(t, contentOf(t, name)))
		return err
	}
	resolving := func(path string) error {
		_, err := f.Resolve(t.Context(), f.Root(), path)
		return err
	}
	for want, err := range map[string]error{
		`layout "virtual"`:               datasetAt(t, f, "virtual").Layout.Err(),
		`layout "external"`:              datasetAt(t, f, "external").Layout.Err(),
		`"external": it leads to`:        resolving("other/external/below"),
		`user-defined link "user"`:       resolving("other/user"),
		`driver "NCSAfami"`:              opening("other/old-family0.h5"),
		`"NCSAfami": it divides`:         opening("other/new-family0.h5"),
		`feature "metadata cache image"`: opening("other/image.h5"),
	} {
		if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// served returns a file behind a web server, and the count of the requests to that.
func served(t *testing.T, data []byte, ranges bool) (*File, *atomic.Int64) {
	requests := new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if !ranges {
			r.Header.Del("Range")
		}
		w.Header().Set("ETag", `"1"`)
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
	}))
	t.Cleanup(server.Close)
	return ok(open(t, ok(httpstore.Open(server.URL))(t)))(t), requests
}

func TestARemoteFileTakesFewRequests(t *testing.T) {
	for _, c := range []struct {
		name   string
		ranges bool
		most   int64
	}{{"netcdf.h5", true, 1}, {"old-deep.h5", true, 8}, {"new-deep.h5", true, 8}, {"new-deep.h5", false, 8}} {
		f, requests := served(t, contentOf(t, c.name), c.ranges)
		agree(t, f, writtenByPeers(t, c.name+".json"))
		if requests.Load() > c.most {
			t.Errorf("%s took %d requests, want at most %d", c.name, requests.Load(), c.most)
		}
	}
}

func TestStructureBetweenTheDataComesTogether(t *testing.T) {
	data := contentOf(t, "other/scattered.h5")
	f, requests := served(t, data, true)
	links := ok(objectAt(t, f, "/").Links(t.Context()))(t)
	testkit.Must(t, f.Prefetch(t.Context(), links))
	if got := requests.Swap(0); got > 20 { // for the clusters that lie too far apart to be joined
		t.Errorf("%d members took %d requests", len(links), got)
	}
	for _, link := range links {
		ok(objectAt(t, f, link.Name).Attributes(t.Context()))(t)
	}
	d := datasetAt(t, f, "chunked")
	if got := requests.Swap(0); got > 0 {
		t.Errorf("what was prefetched took %d more requests", got)
	}
	f.Drop()
	if chunks := ok(d.Chunks(t.Context()))(t); chunks.Len() != 5000 || requests.Load() == 0 || requests.Load() > 4 {
		t.Errorf("an index of %d chunks took %d requests", chunks.Len(), requests.Load())
	}

	local := openBytes(t, data)
	datasetAt(t, local, "d7")
	if got := local.r.Fetched(); got > 512<<10 {
		t.Errorf("one dataset on a disk took %d bytes", got)
	}
}

func TestOneFileServesManyGoroutines(t *testing.T) {
	f, _ := served(t, contentOf(t, "shared.h5"), true)
	description := writtenByPeers(t, "shared.h5.json")
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			f.Drop()
			agree(t, f, description)
		})
	}
	all.Wait()
}
