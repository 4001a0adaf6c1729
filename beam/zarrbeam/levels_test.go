package zarrbeam

import (
	"path/filepath"
	"testing"

	"github.com/zarr/zarr/beam/internal/copytest"
	"github.com/zarr/zarr/transfer"
)

func TestLevelsAreMadeInPartsInACopyAndInPlace(t *testing.T) {
	folder := t.TempDir()
	copytest.Source(t, folder)
	run := func(source, destination string, levels, parts int) {
		job := Job{Source: source, Destination: destination, Options: transfer.Options{Levels: levels}, Parts: parts}
		for k := range parts {
			if err := job.runPart(t.Context(), parts-1-k); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := job.publish(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	array, whole, divided, inPlace := filepath.Join(folder, "maps"), t.TempDir(), t.TempDir(), t.TempDir()
	run(array, inPlace, 1, 1)
	run(inPlace, whole, 3, 1)
	run(inPlace, divided, 3, 4)
	run(inPlace, "", 3, 4)
	want := copytest.Objects(t, whole)
	if want["2/.zarray"] == "" {
		t.Fatal("the third level is missing")
	}
	copytest.Same(t, divided, want)
	copytest.Same(t, inPlace, want)
}
