package transfer_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

// Other machines, and later releases, have to find the same hashes for the same job.
func TestAJournalDependsOnlyOnTheJob(t *testing.T) {
	const want = "b6235050a871e3b1 350b9ef8a73fed4f"
	src := testkit.Holding(t, map[string]string{
		".zarray": `{"zarr_format":2,"shape":[2,3,4],"chunks":[1,3,4],"dtype":"|u1","compressor":null,"filters":null,"fill_value":0,"order":"C"}`,
		"1.0.0":   "twelve bytes",
	})
	for _, memory := range []int64{1 << 20, 1 << 30} {
		dst := memstore.New()
		opts := transfer.Options{Select: "1,[2,0],::-2", Chunks: transfer.Shape{Lengths: []int64{1, 2}}, Memory: memory}
		plan, err := transfer.NewPlan(t.Context(), node(t, src, ""), dst, "", opts)
		testkit.Must(t, err)
		testkit.Must(t, plan.Begin(t.Context()))
		text, err := testkit.Read(t, dst, ".gozarr-copy")
		testkit.Must(t, err)
		var journal struct {
			State string `json:"source_state"`
			Plan  string `json:"plan"`
		}
		testkit.Must(t, json.Unmarshal([]byte(text), &journal))
		if got := fmt.Sprintf("%.16s %.16s", journal.State, journal.Plan); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
