package halve

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zarr/zarr/internal/testkit/peers"
)

// The script pads odd edges with NaN, which nanmean leaves out. Its floats have so few digits that float64 adds them exactly.
const numpyMeans = `
import sys, warnings, numpy as np
warnings.simplefilter("ignore")
rng = np.random.default_rng(6)
for name in sys.argv[2:]:
    shape, whole = (5, 7, 133), "int" in name
    if whole:
        a = rng.integers(np.iinfo(name).min, np.iinfo(name).max, shape, name, endpoint=True)
    else:
        a = np.where(rng.random(shape) < 0.2, np.nan, rng.integers(-2**20, 2**20, shape) / 64).astype(name)
    a.tofile(f"{sys.argv[1]}/{name}")
    for depth in 1, 2:
        padded = np.pad(a.astype("f8"), [(0, depth - 1), (0, 1), (0, 1)], constant_values=np.nan)
        mean = np.nanmean(padded.reshape(-1, depth, 4, 2, 67, 2), axis=(1, 3, 5))
        mean = np.rint(mean) if whole else np.where(np.isnan(mean), np.nan, mean)
        mean.astype(name).tofile(f"{sys.argv[1]}/{name}.{depth}")
`

func TestMeansAreThoseOfNumPy(t *testing.T) {
	folder, names := t.TempDir(), strings.Fields("int8 uint8 int16 uint16 int32 uint32 float16 float32 float64")
	peers.Run(t, peers.Zarr(t), numpyMeans, append([]string{folder}, names...)...)
	read := func(name string) []byte {
		b, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			t.Fatal(err)
		}
		return b
	}
	for _, name := range names {
		for _, depth := range []string{"1", "2"} {
			want := read(name + "." + depth)
			got := make([]byte, len(want))
			kernel(t, parse(t, name), Mean).Apply(got, read(name), []int64{5, 7, 133}, []bool{depth == "2", true, true})
			if !bytes.Equal(got, want) {
				t.Errorf("%s differs in blocks of depth %s", name, depth)
			}
		}
	}
}
