package serve

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/zarr/zarr/location"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/zipstore"
)

func digits(t *testing.T) *spy {
	return &spy{Store: storeOf(t, map[string]string{"zarr.json": v3Group, "a/c/0": "0123456789", "empty": "", "é 1%": "odd"})}
}

func TestRanges(t *testing.T) {
	st := digits(t)
	s := start(t, st, Config{})
	for _, c := range []struct {
		ask                 string
		status              int
		body, span, fetched string
	}{
		{"", 200, "0123456789", "", "0-"},
		{"bytes=2-4", 206, "234", "bytes 2-4/10", "2-4"},
		{"bytes=0-0", 206, "0", "bytes 0-0/10", "0-0"},
		{"bytes=7-", 206, "789", "bytes 7-9/10", "7-"},
		{"bytes=7-99", 206, "789", "bytes 7-9/10", "7-99"},
		{"bytes=-3", 206, "789", "bytes 7-9/10", "-3"},
		{"bytes=-99", 206, "0123456789", "bytes 0-9/10", "-99"},
		{"bytes=8-9223372036854775807", 206, "89", "bytes 8-9/10", ""},
		{"bytes= 2 - 4", 206, "234", "bytes 2-4/10", ""},
		{"bytes=0-1,4-5", 200, "0123456789", "", "0-"},
		{"bytes=10-", 416, "", "bytes */10", "10-"},
		{"bytes=5-2", 416, "", "", ""},
	} {
		st.take()
		a := s.expect(c.status, "GET", "/data/a/c/0", "Range", c.ask)
		if c.status < 300 && a.body != c.body || a.header.Get("Content-Range") != c.span {
			t.Errorf("%q gives %q, as %q", c.ask, a.body, a.header.Get("Content-Range"))
		}
		if gets := st.take(); c.fetched != "" && !slices.Equal(gets, []string{"a/c/0 " + c.fetched}) {
			t.Errorf("%q asks the store for %q", c.ask, gets)
		}
	}
	if a := s.expect(200, "GET", "/data/empty"); a.body != "" {
		t.Errorf("an empty object is %q", a.body)
	}
	if a := s.expect(200, "GET", "/data/%C3%A9%201%25"); a.body != "odd" {
		t.Errorf("an escaped key gives %q", a.body)
	}
}

func TestHeadAndConditions(t *testing.T) {
	st := digits(t)
	s := start(t, st, Config{})
	st.take()
	head := s.expect(200, "HEAD", "/data/a/c/0")
	tag := head.header.Get("ETag")
	if head.header.Get("Content-Length") != "10" || head.header.Get("Accept-Ranges") != "bytes" || !strings.HasPrefix(tag, `"`) {
		t.Errorf("HEAD gives %v", head.header)
	}
	if gets := st.take(); !slices.Equal(gets, []string{"a/c/0 0-0"}) {
		t.Errorf("HEAD asks the store for %q", gets)
	}
	s.expect(304, "GET", "/data/a/c/0", "If-None-Match", tag)
	s.expect(206, "GET", "/data/a/c/0", "If-Match", tag, "Range", "bytes=-2")
	s.expect(206, "GET", "/data/a/c/0", "If-Range", tag, "Range", "bytes=-2")

	put(t, st, "a/c/0", "abcdefghij")
	s.expect(200, "GET", "/data/a/c/0", "If-None-Match", tag)
	s.expect(412, "GET", "/data/a/c/0", "If-Match", tag)
	for _, ask := range []string{"bytes=-2", "bytes=0-3"} {
		if a := s.expect(200, "GET", "/data/a/c/0", "If-Range", tag, "Range", ask); a.body != "abcdefghij" {
			t.Errorf("%s of a changed object gives %q", ask, a.body)
		}
	}
}

func TestAbsentKeysAndOtherMethods(t *testing.T) {
	st := digits(t)
	s := start(t, st, Config{})
	for _, path := range []string{"/data/a/c/1", "/data/a", "/data/a/", "/data/", "/data", "/data/a/c/0/x", "/data/.zgroup", "/api/x", "/x.js"} {
		s.expect(404, "GET", path)
		s.expect(404, "HEAD", path)
	}
	for _, method := range []string{"PUT", "POST", "DELETE", "PATCH", "OPTIONS", "PROPFIND"} {
		for _, path := range []string{"/data/a/c/0", "/api/site", "/"} {
			if allow := s.expect(405, method, path).header.Get("Allow"); allow != "GET, HEAD" {
				t.Errorf("%s %s allows %q", method, path, allow)
			}
		}
	}
	if a := s.expect(200, "GET", "/data/a/c/0"); a.body != "0123456789" {
		t.Errorf("the object has become %q", a.body)
	}
}

