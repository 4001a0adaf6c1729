package location

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/stores/remote"
)

// A place is a path or URL taken apart, so that places can be compared name by name.
type place struct {
	scheme string   // file, http, https, s3, gs or az
	host   string   // or the bucket, or the volume of a file
	names  []string // none of them "", "." or ".."

	// For a web server only.
	spelled []string // the first names as the URL had them, since a signature may cover their spelling
	user    *url.Userinfo
	query   string
}

// A scheme has two letters or more, which tells it from a Windows drive.
var (
	schemeAnywhere = regexp.MustCompile(`([a-zA-Z][a-zA-Z0-9+.-]+)://`)
	schemePrefix   = regexp.MustCompile(`^` + schemeAnywhere.String())
)

// parse takes a path or URL apart. Its errors repeat nothing that could be a secret.
func parse(text string) (place, error) {
	if path, local, err := localPath(text); err != nil {
		return place{}, err
	} else if local {
		return parsePath(path)
	}
	match := schemePrefix.FindStringSubmatch(text)
	switch scheme, rest := strings.ToLower(match[1]), text[len(match[0]):]; scheme {
	case "http", "https":
		return parseWeb(text)
	case "s3", "gs", "az":
		return parseBucket(scheme, rest)
	case "gcs": // as fsspec writes it into references
		return parseBucket("gs", rest)
	default:
		return place{}, fmt.Errorf("%s:// is not one of file, http, https, s3, gs and az: %w", scheme, errors.ErrUnsupported)
	}
}

// localPath returns the path that text is, or that it names as a file URL. local is false for any other URL.
func localPath(text string) (path string, local bool, err error) {
	text = withHost(text)
	switch match := schemePrefix.FindStringSubmatch(text); {
	case match != nil && strings.EqualFold(match[1], "file"):
		path, err = fileURLPath(text[len(match[0]):], runtime.GOOS == "windows")
		return path, true, err
	case match != nil:
		return "", false, nil
	case schemeAnywhere.MatchString(text):
		// As a path, "simplecache::https://host/a?token" would put its token into messages and folder names.
		return "", false, fmt.Errorf("a URL has to start with its scheme, and cannot be chained: %w", errors.ErrUnsupported)
	}
	return text, true, nil
}

// withHost turns "file:/path", which is a valid URL, into the usual "file:///path".
func withHost(text string) string {
	start := address.Mistyped(text)
	if path := text[len(start):]; strings.EqualFold(start, "file:") && strings.HasPrefix(path, "/") {
		return start + "//" + path
	}
	return text
}

func parsePath(path string) (place, error) {
	if path == "" {
		return place{}, errors.New("the location is empty")
	}
	path, err := address.Abs(path)
	if err != nil {
		return place{}, err
	}
	return filePlace(path), nil
}

// filePlace takes an absolute path apart.
func filePlace(path string) place {
	volume := filepath.VolumeName(path)
	return place{scheme: "file", host: volume}.join(filepath.ToSlash(path[len(volume):]))
}

// fileURLPath returns the path, with forward slashes, that follows "file://".
func fileURLPath(rest string, windows bool) (string, error) {
	// Many programs paste a path in as it is, so a stray "%" is part of a name.
	if decoded, err := url.PathUnescape(rest); err == nil {
		rest = decoded
	}
	host, path, _ := strings.Cut(rest, "/")
	local := host == "" || strings.EqualFold(host, "localhost")
	switch {
	case windows && hasDrive(rest):
		return rest, nil
	case windows && local && hasDrive(path):
		return path, nil
	case local:
		return "/" + path, nil
	case windows:
		return "//" + rest, nil
	}
	return "", errors.New("a file URL needs an absolute path, as in file:///data/a.zarr")
}

func hasDrive(path string) bool { return len(path) >= 2 && path[1] == ':' }

func parseWeb(text string) (place, error) {
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" {
		return place{}, errors.New("not a valid URL")
	}
	p := place{scheme: u.Scheme, host: remote.Host(u), user: u.User, query: u.RawQuery}
	for spelled := range strings.SplitSeq(u.EscapedPath(), "/") {
		switch name, _ := url.PathUnescape(spelled); name { // EscapedPath is always valid
		case "", ".":
		case "..":
			p = p.parent()
		default:
			p.names, p.spelled = append(p.names, name), append(p.spelled, spelled)
		}
	}
	return p, nil
}

