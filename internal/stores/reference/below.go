// Package reference reads objects that are byte ranges of other objects, as
// chunk manifests and kerchunk files describe them, and confines where they lead.
// It imports no concrete store.
package reference

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"strings"

	"github.com/zarr/zarr/store"
)

// Below returns the resolver that applies when the caller has allowed nothing:
// a reference reaches only what a relative path finds in s, below the folder
// that holds it. A refusal matches fs.ErrPermission.
//
// Whether symbolic links are followed is up to s.
func Below(s store.Store) store.Resolver {
	return func(_ context.Context, folder, ref string) (store.Store, string, error) {
		key, err := Join(folder, ref)
		if err != nil {
			return nil, "", fmt.Errorf("the reference %q: %w", redact(ref), err)
		}
		return s, key, nil
	}
}

// Join returns the key that a relative path names, if that lies below folder.
func Join(folder, ref string) (string, error) {
	if folder != "" && !store.ValidKey(folder) {
		return "", fmt.Errorf("its folder %q: %w", folder, fs.ErrInvalid)
	}
	key := path.Join(folder, ref)
	if ref == "" || key == folder || key == "." {
		return "", errNoObject
	}
	rest, inside := key, true
	if folder != "" {
		rest, inside = strings.CutPrefix(key, folder+"/")
	}
	if IsAbsolute(ref) || !inside || Climbs(rest) {
		return "", fmt.Errorf("it leads outside the folder that holds it; if you trust it, pass location.Allow with a prefix of its target: %w", fs.ErrPermission)
	}
	if !store.ValidKey(key) {
		return "", errNoObject
	}
	return key, nil
}

var errNoObject = errors.New("it names no object")

// IsAbsolute reports whether ref, which is not empty, is a URL, or an absolute path on any system.
func IsAbsolute(ref string) bool {
	ref = strings.ReplaceAll(ref, `\`, "/")
	return ref[0] == '/' || strings.Contains(ref, "://") || strings.HasPrefix(ref[1:], ":/")
}

// Climbs reports whether some server or file system could find a step up in a
// path: by decoding it once more, or by its own idea of a separator.
func Climbs(path string) bool {
	// No server decodes this often, and a bound keeps the work in proportion.
	for range 8 {
		for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' || r == '\\' }) {
			if stem, _, _ := strings.Cut(name, ";"); stem == ".." {
				return true
			}
		}
		decoded := unescape(path)
		if decoded == path {
			return false
		}
		path = decoded
	}
	return true
}

// unescape decodes the valid escapes in text and, like a lenient server, keeps the others.
func unescape(text string) string {
	var b strings.Builder
	for {
		i := strings.IndexByte(text, '%')
		if i < 0 || i+3 > len(text) {
			return b.String() + text
		}
		decoded, err := url.PathUnescape(text[i : i+3])
		next := i + 3
		if err != nil {
			decoded, next = "%", i+1
		}
		b.WriteString(text[:i] + decoded)
		text = text[next:]
	}
}

// redact leaves out the query and the user information of a URL.
func redact(ref string) string {
	scheme, rest, isURL := strings.Cut(ref, "://")
	if !isURL {
		return ref
	}
	query := strings.IndexByte(rest+"?", '?')
	user := strings.LastIndexByte(rest, '@') + 1
	if user > query {
		return scheme + "://..."
	}
	return scheme + "://" + rest[user:query]
}
