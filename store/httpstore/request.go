package httpstore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"strings"

	"github.com/zarr/zarr/internal/stores/remote"
	"github.com/zarr/zarr/store"
)

const maxRedirects = 10

// A server sends single requests.
type server struct {
	base   string
	query  string
	user   *url.Userinfo
	header http.Header
	client http.Client
}

func newServer(base string, u *url.URL, o options) *server {
	s := &server{base: base, query: strings.ReplaceAll(u.RawQuery, " ", "%20"), user: u.User, header: o.header, client: *o.client}
	theirs := o.client.CheckRedirect
	s.client.CheckRedirect = func(req *http.Request, via []*http.Request) error {
		if err := s.redirect(req, via); err != nil || theirs == nil {
			return err
		}
		return theirs(req, via)
	}
	return s
}

func (s *server) Fetch(ctx context.Context, key string, r store.Range, version store.Version) (*remote.Answer, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, s.base+"/"+remote.EscapePath(key), nil)
	if err != nil {
		return nil, err
	}
	req.URL.RawQuery = s.query
	req.Header = s.header.Clone()
	if s.user != nil {
		password, _ := s.user.Password()
		req.SetBasicAuth(s.user.Username(), password)
	}
	// A compressed response has other offsets, and often another ETag.
	req.Header.Set("Accept-Encoding", "identity")
	if r != (store.Range{}) {
		req.Header.Set("Range", "bytes="+r.String())
	}
	// A weak ETag never satisfies If-Match. Every version is compared on arrival anyway.
	if strings.HasPrefix(string(version), `"`) {
		req.Header.Set("If-Match", string(version))
	}

	resp, err := s.client.Do(req) //nolint:bodyclose // the answer owns it
	if errors.Is(err, errFolder) {
		return nil, errFolder
	} else if err != nil {
		return nil, remote.Failure(err)
	}
	if err := check(resp); err != nil {
		_ = remote.Discard(resp.Body, resp.ContentLength)
		return nil, err
	}
	a := &remote.Answer{
		Body:         resp.Body,
		Length:       resp.ContentLength,
		ContentRange: resp.Header.Get("Content-Range"),
		Encoding:     strings.Join(resp.Header.Values("Content-Encoding"), ","),
		Version:      store.Version(resp.Header.Get("ETag")),
		ETag:         resp.Header.Get("ETag"),
		Modified:     resp.Header.Get("Last-Modified"),
		Date:         resp.Header.Get("Date"),
		// Azure does not announce its ranges to a client that names no API version.
		HasRanges: resp.Header.Get("Accept-Ranges") == "bytes" || resp.Header.Get("X-Ms-Blob-Type") != "",
	}
	a.LastModified, _ = http.ParseTime(a.Modified)
	if a.Encoding != "" && strings.HasPrefix(string(a.Version), `"`) {
		a.Version = "W/" + a.Version // servers that compress seldom match the tag that they made up for it
	}
	return a, nil
}

func check(resp *http.Response) error {
	switch resp.StatusCode {
	case http.StatusOK, http.StatusNonAuthoritativeInfo:
		return nil
	case http.StatusPartialContent:
		if resp.Header.Get("Content-Range") == "" {
			return errors.New("the server sent part of the object without a Content-Range")
		}
		return nil
	case http.StatusNotFound, http.StatusGone:
		return remote.StatusIs(fs.ErrNotExist, resp.StatusCode, "")
	}
	return remote.Status(resp.StatusCode, "", resp.Header)
}

var errFolder = fmt.Errorf("it is a folder: %w", fs.ErrNotExist)

// redirect keeps the credentials with their origin, and away from any other.
func (s *server) redirect(req *http.Request, via []*http.Request) error {
	first := via[0].URL
	switch {
	case len(via) >= maxRedirects:
		return fmt.Errorf("%w after %d others", remote.ErrRedirect, maxRedirects)
	case req.URL.Path == via[len(via)-1].URL.Path+"/":
		// What follows is an index page, which must not be taken for an object.
		return errFolder
	}
	req.Header.Del("Referer") // it would hold the query
	if req.URL.Scheme == first.Scheme && strings.EqualFold(req.URL.Host, first.Host) {
		if req.URL.RawQuery == "" {
			req.URL.RawQuery = s.query
		}
		return nil
	}
	req.Header.Del("Authorization")
	for name := range s.header {
		req.Header.Del(name)
	}
	return nil
}
