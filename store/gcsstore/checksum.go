package gcsstore

import (
	"encoding/base64"
	"errors"
	"hash"
	"hash/crc32"
	"io"
	"net/http"
	"strings"
)

func newChecksum() hash.Hash32 { return crc32.New(crc32.MakeTable(crc32.Castagnoli)) }

// spell returns a checksum as the service writes it.
func spell(sum hash.Hash32) string { return base64.StdEncoding.EncodeToString(sum.Sum(nil)) }

// checked returns the body of a whole object. It ends with an error if the checksum does not match.
func checked(resp *http.Response) io.ReadCloser {
	// The checksum is that of the stored bytes, which are not those of an object that was packed or expanded on its way.
	if (resp.Header.Get("X-Goog-Stored-Content-Encoding") == "gzip") != (resp.Header.Get("Content-Encoding") == "gzip") {
		return resp.Body
	}
	for field := range strings.SplitSeq(strings.Join(resp.Header.Values("X-Goog-Hash"), ","), ",") {
		if want, ok := strings.CutPrefix(strings.TrimSpace(field), "crc32c="); ok && want != "" {
			return &checkedBody{resp.Body, newChecksum(), want, resp.ContentLength}
		}
	}
	return resp.Body
}

type checkedBody struct {
	io.ReadCloser
	sum  hash.Hash32
	want string
	rest int64 // negative if the length is unknown
}

func (b *checkedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.sum.Write(p[:n])
	b.rest -= int64(n)
	if (b.rest == 0 || errors.Is(err, io.EOF)) && spell(b.sum) != b.want {
		return 0, errors.New("the bytes that arrived do not have the object's checksum")
	}
	return n, err
}
