package httpstore

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/zarr/zarr/internal/stores/trace"
	"github.com/zarr/zarr/store"
)

const query = "a=1&sig=SECRET%2B"

func withSecrets(url string) string {
	return strings.Replace(url, "://", "://user:SECRET@", 1) + "/data?" + query
}

func TestSecretsGoWithEveryRequest(t *testing.T) {
	data := noise(1000)
	server := serve(t, data, status(500), status(400), honest, status(307, "Location", "/moved"), cutAfter(10, honest), honest)
	wantBytes(t, open(t, withSecrets(server.URL), Header("X-Key", "SECRET")), store.Range{Offset: -68}, data)
	server.wantRanges(t, "-68 -68 0-0 932-999 932-999 942-999")
	for i, r := range server.seen() {
		if _, password, _ := r.BasicAuth(); r.URL.RawQuery != query || password != "SECRET" || r.Header.Get("X-Key") != "SECRET" {
			t.Errorf("request %d is for %s with %v", i, r.RequestURI, r.Header)
		}
	}
}

func TestSecretsStayWithTheirOrigin(t *testing.T) {
	data := noise(1000)
	other := serve(t, data, honest)
	server := serve(t, data, status(http.StatusFound, "Location", other.URL+"/k"))
	wantBytes(t, open(t, withSecrets(server.URL), Header("X-Key", "SECRET")), store.Range{Offset: 5}, data)
	other.wantRanges(t, "5-")
	r := other.seen()[0]
	if text := fmt.Sprint(r.RequestURI, r.Header); strings.Contains(text, "SECRET") || strings.Contains(text, "Authorization") {
		t.Errorf("the other origin gets %s", text)
	}
}

func TestSecretsStayOutOfErrorsAndTraces(t *testing.T) {
	for name, answer := range map[string]quirk{
		"403": status(403), "404": status(404), "500": status(500),
		"reset":          raw(""),
		"short":          cutAfter(10, honest),
		"no HTTP":        raw("$URI\r\n\r\n"),
		"bad header":     raw("HTTP/1.1 200 OK\r\n$URI\r\n\r\n"),
		"endless moves":  status(302, "Location", "/again?"+query),
		"bad redirect":   status(302, "Location", "/%zz?"+query),
		"quote in query": status(302, "Location", `/%zz?a="b c"&`+query),
	} {
		t.Run(name, func(t *testing.T) {
			var log strings.Builder
			s := trace.Wrap(open(t, withSecrets(serve(t, noise(1000), answer).URL)), &log)
			_, _, err := get(t, s, "a/k", store.GetOptions{})
			if text := fmt.Sprintf("%+v\n%s", err, &log); err == nil || strings.Contains(text, "SECRET") || strings.Count(text, "a/k") < 2 {
				t.Errorf("the error and the trace are\n%s", text)
			}
		})
	}
	for _, url := range []string{"http://[::1", "ftp://127.0.0.1", "http://127.0.0.1:port", "http://"} {
		if _, err := Open(withSecrets(url)); err == nil || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("Open(%q) gives %v", url, err)
		}
	}
}
