package remote

import (
	"net/url"
	"path"
	"strings"
)

// WebAddress returns the address of a folder on a web server.
func WebAddress(u *url.URL) string {
	return u.Scheme + "://" + addressHost(u) + strings.TrimSuffix(path.Clean("/"+u.Path), "/")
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
	return name + "@" + addressHost(u) + strings.ReplaceAll(strings.TrimRight(u.Path, "/"), "/", ";")
}

// Host returns the host of u in lower case, with its port unless that is the usual one.
func Host(u *url.URL) string {
	usual := ":80"
	if u.Scheme == "https" {
		usual = ":443"
	}
	return strings.TrimSuffix(strings.ToLower(u.Host), usual)
}

// addressHost is [Host] with one spelling for this machine.
func addressHost(u *url.URL) string {
	if strings.EqualFold(u.Hostname(), "localhost") {
		return "127.0.0.1" + strings.TrimPrefix(Host(u), "localhost")
	}
	return Host(u)
}

// EscapePath encodes all of a path but its slashes. That is more than a URL needs, since
// services differ on whether a bare "+" is a space.
func EscapePath(path string) string {
	path = strings.ReplaceAll(url.QueryEscape(path), "+", "%20")
	return strings.ReplaceAll(path, "%2F", "/")
}
