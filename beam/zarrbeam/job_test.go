package zarrbeam

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/zarr/zarr/beam/internal/copytest"
)

// A runner may start a step again, also while its first attempt runs, or after later steps.
func TestStepsAreSafeToRetry(t *testing.T) {
	job := Job{Source: t.TempDir(), Destination: t.TempDir(), Options: copytest.Options(), Parts: 3}
	want := copytest.Source(t, job.Source)
	for range 2 {
		var attempts sync.WaitGroup
		for _, k := range []int{2, 0, 1, 0, 2, 1} {
			attempts.Go(func() {
				if err := job.runPart(t.Context(), k); err != nil {
					t.Error(err)
				}
			})
		}
		attempts.Wait()
		stored := copytest.Objects(t, job.Destination)
		for key, data := range want {
			if !strings.HasSuffix(key, "zarr.json") && stored[key] != data {
				t.Errorf("the parts have left %s to the publisher", key)
			}
		}
		if _, err := job.publish(t.Context()); err != nil {
			t.Fatal(err)
		}
		copytest.Same(t, job.Destination, want)
	}

	job.Options.Chunks.Lengths = []int64{-1, 2, 2}
	if err := job.runPart(t.Context(), 0); err != nil {
		t.Fatal(err)
	}
	if _, err := job.publish(t.Context()); err == nil || !strings.Contains(err.Error(), "is not this copy") {
		t.Errorf("another job on the finished copy gave %v", err)
	}
	copytest.Same(t, job.Destination, want)
}

func TestAJoinHasTheSourcesThatItsPatternMatchedAtTheStart(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"run1", "run2", "run10"} {
		copytest.Source(t, filepath.Join(folder, name))
	}
	job := Job{Source: filepath.Join(folder, "run*"), Destination: filepath.Join(folder, "runs"), Options: copytest.Options(), Parts: 1}
	job.Options.Concat = "time"
	job, err := job.expanded(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	local := job
	local.Destination = t.TempDir()
	job.Parts = 3
	copytest.Source(t, filepath.Join(folder, "run3"))
	for _, j := range []Job{local, job} {
		for k := range j.Parts {
			if err := j.runPart(t.Context(), j.Parts-1-k); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := j.publish(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	want := copytest.Objects(t, local.Destination)
	if document := strings.Join(strings.Fields(want["maps/zarr.json"]), ""); !strings.Contains(document, `"shape":[36,30,40]`) {
		t.Errorf("the joined array is %s", document)
	}
	copytest.Same(t, job.Destination, want)
}

func TestAllWorkersReadOneSnapshot(t *testing.T) {
	source := t.TempDir()
	if err := os.CopyFS(source, os.DirFS("../../store/icechunkstore/testdata/v1")); err != nil {
		t.Fatal(err)
	}
	job, err := Job{Source: source, Destination: filepath.Join(t.TempDir(), "copy.zarr"), Parts: 1}.expanded(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	// The branch goes back to a snapshot without the second day.
	err = os.Rename(filepath.Join(source, "refs/tag.v1.0/ref.json"), filepath.Join(source, "refs/branch.main/ref.json"))
	if err := errors.Join(err, job.runPart(t.Context(), 0)); err != nil {
		t.Fatal(err)
	}
	if _, copied := copytest.Objects(t, job.Destination)["sst/c/1/0"]; !copied {
		t.Error("the worker has followed the branch")
	}
}

func TestRefusalsComeBeforeThePipeline(t *testing.T) {
	src, dst := t.TempDir(), t.TempDir()
	copytest.Source(t, src)
	for want, change := range map[string]func(*Job){
		"overlap":             func(j *Job) { j.Destination = filepath.Join(src, "inside") },
		"overwrite":           func(j *Job) { j.Options.Overwrite = true },
		"-1 parts":            func(j *Job) { j.Parts = -1 },
		"found no Zarr":       func(j *Job) { j.Source = t.TempDir() },
		"need Options.Concat": func(j *Job) { j.Sources = []string{src} },
		"nothing matches":     func(j *Job) { j.Source, j.Options.Concat = filepath.Join(src, "*.nc"), "time" },
		"shard":               func(j *Job) { j.Options.Format = 2 },
	} {
		job := Job{Source: src, Destination: dst, Options: copytest.Options()}
		change(&job)
		if _, err := Copy(t.Context(), beam.NewPipeline().Root(), job); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	if stored := copytest.Objects(t, dst); len(stored) > 0 {
		t.Errorf("the destination has %d objects", len(stored))
	}
}
