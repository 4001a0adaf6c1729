package testserver

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/zarr/zarr/internal/testkit"
)

// nginxConfig keeps nginx in one process, under the test's user and within its
// working folder. Like most sites, it compresses for a client that allows it.
const nginxConfig = `daemon off;
master_process off;
pid nginx.pid;
error_log stderr;
events {}
http {
	access_log off;
	client_body_temp_path temp;
	proxy_temp_path temp;
	fastcgi_temp_path temp;
	uwsgi_temp_path temp;
	scgi_temp_path temp;
	default_type application/octet-stream;
	gzip on;
	gzip_types *;
	server {
		listen %s;
		root %q;
	}
}
`

// Nginx serves folder with nginx, which has ranges and ETags.
func Nginx(t testing.TB, folder string) *Server {
	t.Helper()
	path := system(t, "nginx", "/usr/sbin/nginx")
	address := "127.0.0.1:" + freePort(t)
	prefix := t.TempDir()
	config := filepath.Join(prefix, "nginx.conf")
	testkit.Must(t, os.WriteFile(config, fmt.Appendf(nil, nginxConfig, address, absolute(t, folder)), 0o600))
	return serve(t, exec.Command(path, "-p", prefix, "-c", config, "-e", "stderr"), address)
}

// Python serves folder with python -m http.server, which ignores ranges, gives
// no ETags and closes each connection.
func Python(t testing.TB, folder string) *Server {
	t.Helper()
	path := system(t, "/usr/bin/python3", "python3")
	port := freePort(t)
	cmd := exec.Command(path, "-m", "http.server", "--bind", "127.0.0.1", "--directory", absolute(t, folder), port)
	return serve(t, cmd, "127.0.0.1:"+port)
}

func serve(t testing.TB, cmd *exec.Cmd, address string) *Server {
	t.Helper()
	endpoint := "http://" + address
	start(t, cmd, http.StatusNotFound, func() (*http.Request, error) {
		return http.NewRequest(http.MethodGet, endpoint+"/.absent", nil)
	})
	return &Server{URL: endpoint, Endpoint: endpoint}
}

// system returns the first of the named programs that the system has.
func system(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	testkit.Missing(t, filepath.Base(names[0])+" is not installed; install it with the system's package manager")
	return ""
}

func absolute(t testing.TB, folder string) string {
	t.Helper()
	path, err := filepath.Abs(folder)
	testkit.Must(t, err)
	return filepath.ToSlash(path)
}
