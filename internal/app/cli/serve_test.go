package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestServeStaysWithinItsLocationAndStopsCleanly(t *testing.T) {
	root := filepath.Join(t.TempDir(), "a.zarr")
	gozarr := func(ctx context.Context, stdout, stderr io.Writer, args ...string) int {
		return (&app{stdout: stdout, stderr: newConsole(stderr)}).run(ctx, "", args)
	}
	gozarr(t.Context(), io.Discard, t.Output(), "create", filepath.Join(root, "g", "x"), "--shape", "2", "--dtype", "int8")
	if err := os.Symlink("../zarr.json", filepath.Join(root, "g", "link")); err != nil {
		t.Skip(err)
	}

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	out, in := io.Pipe()
	code := make(chan int, 1)
	go func() {
		defer in.Close()
		code <- gozarr(ctx, in, io.Discard, "serve", filepath.Join(root, "g"), "--root", root, "--listen", "127.0.0.1:0", "--cors", "https://A.example/")
	}()
	line, err := bufio.NewReader(out).ReadString('\n')
	viewer, parseErr := url.Parse(strings.TrimSpace(line))
	if err := errors.Join(err, parseErr); err != nil {
		t.Fatal(err)
	}
	for key, status := range map[string]int{"x/zarr.json": 200, "g/zarr.json": 404, "link": 403} {
		req := &http.Request{URL: viewer.JoinPath("data", key), Header: http.Header{"Origin": {"https://a.example"}}}
		resp, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
		if err != nil {
			t.Fatal(err)
		}
		resp.Body.Close()
		if resp.StatusCode != status || resp.Header.Get("Access-Control-Allow-Origin") != "https://a.example" {
			t.Errorf("%s: %s, %v", key, resp.Status, resp.Header)
		}
	}

	var stderr strings.Builder
	if gozarr(ctx, io.Discard, &stderr, "serve", root, "--listen", viewer.Host) != 1 || !strings.Contains(stderr.String(), "--listen chooses another") {
		t.Errorf("a port that is taken gets %q", stderr.String())
	}
	interrupt()
	if got := <-code; got != 0 {
		t.Errorf("the exit code is %d", got)
	}
}
