package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/testkit/testserver"
	"github.com/zarr/zarr/store/filestore"
)

// TestCopySurvivesKills kills a copy of two passes again and again, each time after another request.
func TestCopySurvivesKills(t *testing.T) {
	dir, temp := t.TempDir(), t.TempDir()
	s, err := filestore.Open(filepath.Join(dir, "maps"), filestore.NoSync())
	if err != nil {
		t.Fatal(err)
	}
	a, err := zarr.CreateArray(t.Context(), s, "", zarr.ArraySpec{Shape: []int64{64, 64, 64}, ChunkShape: []int64{1, 64, 64}, DataType: dtype.Int32})
	if err != nil {
		t.Fatal(err)
	}
	values, random := make([]int32, 64*64*64), rand.New(rand.NewPCG(1, 2))
	for i := range values {
		values[i] = random.Int32N(100)
	}
	if err := zarr.Write(t.Context(), a, values); err != nil {
		t.Fatal(err)
	}
	command := func(dst string, flags ...string) *exec.Cmd {
		cmd := exec.Command("gozarr", append([]string{"copy", "maps", dst, "--chunks=-1,4,4", "--shards=-1,8,16", "--temp", temp}, flags...)...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
		return cmd
	}
	for _, stop := range []struct {
		request string
		count   int
	}{{"put", 1}, {"get", 30}, {"put", 1}, {"put", 5}, {"put", 9}} {
		cmd := command("killed", "--resume", "--trace", "--memory=300KiB")
		trace, err := cmd.StderrPipe()
		if err == nil {
			err = cmd.Start()
		}
		if err != nil {
			t.Fatal(err)
		}
		for lines := bufio.NewScanner(trace); stop.count > 0 && lines.Scan(); {
			if strings.Contains(strings.ToLower(lines.Text()), stop.request) {
				stop.count--
			}
		}
		_ = cmd.Process.Kill() // it may have ended by itself
		_ = cmd.Wait()
	}
	for _, cmd := range []*exec.Cmd{command("killed", "--resume", "--memory=400KiB"), command("whole")} {
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	if killed, whole := filesBelow(t, filepath.Join(dir, "killed")), filesBelow(t, filepath.Join(dir, "whole")); len(whole) != 33 || !maps.Equal(killed, whole) {
		t.Errorf("the %d files of the resumed copy differ from the %d of the other", len(killed), len(whole))
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("%v is left in --temp", left)
	}
}

// TestCopyInPartsThroughS3 copies to a bucket and back, and leaves one part to the closing run.
func TestCopyInPartsThroughS3(t *testing.T) {
	server, dir := testserver.S3(t), t.TempDir()
	run := func(args ...string) error {
		cmd := exec.Command("gozarr", args...)
		cmd.Dir, cmd.Env = dir, slices.Concat(os.Environ(), server.Env, []string{"GORACE=atexit_sleep_ms=0"})
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%v: %w: %s", args, err, out)
		}
		return nil
	}
	succeed := func(errs ...error) {
		t.Helper()
		if err := errors.Join(errs...); err != nil {
			t.Fatal(err)
		}
	}
	inParts := func(args ...string) {
		t.Helper()
		with := func(flag string) error { return run(slices.Concat([]string{"copy", flag}, args)...) }
		other := make(chan error)
		go func() { other <- with("--part=3/3") }()
		succeed(with("--part=1/3"), <-other)
		if run("info", args[1]) == nil {
			t.Fatalf("%s opens before it is finished", args[1])
		}
		succeed(with("--resume"), with("--resume"))
	}
	bucket := server.URL + "/series.zarr"
	layout := []string{"--zarr-format=3", "--chunks=time=-1,lat=10,lon=10", "--shards=lat=20,lon=40"}
	succeed(run("sample", "maps"), run(append([]string{"copy", "maps", "whole"}, layout...)...))
	inParts(append([]string{"maps", bucket}, layout...)...)
	inParts(bucket, "back")
	succeed(run("verify", "--strict", bucket), run("diff", "maps", bucket))
	if back, whole := filesBelow(t, filepath.Join(dir, "back")), filesBelow(t, filepath.Join(dir, "whole")); !maps.Equal(back, whole) {
		t.Errorf("the %d files that came back differ from the %d of a local copy", len(back), len(whole))
	}
}

func filesBelow(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, path))
		files[path] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}
