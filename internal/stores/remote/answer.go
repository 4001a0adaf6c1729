package remote

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/stores/retry"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// An Answer is a successful response to a read, as the server gave it.
type Answer struct {
	Body   io.ReadCloser
	Length int64 // of the body; negative if the server does not say

	ContentRange string // "" if the body is the whole object
	Encoding     string // the Content-Encoding

	Version  store.Version
	Modified string // with the size, it stands in for an absent Version
	Date     string // by the same clock

	// These two are passed on, as in store.Object, and decide nothing here.
	ETag         string
	LastModified time.Time

	CRC32C *uint32 // of the whole object, if the server gives it

	// HasRanges says that the server claims to honour ranges.
	HasRanges bool
}

// version returns the version of the object, which has the given size.
func (a *Answer) version(size int64) store.Version {
	if a.Version != "" || a.Modified == "" {
		return a.Version
	}
	return store.Version(fmt.Sprintf("%s; %d", a.Modified, size))
}

// recent reports whether the object was changed in the second of the answer. Many servers
// make their ETags from that second too.
func (a *Answer) recent() bool { return a.Modified != "" && a.Modified == a.Date }

// strong reports whether the version will differ for any other content. An ETag is often made
// from the time of change, so that time has to be past, and no placeholder such as archives and
// reproducible builds give their files, in 1970, 1980, 1985 or 2000.
func (a *Answer) strong() bool {
	if a.Version == "" || strings.HasPrefix(string(a.Version), "W/") {
		return false
	} else if a.Modified == "" {
		return true
	}
	modified, _ := http.ParseTime(a.Modified)
	now, _ := http.ParseTime(a.Date)
	return modified.Year() > 2000 && modified.Before(now)
}

// ListedETag returns the version for an ETag in a listing. Some services, Azure among
// them, leave out there the quotes that it has in the header of a Get.
func ListedETag(etag string) store.Version {
	if etag != "" && !strings.HasSuffix(etag, `"`) {
		etag = `"` + etag + `"`
	}
	return store.Version(etag)
}

// sameVersion compares versions, of which a proxy may have marked one as a weak ETag.
func sameVersion(a, b store.Version) bool {
	return strings.TrimPrefix(string(a), "W/") == strings.TrimPrefix(string(b), "W/")
}

// compressed reports whether the body is gzip. Words that name no compression
// are passed over, since uploaders leave such things as "UTF-8" there.
func (a *Answer) compressed() (gzipped bool, err error) {
	for word := range strings.SplitSeq(strings.ToLower(a.Encoding), ",") {
		word = strings.TrimSpace(word)
		switch word {
		case "gzip", "x-gzip":
			gzipped = true
		case "br", "zstd", "deflate", "compress":
			return false, fmt.Errorf("the server sent Content-Encoding %s, which was not asked for", word)
		}
	}
	return gzipped, nil
}

// span parses the Content-Range. size is negative if the server does not know it.
func (a *Answer) span() (offset, length, size int64, err error) {
	bounds, total, _ := strings.Cut(strings.TrimPrefix(a.ContentRange, "bytes "), "/")
	if total == "*" {
		return 0, 0, -1, nil
	}
	from, to, _ := strings.Cut(bounds, "-")
	first, err1 := strconv.ParseInt(from, 10, 64)
	last, err2 := strconv.ParseInt(to, 10, 64)
	size, err3 := strconv.ParseInt(total, 10, 64)
	if errors.Join(err1, err2, err3) == nil {
		if size == 0 && a.Length <= 0 {
			return 0, 0, 0, nil // some servers spell out a range of an empty object
		}
		// Azurite spells out an empty range at the end of any object.
		length = last - first + 1
		if (first <= last || first == size && length == 0) && last < size && (a.Length < 0 || a.Length == length) {
			return first, length, size, nil
		}
	}
	return 0, 0, 0, fmt.Errorf("the server sent an impossible Content-Range, %.60q", a.ContentRange)
}

// buffer reads a body whose length shows only at its end.
func (a *Answer) buffer(ctx context.Context, gzipped bool, limit int64) ([]byte, error) {
	defer a.Body.Close()
	var r io.Reader = progressReader{ctx, a.Body}
	if gzipped {
		z, err := gzip.NewReader(r)
		if err != nil {
			return nil, brokenBody(err)
		}
		r = z
	}
	data, err := io.ReadAll(io.LimitReader(r, limit))
	if err != nil {
		return nil, brokenBody(err)
	}
	switch n, err := io.ReadFull(r, make([]byte, 1)); {
	case n > 0:
		return nil, fault.Limit("the size of an object that the server sends without its length", limit)
	case !errors.Is(err, io.EOF):
		return nil, brokenBody(err)
	}
	return data, nil
}

// brokenBody returns the error for a body that could not be read to its end.
func brokenBody(err error) error {
	return &retry.Transient{Err: errors.New("reading the body: " + Scrub(storekit.Early(err).Error()))}
}

type progressReader struct {
	ctx context.Context
	r   io.Reader
}

func (p progressReader) Read(b []byte) (int, error) {
	n, err := p.r.Read(b)
	retry.Progress(p.ctx)
	return n, err
}

// memoryBody is a body that has arrived in full.
type memoryBody struct{ *bytes.Reader }

func (memoryBody) Close() error { return nil }

// cutBody is the start of a longer body.
type cutBody struct {
	io.LimitedReader
	whole io.ReadCloser
	after int64 // how much follows the part that is wanted
}

func (c *cutBody) Close() error { return Discard(c.whole, c.N+c.after) }

// drainLimit is how many unwanted bytes are cheaper to read than a connection is to replace.
const drainLimit = 64 << 10

// Discard closes a body that has rest bytes left, or a negative number if that
// is unknown. It reads a short one first, which keeps its connection open.
func Discard(body io.ReadCloser, rest int64) error {
	if rest <= drainLimit && body != http.NoBody {
		_, _ = io.CopyN(io.Discard, body, drainLimit+1)
	}
	return body.Close()
}
