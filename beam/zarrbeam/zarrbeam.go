// Package zarrbeam runs a copy of the package transfer as an Apache Beam pipeline.
//
// The pipeline does what "gozarr copy --part K/N" does for each K, and then publishes the
// result. Every step is safe to run again, so a runner may retry it, and a pipeline that
// failed carries on where it stopped. The package registers no runner.
package zarrbeam

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/log"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/zarr/zarr/transfer"
)

// Beam finds a worker's functions by name, and only among those registered before it starts.
func init() {
	register.DoFn2x2[context.Context, int, int, error](&partFn{})
	register.DoFn3x2[context.Context, int, func(*int) bool, string, error](&publishFn{})
	register.Iter1[int]()
}

// defaultParts keeps a cluster busy, without listing the source very often.
const defaultParts = 100

// Copy adds a job to a pipeline. The result has one element, the destination's name without
// any secret, which appears once the copy is published.
//
// It plans the job here first, so that what cannot work fails before anything is submitted,
// and writes nothing.
func Copy(ctx context.Context, s beam.Scope, job Job) (beam.PCollection, error) {
	if job.Parts < 0 {
		return beam.PCollection{}, fmt.Errorf("a copy cannot have %d parts", job.Parts)
	} else if job.Options.Overwrite {
		return beam.PCollection{}, errors.New("a copy in parts cannot overwrite, since a retry would erase the other parts' work")
	}
	job, err := job.expanded(ctx)
	if err != nil {
		return beam.PCollection{}, err
	}
	if err := job.withPlan(ctx, func(p *transfer.Plan, _ destination) error {
		for _, note := range p.Notes() {
			log.Info(ctx, note)
		}
		job.Parts = int(max(min(int64(cmp.Or(job.Parts, defaultParts)), p.Tasks()), 1))
		return nil
	}); err != nil {
		return beam.PCollection{}, err
	}
	text, err := json.Marshal(job)
	if err != nil {
		return beam.PCollection{}, err
	}
	numbers := make([]int, job.Parts)
	for k := range numbers {
		numbers[k] = k
	}
	s = s.Scope("zarr.Copy")
	// Without the reshuffle, a runner would fuse the steps and give all parts to one worker.
	done := beam.ParDo(s, &partFn{Job: text}, beam.Reshuffle(s, beam.CreateList(s, numbers)))
	return beam.ParDo(s, &publishFn{Job: text}, beam.GroupByKey(s, beam.AddFixedKey(s, done))), nil
}

// The steps hold their job as JSON, since Beam has no schema for its options.

type partFn struct{ Job []byte }

// ProcessElement does part k, and passes its number on.
func (f *partFn) ProcessElement(ctx context.Context, k int) (int, error) {
	var job Job
	if err := json.Unmarshal(f.Job, &job); err != nil {
		return k, err
	}
	return k, job.runPart(ctx, k)
}

type publishFn struct{ Job []byte }

// ProcessElement publishes. It is given all parts as one group, and so waits for them.
func (f *publishFn) ProcessElement(ctx context.Context, _ int, _ func(*int) bool) (string, error) {
	var job Job
	if err := json.Unmarshal(f.Job, &job); err != nil {
		return "", err
	}
	return job.publish(ctx)
}
