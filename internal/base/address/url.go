package address

import (
	"fmt"
	"io/fs"
	"regexp"
	"strings"
)

var (
	// A scheme has two letters or more, which tells it from a Windows drive. fsspec chains several with "::".
	urlStart = regexp.MustCompile(`^(?:[a-zA-Z0-9+.-]+::)*([a-zA-Z][a-zA-Z0-9+.-]+)://`)

	mistypedStart = regexp.MustCompile(`^(?i:s3|gs|gcs|az|https?|file):`)
)

// Mistyped returns the start of path, such as "s3:", if path was probably meant as
// a URL and lacks the two slashes. Otherwise it returns "".
func Mistyped(path string) string {
	start := mistypedStart.FindString(path)
	if strings.HasPrefix(path[len(start):], "//") {
		return ""
	}
	return start
}

// CheckPath refuses a URL, and what looks like a mistyped one, where a local path
// is wanted: it would make a folder such as "s3:". The error matches
// [fs.ErrInvalid], and repeats only the scheme, since the rest may hold a secret.
func CheckPath(path string) error {
	if start := Mistyped(path); start != "" {
		return notAPath(fmt.Sprintf("it looks like a mistyped URL: write %s, or ./%s for a local folder of that name", example(start), start))
	}
	if match := urlStart.FindStringSubmatch(path); match != nil {
		return notAPath(fmt.Sprintf("expected a local path, not a URL that starts with %s://", match[1]))
	}
	return nil
}

func example(start string) string {
	start = strings.ToLower(start)
	switch start {
	case "file:":
		return "file:///path"
	case "http:", "https:":
		return start + "//host/path"
	case "az:":
		return "az://container/path"
	}
	return start + "//bucket/path"
}

type notAPath string

func (e notAPath) Error() string { return string(e) }

func (notAPath) Unwrap() error { return fs.ErrInvalid }
