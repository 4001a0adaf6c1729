package rechunk

import (
	"fmt"
	"testing"

	"github.com/zarr/zarr/internal/testkit/datatest"
)

// The numbering of tasks is shared between machines and kept in journals, so no plan may change by accident.
func TestPlans(t *testing.T) {
	datatest.Run(t, func(t *testing.T, first, rest string) string {
		return describePlan(NewPlan(t.Context(), parseJob(t, first+" "+rest)))
	})
}

func describePlan(p *Plan, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	var passes [][]int64
	for _, grid := range p.passes {
		passes = append(passes, grid.Largest())
	}
	s := p.Summary()
	return fmt.Sprintf("tile %v, region %v, earlier passes %v\ntasks %d, numbering %q, weight %d\nrereads %.2f, memory %.0f, temporary %.0f",
		p.tile, p.regions.Largest(), passes, p.Tasks(), s.Numbering, p.Weight(), s.Rereads, s.Memory, s.Temporary)
}
