package cli

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/peers"
	"github.com/zarr/zarr/internal/testkit/testserver"
)

// watcher writes 51 days, each packed and dated in its own way, and the first as Zarr too. Then it
// reads v2.zarr and v3.zarr again and again. It answers each name on stdin with that dataset's length.
const watcher = `
import select, sys, warnings
import numpy as np, xarray as xr
warnings.simplefilter("ignore")
time = np.datetime64("2024-01-01T12", "ns") + np.arange(51) * np.timedelta64(1, "D")
values = 250.0 + np.arange(51)[:, None] + np.arange(6) / 4
values[::3, 1] = np.nan
whole = xr.Dataset({"t": (("time", "x"), values), "u": (("x", "time"), -values.T)}, {"time": time, "x": np.arange(6)})
for day in range(51):
    whole.isel(time=[day]).to_netcdf(f"day{day}.nc", encoding={"t": {"dtype": "i2", "scale_factor": 0.125, "add_offset": 250.0 + day, "_FillValue": -1}})
for version in (2, 3):
    packed = {"dtype": "i2", "scale_factor": 0.25, "add_offset": 200.0, "_FillValue": -9, "chunks": (4, 3)}
    whole.isel(time=[0]).to_zarr(f"v{version}.zarr", zarr_format=version, encoding={"t": packed, "u": {"chunks": (6, 16)}, "time": {"chunks": (8,)}})
print("ready", flush=True)

def length(name):
    got = xr.open_zarr(f"{sys.argv[1]}/{name}", chunks=None, consolidated=True).load()
    xr.testing.assert_equal(got, whole.isel(time=slice(got.sizes["time"])))
    return got.sizes["time"]

while True:
    length("v2.zarr"), length("v3.zarr")
    if select.select([sys.stdin], [], [], 0)[0]:
        if not (name := sys.stdin.readline().strip()):
            break
        print(length(name), flush=True)
`

// A workplace runs the command in a folder.
type workplace struct {
	*testing.T
	dir string
	env []string
}

func (w workplace) command(args ...string) *exec.Cmd {
	cmd := exec.Command("gozarr", args...)
	cmd.Dir, cmd.Env = w.dir, append(append(os.Environ(), "GORACE=atexit_sleep_ms=0"), w.env...)
	return cmd
}

func (w workplace) run(args ...string) {
	if out, err := w.command(args...).CombinedOutput(); err != nil {
		w.Errorf("%s: %v\n%s", args, err, out)
	}
}

// kill ends a command once it has made some puts.
func (w workplace) kill(puts int, args ...string) {
	cmd := w.command(append(args, "--trace")...)
	trace, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		w.Error(err)
		return
	}
	for lines := bufio.NewScanner(trace); puts > 0 && lines.Scan(); {
		if strings.HasPrefix(strings.ToLower(lines.Text()), "put") {
			puts--
		}
	}
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	if puts > 0 {
		w.Errorf("%s ended %d puts early", args, puts)
	}
}

func TestXarrayFindsADatasetWholeWhileDaysAreAppendedWithKills(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	minio, python := testserver.S3(t), exec.CommandContext(t.Context(), peers.Zarr(t), "-B", "-c", watcher, testserver.Nginx(t, dir).URL)
	var complaints bytes.Buffer
	python.Dir, python.Stderr = dir, &complaints
	questions, err := python.StdinPipe()
	testkit.Must(t, err)
	out, err := python.StdoutPipe()
	testkit.Must(t, err)
	testkit.Must(t, python.Start())
	answers := bufio.NewScanner(out)
	answer := func() string {
		if !answers.Scan() {
			t.Fatalf("xarray: %v\n%s", python.Wait(), &complaints)
		}
		return answers.Text()
	}
	length := func(name string) string {
		_, _ = io.WriteString(questions, name+"\n")
		return answer()
	}
	answer()

	w, bucket := workplace{t, dir, minio.Env}, minio.URL+"/days.zarr"
	w.run("copy", "v3.zarr", bucket)
	var beside sync.WaitGroup
	defer beside.Wait()
	beside.Go(func() {
		w.run("append", bucket, "day1.nc")
		w.kill(9, "append", bucket, "day2.nc")
		w.run("append", bucket, "day*.nc")
		w.run("verify", bucket, "--strict")
		w.run("copy", bucket, "back.zarr")
	})

	for day := 1; day <= 50; day++ {
		file := fmt.Sprintf("day%d.nc", day)
		if day%5 == 0 {
			// A day takes nine puts: four chunks, the record, three documents and the consolidated copy.
			w.kill(1+day/5%8, "append", "v3.zarr", file)
			if got := length("v3.zarr"); got != fmt.Sprint(day) && got != fmt.Sprint(day+1) {
				t.Fatalf("after a kill on day %d there are %s", day, got)
			}
			batch := []string{"append", "v2.zarr"}
			for i := range 5 {
				batch = append(batch, fmt.Sprintf("day%d.nc", day-i))
			}
			w.kill(1+day/5%8, batch...)
			w.run(batch...)
		}
		w.run("append", "v3.zarr", file)
	}
	beside.Wait()
	for _, name := range []string{"v2.zarr", "v3.zarr", "back.zarr"} {
		if got := length(name); got != "51" {
			t.Errorf("%s has %s days", name, got)
		}
		w.run("verify", name, "--strict")
	}
	questions.Close()
	if err := python.Wait(); err != nil {
		t.Errorf("xarray: %v\n%s", err, &complaints)
	}
}