// A reader takes 404 for the fill value, and a complete answer for the truth.
func TestFailuresAreNeitherAbsenceNorSuccess(t *testing.T) {
	st := digits(t)
	st.instead = func(_ context.Context, key string) (*store.Object, error) {
		if key == "cut" {
			body := io.MultiReader(strings.NewReader("012"), iotest.ErrReader(errors.New("reset")))
			return &store.Object{Body: io.NopCloser(body), Length: 10, Size: 10}, nil
		}
		return nil, map[string]error{"down": errors.New("/secret/path is down"), "denied": fs.ErrPermission}[key]
	}
	warned := make(chan error, 3)
	s := start(t, st, Config{Warn: func(err error) { warned <- err }})
	if a := s.expect(502, "GET", "/data/down"); strings.Contains(a.body, "secret") || !strings.Contains((<-warned).Error(), "secret") {
		t.Errorf("the reason belongs in the log alone, and the answer is %q", a.body)
	}
	s.expect(403, "GET", "/data/denied")
	if a, err := s.try(t.Context(), "GET", "/data/cut"); err == nil {
		t.Errorf("a body that was cut short arrives as %v", a)
	}
}

func TestDamagedZipEntryIsNotDelivered(t *testing.T) {
	var archive bytes.Buffer
	z := zip.NewWriter(&archive)
	for key, content := range map[string]string{"zarr.json": v3Group, "c": strings.Repeat("chunk", 1<<15)} {
		w, err := z.CreateHeader(&zip.FileHeader{Name: key})
		check(t, err)
		_, err = io.WriteString(w, content)
		check(t, err)
	}
	check(t, z.Close())
	st, err := zipstore.Open(t.Context(), storeOf(t, map[string]string{"z": strings.Replace(archive.String(), "chunk", "chonk", 1)}), "z")
	check(t, err)
	if a, err := start(t, st, Config{}).try(t.Context(), "GET", "/data/c"); err == nil && a.status == 200 {
		t.Error("an entry with a wrong CRC arrives whole")
	}
}

func TestNothingOutsideIsReachable(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"secret": "SECRET", "other/zarr.json": `{"zarr_format":3,"node_type":"group","attributes":{"a":"SECRET"}}`,
		"store/zarr.json": v3Group, "store/a/inside": "fine",
	} {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
	for name, target := range map[string]string{"file": "../secret", "absolute": filepath.Join(dir, "secret"), "folder": "../other", "near": "a/inside"} {
		if err := os.Symlink(target, filepath.Join(dir, "store", name)); err != nil {
			t.Skip(err)
		}
	}
	l, err := location.Open(t.Context(), filepath.Join(dir, "store"), location.Confined())
	check(t, err)
	s := start(t, l.Store, Config{})
	for path, status := range map[string]int{
		"/data/../secret": 400, "/data/a/../../secret": 400, "/data/%2e%2e/secret": 400, "/data/..%2fsecret": 400,
		"/data/..%5csecret": 400, "/data/%252e%252e%252fsecret": 400, "/data/a%2Finside": 400, "/data%2fa/inside": 400,
		"/data/" + filepath.ToSlash(dir) + "/secret": 404, "/data/a/inside%00": 404, "/../serve.go": 404,
		"/data/file": 403, "/data/absolute": 403, "/data/folder/zarr.json": 403,
		"/api/node?path=../other": 400, "/api/node?path=folder": 403, "/api/members?path=": 200,
		"/data/near": 200, "/data/zarr.json": 200,
	} {
		if a := s.expect(status, "GET", path); strings.Contains(a.body, "SECRET") {
			t.Errorf("%s gives %q", path, a.body)
		}
	}
}

