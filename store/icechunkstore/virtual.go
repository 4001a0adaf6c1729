package icechunkstore

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/store"
)

// Errors here never repeat a URL, which may hold a token.

// bucketSchemes has our name for each of Icechunk's.
var bucketSchemes = map[string]string{
	"s3": "s3", "tigris": "s3", "gs": "gs", "gcs": "gs", "az": "az", "azure": "az", "abfs": "az",
}

// virtualURL returns the location of a virtual chunk as a resolver takes it. Icechunk
// escapes a bucket's key as in any URL, while we take it literally.
func virtualURL(h history, location string) (string, error) {
	if rest, relative := strings.CutPrefix(location, "vcc://"); relative {
		name, path, _ := strings.Cut(rest, "/")
		prefix, err := h.container(name)
		if err != nil {
			return "", err
		}
		location = strings.TrimSuffix(prefix, "/") + "/" + path
	}
	scheme, rest, isURL := strings.Cut(location, "://")
	if !isURL {
		return "", errors.New("its location is no URL")
	}
	ours, isBucket := bucketSchemes[scheme]
	if !isBucket {
		return location, nil
	}
	if end := strings.IndexAny(rest, "?#"); end >= 0 {
		rest = rest[:end]
	}
	if decoded, err := url.PathUnescape(rest); err == nil {
		rest = decoded
	}
	// S3 can have such keys, and a path that is tidied would lead to another object.
	if !store.ValidKey(rest) {
		return "", fault.Refusal(`its key has an empty name, "." or ".."`)
	}
	return ours + "://" + rest, nil
}

var errModified = errors.New("the file of this virtual chunk has changed since it was referenced")

// hasETag returns the check that a file has the recorded ETag.
func hasETag(recorded string) func(*store.Object) error {
	bare := func(etag string) string { return strings.Trim(strings.TrimPrefix(etag, "W/"), `"`) }
	return func(file *store.Object) error {
		want := bare(recorded)
		if file.ETag != "" {
			if got := bare(file.ETag); got != want {
				return fmt.Errorf("%w: its ETag is %.100q, not %.100q", errModified, got, want)
			}
			return nil
		}
		// Icechunk makes the ETag of a local file from its inode, its time and its size.
		var inode, microseconds, size int64
		if _, err := fmt.Sscanf(want, "%x-%x-%x", &inode, &microseconds, &size); err != nil || file.Modified.IsZero() {
			return errors.New("the file of this virtual chunk has no ETag to compare with the one that is recorded")
		} else if microseconds != file.Modified.UnixMicro() || size != file.Size {
			return fmt.Errorf("%w: its time or size is not that of the ETag %.100q", errModified, want)
		}
		return nil
	}
}

// unchangedSince returns the check that a file is no newer than the recorded second.
func unchangedSince(second int64) func(*store.Object) error {
	return func(file *store.Object) error {
		switch {
		case file.Modified.IsZero():
			return errors.New("the file of this virtual chunk has no date to compare with the one that is recorded")
		case file.Modified.Unix() > second:
			return fmt.Errorf("%w: it is dated %s, after %s", errModified,
				file.Modified.UTC().Format(time.RFC3339), time.Unix(second, 0).UTC().Format(time.RFC3339))
		}
		return nil
	}
}
