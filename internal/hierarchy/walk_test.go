package hierarchy

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/base/fault"
)

func TestAWalkIsDepthFirstAndGoesOnPastAFailure(t *testing.T) {
	members := func(node string) ([]string, error) {
		if node == "b" {
			return []string{"lost"}, io.EOF
		}
		return map[string][]string{"root": {"a", "b", "c"}, "a": {"a1", "a2"}, "a1": {"a11"}, "c": {"c1"}}[node], nil
	}
	for _, requests := range []int{1, 2, 8} {
		var seen []string
		for node, err := range Walk(t.Context(), budget.New(requests, 0, 0), "root", members) {
			if err != nil {
				node += ":" + err.Error()
			}
			seen = append(seen, node)
		}
		same(t, strings.Join(seen, " "), "root a a1 a11 a2 b b:EOF c c1")
	}
}

func TestAWalkVisitsCousinsAtOnce(t *testing.T) {
	var cousins sync.WaitGroup
	cousins.Add(2)
	check(t, Drain(Walk(t.Context(), budget.New(4, 0, 0), "", func(node string) ([]string, error) {
		if len(node) == 2 {
			cousins.Done()
			cousins.Wait() // for ever, if they take turns
		}
		return map[string][]string{"": {"a", "b"}, "a": {"aa"}, "b": {"bb"}}[node], nil
	})))
}

func TestAWalkThatIsStoppedHasLookedAtLittle(t *testing.T) {
	var visits atomic.Int64
	members := func(depth int) ([]int, error) {
		visits.Add(1)
		return slices.Repeat([]int{depth + 1}, 1000), nil
	}
	for depth, err := range Walk(t.Context(), budget.New(4, 0, 0), 0, members) {
		check(t, err)
		if depth == 2 {
			break
		}
	}
	if visits.Load() > 10 {
		t.Errorf("it sought the members of %d nodes", visits.Load())
	}
}

func TestAWalkInACircleEnds(t *testing.T) {
	deepest := 0
	err := Drain(Walk(t.Context(), budget.New(1, 0, 0), 0, func(depth int) ([]int, error) {
		deepest = depth
		return []int{depth + 1}, nil
	}))
	if !errors.Is(err, fault.ErrLimit) || deepest != maxDepth {
		t.Errorf("got %v at depth %d", err, deepest)
	}
}

func TestDescendantsComeByLevelsFromTheirOwnDocuments(t *testing.T) {
	f := sample(t, 3, true)
	check(t, f.Put(t.Context(), "h", array(3, 1)))
	f.requests()
	entries, err := f.Descendants(t.Context(), "", 3)
	check(t, err)
	var paths []string
	for _, e := range entries {
		paths = append(paths, e.Path)
	}
	same(t, fmt.Sprint(paths), "[g h g/a]")
	same(t, f.requests(), "list, get g/zarr.json, get h/zarr.json, list g, get g/a/zarr.json")

	f.put("g/a/zarr.json", "{")
	if _, err := f.Descendants(t.Context(), "", 3); !IsDamage(err) {
		t.Errorf("got %v", err)
	}
}
