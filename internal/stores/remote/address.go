package remote

import (
	"net/url"
	"path"
	"strings"
)

// WebAddress returns the address of a folder on a web server.
func WebAddress(u *url.URL) string {
	return u.Scheme + "://" + host(u) + strings.TrimSuffix(path.Clean("/"+u.Path), "/")
}

// BucketAddress returns the address of the bucket that name, such as "s3://bucket",
// means at an endpoint: "s3://bucket@host:9000". The endpoint is "" for a service
// that has one set of buckets for all. If it is no URL, the address is "".
func BucketAddress(name, endpoint string) string {
	if endpoint == "" {
		return name
	}
	if !strings.Contains(endpoint, "://") {
		endpoint = "http://" + endpoint
	}
	u, err := url.Parse(endpoint)
	if err != nil {
		return ""
	}
	// A slash would make the endpoint's path pass for a folder in the bucket.
	return name + "@" + host(u) + strings.ReplaceAll(strings.TrimRight(u.Path, "/"), "/", ";")
}

// host returns the host and port of u in one spelling.
func host(u *url.URL) string {
	usual := ":80"
	if u.Scheme == "https" {
		usual = ":443"
	}
	host := strings.TrimSuffix(strings.ToLower(u.Host), usual)
	if strings.EqualFold(u.Hostname(), "localhost") {
		return "127.0.0.1" + strings.TrimPrefix(host, "localhost")
	}
	return host
}
