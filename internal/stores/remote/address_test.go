package remote

import (
	"net/url"
	"testing"
)

func TestBucketAddress(t *testing.T) {
	for endpoint, want := range map[string]string{
		"":                                  "s3://b",
		"http://127.0.0.1:9000":             "s3://b@127.0.0.1:9000",
		"localhost:9000/":                   "s3://b@127.0.0.1:9000",
		"https://u:SECRET@Host.example:443": "s3://b@host.example",
		"http://host.example/acc/?SECRET":   "s3://b@host.example;acc",
		"http://u:SECRET/x@host.example":    "",
	} {
		if got := BucketAddress("s3://b", endpoint); got != want {
			t.Errorf("%q gives %q, want %q", endpoint, got, want)
		}
	}
}

func TestWebAddress(t *testing.T) {
	for text, want := range map[string]string{
		"http://host.example/":                              "http://host.example",
		"https://u:SECRET@Host.example:443/a%20b/c/?SECRET": "https://host.example/a b/c",
		"https://host.example:80/a/../b#SECRET":             "https://host.example:80/b",
	} {
		u, err := url.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		if got := WebAddress(u); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}
