// Package testserver starts real servers for the length of one test: two web
// servers, and the stand-ins for the cloud services that scripts/servers.sh
// installs. Where one is absent the test is skipped, or fails if CI is "true".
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

	"github.com/zarr/zarr/internal/testkit"
)

// A Server is a running server. That of a cloud service has an empty bucket.
type Server struct {
	URL      string // the bucket or folder as a location, such as s3://bucket
	Bucket   string // "" on a web server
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

func freePort(t testing.TB) string {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	defer l.Close()
	return strconv.Itoa(l.Addr().(*net.TCPAddr).Port)
}

// start runs cmd until the test ends, and repeats a request until it gets the wanted status.
func start(t testing.TB, cmd *exec.Cmd, want int, request func() (*http.Request, error)) {
	t.Helper()
	cmd.Dir = t.TempDir()
	log, err := os.Create(filepath.Join(cmd.Dir, "log"))
	testkit.Must(t, err)
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	cmd.Env = append(cmd.Env, "PATH="+os.Getenv("PATH"), "HOME="+cmd.Dir)
	dieWithParent(cmd)
	testkit.Must(t, cmd.Start())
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
		err := send(ctx, want, request)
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

func send(ctx context.Context, want int, request func() (*http.Request, error)) error {
	req, err := request()
	if err != nil {
		return err
	}
	resp, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req.WithContext(ctx))
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != want {
		return fmt.Errorf("%s %s: %s", req.Method, req.URL.Path, resp.Status)
	}
	return nil
}
