// Package testserver starts, for one test, the servers that stand in for the
// cloud services. scripts/servers.sh installs them.
//
// It imports no cloud SDK, and reaches nothing but loopback.
package testserver

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// A Server is a running server that has an empty bucket.
type Server struct {
	URL      string // the bucket as a location, such as s3://bucket
	Bucket   string
	Endpoint string // http://127.0.0.1:PORT

	// Env is what a process needs to reach the bucket, as NAME=VALUE. It
	// overrides the settings that could lead an SDK anywhere else.
	Env []string
}

// Setenv applies Env to this process for the rest of the test.
func (s *Server) Setenv(t testing.TB) {
	for _, setting := range s.Env {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
}

const (
	bucket    = "bucket"
	startTime = 2 * time.Minute
)

// program returns the path of an installed server.
func program(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("ZARR_SERVERS")
	if dir == "" {
		cache := os.Getenv("XDG_CACHE_HOME")
		if cache == "" {
			home, _ := os.UserHomeDir()
			cache = filepath.Join(home, ".cache")
		}
		dir = filepath.Join(cache, "zarr-servers")
	}
	path := filepath.Join(dir, filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		stop := t.Skipf
		if os.Getenv("CI") == "true" {
			stop = t.Fatalf
		}
		stop("%s is not installed; run scripts/servers.sh", filepath.Base(path))
	}
	return path
}

func freePort(t testing.TB) string {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	return strconv.Itoa(l.Addr().(*net.TCPAddr).Port)
}

// start runs cmd until the test ends, and sends it the request that makes the bucket until that succeeds.
func start(t testing.TB, cmd *exec.Cmd, request func() (*http.Request, error)) {
	t.Helper()
	cmd.Dir = t.TempDir()
	log, err := os.Create(filepath.Join(cmd.Dir, "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	cmd.Env = append(cmd.Env, "PATH="+os.Getenv("PATH"), "HOME="+cmd.Dir)
	dieWithParent(cmd)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), startTime)
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		cancel()
		close(exited)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-exited
	})
	for {
		err := send(ctx, request)
		if err == nil {
			return
		}
		select {
		case <-time.After(25 * time.Millisecond):
		case <-ctx.Done():
			output, _ := os.ReadFile(log.Name())
			t.Fatalf("%s did not start: %v\n%s", filepath.Base(cmd.Path), err, output)
		}
	}
}

func send(ctx context.Context, request func() (*http.Request, error)) error {
	req, err := request()
	if err != nil {
		return err
	}
	resp, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req.WithContext(ctx))
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode >= 300 {
		return fmt.Errorf("making the bucket: %s", resp.Status)
	}
	return nil
}