func TestHostCheck(t *testing.T) {
	s := start(t, digits(t), Config{})
	for host, status := range map[string]int{
		"localhost": 200, "LOCALHOST:9": 200, "127.0.0.1:8080": 200, "[::1]:8080": 200,
		"example.org": 403, "localhost.example.org:8080": 403, "127.0.0.1.example.org": 403, "192.0.2.1": 403,
	} {
		for _, path := range []string{"/", "/api/site", "/data/a/c/0"} {
			s.expect(status, "GET", path, "Host", host)
		}
	}
}

func TestOtherOrigins(t *testing.T) {
	const friend, stranger = "https://friend.example", "https://stranger.example"
	for _, c := range []struct {
		origins      []string
		from, allows string
	}{
		{nil, friend, ""},
		{[]string{friend}, friend, friend},
		{[]string{friend}, stranger, ""},
		{[]string{"*"}, stranger, "*"},
	} {
		s := start(t, digits(t), Config{Origins: c.origins})
		preflight := 405
		if c.allows != "" {
			preflight = 204
		}
		for _, a := range []answer{
			s.expect(206, "GET", "/data/a/c/0", "Origin", c.from, "Range", "bytes=-1"),
			s.expect(404, "GET", "/data/a/c/1", "Origin", c.from),
			s.expect(preflight, "OPTIONS", "/data/a/c/0", "Origin", c.from, "Access-Control-Request-Method", "GET"),
		} {
			if got := a.header.Get("Access-Control-Allow-Origin"); got != c.allows {
				t.Errorf("%v: an answer with status %d allows %q", c, a.status, got)
			}
			if a.status == 204 && !strings.Contains(a.header.Get("Access-Control-Allow-Headers"), "Range") {
				t.Errorf("the preflight gives %v", a.header)
			}
		}
		if a := s.expect(403, "GET", "/api/site", "Origin", c.from, "Sec-Fetch-Site", "cross-site"); a.header.Get("Access-Control-Allow-Origin") != "" {
			t.Errorf("%v: the viewer's routes are shared", c)
		}
	}
	for text, want := range map[string]string{
		"*": "*", "HTTPS://A.example/": "https://a.example", "https://a.example:443": "https://a.example", "http://localhost:3000": "http://localhost:3000",
		"a.example": "", "https://a.example/app": "", "https://u@a.example": "", "null": "", "": "",
	} {
		if got, err := ParseOrigin(text); got != want || (err == nil) != (want != "") {
			t.Errorf("the origin %q is %q, %v", text, got, err)
		}
	}
}

func TestStoredPagesCannotRun(t *testing.T) {
	s := start(t, storeOf(t, map[string]string{"zarr.json": v3Group, "page.html": "<script></script>"}), Config{})
	h := s.expect(200, "GET", "/data/page.html").header
	if got := fmt.Sprint(h["Content-Type"], h["X-Content-Type-Options"]); got != "[application/octet-stream] [nosniff]" {
		t.Errorf("a stored page is served with %s", got)
	}
	for path, kind := range map[string]string{"/": "text/html", "/main.js": "text/javascript", "/style.css": "text/css", "/icon.svg": "image/svg+xml"} {
		if h := s.expect(200, "GET", path).header; !strings.HasPrefix(h.Get("Content-Type"), kind) || h.Get("Content-Security-Policy") != viewerPolicy {
			t.Errorf("%s is served with %v", path, h)
		}
	}
}

func TestShutdownLetsRequestsFinishAndCutsOffTheStuck(t *testing.T) {
	t.Parallel()
	st := digits(t)
	arrived, release := make(chan struct{}), make(chan struct{})
	st.instead = func(ctx context.Context, key string) (*store.Object, error) {
		switch key {
		case "a/c/0":
			arrived <- struct{}{}
			<-release
		case "stuck":
			arrived <- struct{}{}
			<-ctx.Done()
		}
		return nil, ctx.Err()
	}
	s := start(t, st, Config{})
	bodies, stopped := make(chan string), make(chan error)
	for _, key := range []string{"a/c/0", "stuck"} {
		go func() {
			a, _ := s.try(t.Context(), "GET", "/data/"+key)
			bodies <- a.body
		}()
		<-arrived
	}
	go func() { stopped <- s.stop() }()
	for err := error(nil); err == nil; {
		_, err = s.try(t.Context(), "GET", "/data/empty")
	}
	close(release)
	if body := <-bodies; body != "0123456789" {
		t.Errorf("the request under way gets %q", body)
	}
	<-bodies
	check(t, <-stopped)
}
