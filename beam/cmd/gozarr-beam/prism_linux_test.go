package main

import (
	"bytes"
	"errors"
	"net"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"golang.org/x/sys/unix"

	"github.com/zarr/zarr/beam/internal/copytest"
	"github.com/zarr/zarr/internal/testkit/testserver"
)

func TestPrismAgainstMinIO(t *testing.T) {
	if !isolate(t) {
		return
	}
	beam.Init()
	minio := testserver.S3(t)
	minio.Setenv(t)
	t.Setenv("TMPDIR", t.TempDir()) // Beam leaves a file there
	src, dst := minio.URL+"/maps.zarr", minio.URL+"/series.zarr"
	want := copytest.Source(t, src)
	args := []string{src, dst, "--zarr-format", "3", "--chunks", "time=-1,y=4,x=4", "--shards", "y=8,x=16", "--parts", "5"}

	// The second run finds the copy finished.
	for range 2 {
		if code := run(t.Context(), "prism", args); code != 0 {
			t.Fatalf("the exit code is %d", code)
		}
		copytest.Same(t, dst, want)
	}
	if code := run(t.Context(), "prism", append(args, "--compressor", "gzip")); code != 1 {
		t.Errorf("another job on the same destination has the exit code %d", code)
	}
	if code := run(t.Context(), "", args); code != 2 {
		t.Errorf("without a runner the exit code is %d", code)
	}
	copytest.Same(t, dst, want)
}

// isolate runs the test again in a network namespace, and reports whether this is that run.
//
// Prism listens on every interface and has no setting for that, so the test gets a network
// that has only loopback. Nothing reaches it there, and it reaches nothing.
func isolate(t *testing.T) bool {
	const marker = "GOZARR_TEST_ISOLATED"
	if os.Getenv(marker) != "" {
		if err := raiseLoopback(); err != nil {
			unavailable(t, err)
		}
		interfaces, err := net.Interfaces()
		if err != nil {
			t.Fatal(err)
		}
		for _, i := range interfaces {
			if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
				t.Fatalf("the network has the interface %s", i.Name)
			}
		}
		return true
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.v", "-test.timeout=5m")
	cmd.Env = append(os.Environ(), marker+"=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET, Pdeathsig: syscall.SIGKILL}
	if attr := cmd.SysProcAttr; os.Geteuid() != 0 {
		attr.Cloneflags |= syscall.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	switch output, err := cmd.CombinedOutput(); {
	case errors.As(err, new(*exec.ExitError)):
		t.Fatalf("%s", output)
	case err != nil:
		unavailable(t, err)
	case !bytes.Contains(output, []byte("--- PASS: "+t.Name())):
		t.Skipf("%s", output)
	}
	return false
}

func unavailable(t *testing.T, err error) {
	if os.Getenv("CI") == "true" {
		t.Fatalf("Prism needs a network namespace: %v", err)
	}
	t.Skipf("Prism needs a network namespace: %v", err)
}

func raiseLoopback() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, request)
}
