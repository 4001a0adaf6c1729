package rechunk

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write the plans that are made into testdata/plans.txt")

// Each case of testdata/plans.txt is a job, a line of dashes, and its plan. The numbering
// of tasks is shared between machines and kept in journals, so none may change by accident.
func TestPlans(t *testing.T) {
	const path, divider = "testdata/plans.txt", "\n----\n"
	var cases []string
	for c := range strings.SplitSeq(strings.TrimSpace(string(must(os.ReadFile(path)))), "\n\n") {
		input, want, _ := strings.Cut(c, divider)
		got := describePlan(NewPlan(t.Context(), parseJob(t, input)))
		if got != want && !*update {
			t.Errorf("%s\n---- got\n%s\n---- want\n%s", input, got, want)
		}
		cases = append(cases, input+divider+got)
	}
	if *update {
		check(t, os.WriteFile(path, []byte(strings.Join(cases, "\n\n")+"\n"), 0o600))
	}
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
