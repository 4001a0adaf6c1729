package references

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/stores/reference"
)

// A target is a file that chunks lie in.
type target struct {
	address string
	quoted  jsondoc.Value // its path or URL
	checked bool          // against the folder of the references
}

// targets names the files of one part. Chunks that follow each other mostly share a file, or its folder.
type targets struct {
	given            string
	last             *target
	folder, resolved string
}

// of returns the file at a place, if another program could find it. It is named by its address, which has no secret.
func (t *targets) of(p reference.Place) (*target, error) {
	caps := p.Store.Capabilities()
	at := address.Join(caps.Address, p.Key)
	if t.last != nil && at == t.given {
		return t.last, nil
	}
	// Readers go by a folder's real path, whichever link has led them to the references.
	folder, name := meta.Split(at)
	if folder != t.folder {
		t.folder, t.resolved = folder, address.Resolved(folder)
	}
	resolved := address.Join(t.resolved, name)
	text, local := urlOf(resolved)
	inArchive := caps.List && !caps.Write // as neither a web server nor a bucket is
	if local {
		_, err := os.Stat(filepath.FromSlash(text))
		if inArchive = inArchive && err != nil; err != nil && !inArchive {
			return nil, err
		}
	}
	switch {
	case text == "":
		return nil, fault.Refusal("it lies in a store that has no path or URL for a reference to name")
	case inArchive:
		return nil, fault.Refusal(fmt.Sprintf("%s lies inside a zip file or the like, where no reference can name it: unpack that first", text))
	case !utf8.ValidString(text):
		return nil, fault.Refusal(fmt.Sprintf("the path %q is not UTF-8, so JSON cannot hold it", text))
	}
	t.given, t.last = at, &target{address: resolved, quoted: jsondoc.Of(text)}
	return t.last, nil
}

// urlOf returns an address as both fsspec and this library take it, or "" if they take none like it.
// A local path is absolute, since fsspec follows any other from its working folder, and has no
// scheme, since they differ on the escapes after "file://".
func urlOf(at string) (text string, local bool) {
	scheme, rest, _ := strings.Cut(at, "://")
	host, path, _ := strings.Cut(rest, "/")
	switch scheme {
	case "file":
		if filepath.VolumeName(path) != "" {
			return path, true
		}
		return rest, true
	case "http", "https":
		// Servers differ on whether a bare "+" is a space.
		return strings.ReplaceAll((&url.URL{Scheme: scheme, Host: host, Path: "/" + path}).String(), "+", "%2B"), false
	case "s3", "gs", "az":
		bucket, _, _ := strings.Cut(host, "@") // the endpoint is a setting of the reader's
		return scheme + "://" + bucket + "/" + path, false
	}
	return "", false
}

// commonFolder returns the address of the nearest folder that holds two others, or a if none does.
func commonFolder(a, b string) string {
	for folder := a; strings.Contains(folder, "://"); folder, _ = meta.Split(folder) {
		if meta.Contains(folder, b) {
			return folder
		}
	}
	return a
}
