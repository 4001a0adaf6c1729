package gcsstore

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/zarr/zarr/internal/stores/remote"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

const binaryType = "application/octet-stream"

// A resource describes an object.
type resource struct {
	Name        string            `json:"name"`
	ContentType string            `json:"contentType"`
	Checksum    string            `json:"crc32c"`
	Metadata    map[string]string `json:"metadata,omitempty"`
}

func (r *resource) json() []byte {
	text, _ := json.Marshal(r) // it has only strings
	return text
}

// confirm compares the object that an upload has made with the one that was announced. Google's own
// service has done that before it stored anything, but an emulator may not.
func (r *resource) confirm(resp *http.Response) error {
	var stored resource
	_ = json.NewDecoder(io.LimitReader(resp.Body, maxAnswer)).Decode(&stored) // the status says that it is stored
	if stored.Checksum != "" && stored.Checksum != r.Checksum {
		return errors.New("the server has stored other bytes than it was sent")
	}
	return nil
}

// insert returns a request, still without a body, for an upload of the given type.
func (d *driver) insert(ctx context.Context, uploadType, key string, value *io.SectionReader, cond store.Condition, tag string) (*http.Request, *resource, error) {
	query, err := only(cond)
	if err != nil {
		return nil, nil, err
	}
	query.Set("uploadType", uploadType)
	query.Set("name", key)
	// Sent ahead, the checksum makes the service refuse damaged data.
	sum, err := checksumOf(storekit.Content(value))
	if err != nil {
		return nil, nil, err
	}
	req, err := d.request(ctx, http.MethodPost, "/upload"+api+d.objects(), query)
	return req, &resource{key, binaryType, sum, remote.Metadata(tag)}, err
}

func (d *driver) Put(ctx context.Context, key string, value *io.SectionReader, cond store.Condition, tag string) error {
	req, object, err := d.insert(ctx, "multipart", key, value, cond, tag)
	if err != nil {
		return err
	}
	// The parts are framed here, since mime/multipart would need a copy of the value, or a pipe and no length.
	boundary := rand.Text()
	head := fmt.Sprintf("--%s\r\nContent-Type: %s\r\n\r\n%s\r\n--%[1]s\r\nContent-Type: %[4]s\r\n\r\n", boundary, jsonType, object.json(), binaryType)
	tail := "\r\n--" + boundary + "--\r\n"
	req.Header.Set("Content-Type", "multipart/related; boundary="+boundary)
	setBody(req, int64(len(head)+len(tail))+value.Size(), func() io.Reader {
		return io.MultiReader(strings.NewReader(head), storekit.Content(value), strings.NewReader(tail))
	})
	resp, err := d.send(req) //nolint:bodyclose // Discard does
	if err != nil {
		return err
	}
	defer remote.Discard(resp.Body, 0) //nolint:errcheck // all that matters has been read
	return object.confirm(resp)
}

// A session is a resumable upload. Its address is as good as a credential.
type session struct {
	*client
	address *url.URL
	object  *resource
	size    int64
}

func (d *driver) Start(ctx context.Context, key string, value *io.SectionReader, cond store.Condition, tag string) (remote.Session, error) {
	req, object, err := d.insert(ctx, "resumable", key, value, cond, tag)
	if err != nil {
		return nil, err
	}
	setJSON(req, object.json())
	req.Header.Set("X-Upload-Content-Type", binaryType)
	req.Header.Set("X-Upload-Content-Length", strconv.FormatInt(value.Size(), 10))
	resp, err := d.send(req) //nolint:bodyclose // Discard does
	if err != nil {
		return nil, err
	}
	_ = remote.Discard(resp.Body, resp.ContentLength)
	address, err := resp.Location()
	if err != nil {
		return nil, errors.New("the server gave no address for the upload")
	}
	return &session{d.client, address, object, value.Size()}, nil
}

func (s *session) Send(ctx context.Context, offset int64, piece *io.SectionReader) (held int64, complete bool, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPut, s.address.String(), nil)
	if err != nil {
		return 0, false, remote.Failure(err)
	}
	span := "*"
	if piece.Size() > 0 {
		span = fmt.Sprintf("%d-%d", offset, offset+piece.Size()-1)
		setBody(req, piece.Size(), func() io.Reader { return storekit.Content(piece) })
	}
	req.Header.Set("Content-Range", fmt.Sprintf("bytes %s/%d", span, s.size))
	resp, err := s.send(req) //nolint:bodyclose // Discard does
	if status := remote.StatusOf(err); status == http.StatusNotFound || status == http.StatusGone {
		return 0, false, remote.StatusIs(remote.ErrPartsGone, status, "")
	} else if err != nil {
		return 0, false, err
	}
	defer remote.Discard(resp.Body, 0) //nolint:errcheck // all that matters has been read
	kept := resp.Header.Get("Range")
	if resp.StatusCode != http.StatusPermanentRedirect {
		return s.size, true, s.object.confirm(resp)
	} else if kept == "" {
		return 0, false, nil
	}
	last, err := strconv.ParseUint(strings.TrimPrefix(kept, "bytes=0-"), 10, 62)
	if err != nil {
		return 0, false, fmt.Errorf("the server sent an impossible Range, %.60q", kept)
	}
	return int64(last) + 1, false, nil
}

// Abort reports nothing, since the failure that led to it is the one to tell.
func (s *session) Abort(ctx context.Context) {
	if req, err := http.NewRequestWithContext(ctx, http.MethodDelete, s.address.String(), nil); err == nil {
		_ = s.call(req, nil)
	}
}

// setBody gives req a body that can be sent again, as it is when a connection turns out to be closed.
func setBody(req *http.Request, length int64, open func() io.Reader) {
	req.ContentLength = length
	req.Body = io.NopCloser(open())
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(open()), nil }
}

const jsonType = "application/json; charset=UTF-8"

func setJSON(req *http.Request, text []byte) {
	req.Header.Set("Content-Type", jsonType)
	setBody(req, int64(len(text)), func() io.Reader { return bytes.NewReader(text) })
}
