package icechunkstore_test

import (
	"fmt"
	"testing"

	"github.com/zarr/zarr"
)

// BenchmarkOneChunk opens a repository that Icechunk has written, and reads one virtual chunk.
func BenchmarkOneChunk(b *testing.B) {
	const each = 5000 // chunks in a manifest
	data := dataFolder(b, 1, each)
	for _, manifests := range []int{20, 200} {
		b.Run(fmt.Sprint(manifests, " manifests"), func(b *testing.B) {
			chunks := make([]virtual, manifests*each)
			for i := range chunks {
				chunks[i] = virtual{Index: []int{i}, Location: "file://" + data + "/day-000.bin", Offset: 2 * (i % each), Length: 2}
			}
			folder := b.TempDir()
			job{Version: 2, Split: each, Unread: true, Steps: []step{
				set("zarr.json", document(fmt.Sprint(len(chunks)), "1")), refer("/", chunks...), commit("one"),
			}}.write(b, folder)
			s, resolver := folderStore(b, folder), anyFile(b)
			b.ReportAllocs()
			for b.Loop() {
				a, err := zarr.OpenArray(b.Context(), open(b, s, resolver), "")
				must(b, err)
				if got, err := zarr.Read[int16](b.Context(), a, zarr.At(int64(manifests/2*each+7))); err != nil || got[0] != 7 {
					b.Fatal(got, err)
				}
			}
		})
	}
}
