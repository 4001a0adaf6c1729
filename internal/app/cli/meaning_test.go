package cli

import (
	"os/exec"
	"testing"

	"github.com/zarr/zarr/internal/testkit/peers"
)

func TestValuesMeanWhatXarrayMakesOfThem(t *testing.T) {
	t.Parallel()
	gozarr, err := exec.LookPath("gozarr") // which TestMain has put first
	if err != nil {
		t.Fatal(err)
	}
	peers.Run(t, peers.Zarr(t), "testdata/meaning.py", gozarr, t.TempDir())
}
