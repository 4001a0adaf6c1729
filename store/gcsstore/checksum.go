package gcsstore

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"io"
	"net/http"
	"strings"
)

// checksumOf returns the CRC-32C of what r holds, as the service writes it.
func checksumOf(r io.Reader) (string, error) {
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	_, err := io.Copy(sum, r)
	return base64.StdEncoding.EncodeToString(sum.Sum(nil)), err
}

// statedChecksum returns the CRC-32C of an object that is downloaded, or nil. That of one which is stored
// as gzip is of no use: it may have been expanded on its way, and otherwise gzip has its own.
func statedChecksum(header http.Header) *uint32 {
	if header.Get("X-Goog-Stored-Content-Encoding") == "gzip" {
		return nil
	}
	if sum := statedHash(header, "crc32c"); len(sum) == crc32.Size {
		return new(binary.BigEndian.Uint32(sum))
	}
	return nil
}

func statedHash(header http.Header, name string) []byte {
	for field := range strings.SplitSeq(strings.Join(header.Values("X-Goog-Hash"), ","), ",") {
		if text, found := strings.CutPrefix(strings.TrimSpace(field), name+"="); found {
			sum, _ := base64.StdEncoding.DecodeString(text)
			return sum
		}
	}
	return nil
}

// etagOf returns the ETag that other programs see through the XML API. That is the object's
// MD5 if it has one, while the JSON API has tags of its own.
func etagOf(header http.Header) string {
	if sum := statedHash(header, "md5"); len(sum) > 0 {
		return `"` + hex.EncodeToString(sum) + `"`
	}
	return header.Get("ETag")
}