// parseBucket takes the path literally, as the vendors' own commands do.
func parseBucket(scheme, rest string) (place, error) {
	bucket, path, _ := strings.Cut(rest, "/")
	// A secret key may hold a slash, and its start would then pass for a tenant's bucket.
	if strings.Contains(bucket, "@") || strings.Contains(rest, "?") || strings.Contains(bucket, ":") && strings.Contains(path, "@") {
		return place{}, fmt.Errorf("credentials and queries have no place in %s:// URLs; set them in the environment", scheme)
	}
	check := remote.CheckBucket
	if scheme == "s3" {
		check = remote.CheckTenantsBucket
	}
	if err := check(bucket); err != nil {
		return place{}, err
	}
	return place{scheme: scheme, host: bucket}.join(path), nil
}

func (p place) isFile() bool { return p.scheme == "file" }

func (p place) isWeb() bool { return p.scheme == "http" || p.scheme == "https" }

// head returns the place that the first n names lead to.
func (p place) head(n int) place {
	p.names, p.spelled = slices.Clip(p.names[:n]), slices.Clip(p.spelled[:min(n, len(p.spelled))])
	return p
}

// parent returns the folder above p. The top is its own parent.
func (p place) parent() place { return p.head(max(len(p.names)-1, 0)) }

// name returns the last name, or "" at the top.
func (p place) name() string {
	if len(p.names) == 0 {
		return ""
	}
	return p.names[len(p.names)-1]
}

// join follows a path of names with forward slashes.
func (p place) join(path string) place {
	p = p.head(len(p.names))
	for name := range strings.SplitSeq(path, "/") {
		switch name {
		case "", ".":
		case "..":
			p = p.parent()
		default:
			p.names = append(p.names, name)
		}
	}
	return p
}

func (p place) sameOrigin(q place) bool {
	return p.scheme == q.scheme && p.sameName(p.host, q.host)
}

func (p place) sameName(a, b string) bool {
	return a == b || runtime.GOOS == "windows" && p.isFile() && strings.EqualFold(a, b)
}

// contains reports whether q is p or lies below it.
func (p place) contains(q place) bool {
	return p.sameOrigin(q) && len(q.names) >= len(p.names) && slices.EqualFunc(p.names, q.names[:len(p.names)], p.sameName)
}

// key returns the path from p to q, which p contains.
func (p place) key(q place) string { return strings.Join(q.names[len(p.names):], "/") }

// String returns the path, or the URL without its secrets.
func (p place) String() string {
	if p.isFile() {
		return p.host + filepath.FromSlash("/"+strings.Join(p.names, "/"))
	}
	var b strings.Builder
	b.WriteString(p.scheme + "://" + p.host)
	for i, name := range p.names {
		if i < len(p.spelled) {
			name = p.spelled[i]
		} else if p.isWeb() {
			name = remote.EscapePath(name)
		}
		b.WriteString("/" + name)
	}
	return b.String()
}

// secretURL returns the URL of a place on a web server, with its secrets.
func (p place) secretURL() string {
	text := p.String()
	if p.user != nil {
		text = strings.Replace(text, "://", "://"+p.user.String()+"@", 1)
	}
	if p.query != "" {
		text += "?" + p.query
	}
	return text
}

// withSecretsOf gives p those secrets of q that it lacks, if both are on one server.
func (p place) withSecretsOf(q place) place {
	if p.sameOrigin(q) {
		p.user, p.query = cmp.Or(p.user, q.user), cmp.Or(p.query, q.query)
	}
	return p
}

// real returns p with its symbolic links resolved.
func (p place) real() place {
	if !p.isFile() {
		return p
	}
	return filePlace(address.Real(p.String()))
}

// address returns the address of a file or folder, and for any other place a URL in the form of one.
func (p place) address() string {
	if p.isFile() {
		return address.OfAbs(p.String())
	}
	return address.Join(p.scheme+"://"+p.host, strings.Join(p.names, "/"))
}
