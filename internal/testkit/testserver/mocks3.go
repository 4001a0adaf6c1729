package testserver

import (
	"bytes"
	"crypto/md5"
	"encoding/base64"
	"encoding/binary"
	"encoding/pem"
	"fmt"
	"hash/crc32"
	"html"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/zarr/zarr/internal/testkit"
)

// Quirks are the ways in which services that speak S3 differ from Amazon's.
type Quirks struct {
	UnquotedETags     bool // If-Match on a put fails if it has quotes, as on Ceph
	RefusesConditions bool // with 501, as Backblaze B2 does
	IgnoresIfMatch    bool
	IgnoresIfNone     bool
	IgnoresInParts    bool // both conditions, at the end of an upload in parts
	NeverMatches      bool // every If-Match on a put fails
	WriteOnce         bool // a put to an object that exists is denied
	WholeChecksum     bool // comes with a range too
	RequesterPays     bool
	TLS               bool // over which the SDK sends its checksums in a trailer
}

// A Mock is an S3 service in memory. It checks no signature, and takes no trailer.
type Mock struct {
	Server
	quirks Quirks

	mu       sync.Mutex
	objects  map[string]mockObject // by bucket and key
	uploads  []map[int][]byte
	requests int
}

type mockObject struct {
	data      []byte
	etag, tag string
	modified  time.Time
}

// MockS3 starts one. Any bucket exists.
func MockS3(t testing.TB, quirks Quirks) *Mock {
	m := &Mock{quirks: quirks, objects: map[string]mockObject{}}
	server := httptest.NewUnstartedServer(m)
	t.Cleanup(server.Close)
	trusted := ""
	if quirks.TLS {
		server.StartTLS()
		trusted = filepath.Join(t.TempDir(), "ca.pem")
		testkit.Must(t, os.WriteFile(trusted, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	} else {
		server.Start()
	}
	m.Server = Server{URL: "s3://" + bucket, Bucket: bucket, Endpoint: server.URL, Env: append(S3Env(server.URL), "AWS_CA_BUNDLE="+trusted)}
	return m
}

// Objects returns what it holds, by bucket and key.
func (m *Mock) Objects() map[string]string {
	m.mu.Lock()
	defer m.mu.Unlock()
	all := map[string]string{}
	for name, o := range m.objects {
		all[name] = string(o.data)
	}
	return all
}

// Requests returns how many it has had.
func (m *Mock) Requests() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.requests
}

func refuse(w http.ResponseWriter, status int, code string) {
	http.Error(w, "<Error><Code>"+code+"</Code></Error>", status)
}

func (m *Mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests++
	name, query := r.URL.Path[1:], r.URL.Query()
	upload, _ := strconv.Atoi(query.Get("uploadId"))
	switch {
	case err != nil:
		refuse(w, http.StatusBadRequest, "IncompleteBody")
	case m.quirks.RequesterPays && r.Header.Get("X-Amz-Request-Payer") != "requester":
		refuse(w, http.StatusForbidden, "AccessDenied")
	case strings.Contains(r.Header.Get("X-Amz-Content-Sha256"), "TRAILER"):
		refuse(w, http.StatusBadRequest, "XAmzContentSHA256Mismatch")
	case r.Header.Get("X-Amz-Copy-Source") != "":
		refuse(w, http.StatusNotImplemented, "NotImplemented")
	case query.Has("list-type"):
		m.list(w, strings.TrimSuffix(name, "/")+"/", query.Get("prefix"), query.Has("delimiter"))
	case query.Has("uploads"):
		m.uploads = append(m.uploads, map[int][]byte{})
		fmt.Fprintf(w, "<Result><UploadId>%d</UploadId></Result>", len(m.uploads)-1)
	case query.Has("partNumber"):
		number, _ := strconv.Atoi(query.Get("partNumber"))
		m.uploads[upload][number] = body
	case r.Method == http.MethodPost:
		body = nil
		for _, number := range slices.Sorted(maps.Keys(m.uploads[upload])) {
			body = append(body, m.uploads[upload][number]...)
		}
		m.put(w, r, name, body)
	case r.Method == http.MethodPut:
		m.put(w, r, name, body)
	case r.Method != http.MethodDelete:
		m.get(w, r, name)
	case !query.Has("uploadId"):
		delete(m.objects, name)
	}
}

func (m *Mock) put(w http.ResponseWriter, r *http.Request, name string, data []byte) {
	q, match, absent := m.quirks, r.Header.Get("If-Match"), r.Header.Get("If-None-Match") != ""
	ignored := q.IgnoresInParts && r.Method == http.MethodPost
	old, exists := m.objects[name]
	if q.UnquotedETags {
		old.etag = strings.Trim(old.etag, `"`)
	}
	switch {
	case q.WriteOnce && exists:
		refuse(w, http.StatusForbidden, "AccessDenied")
	case q.RefusesConditions && (match != "" || absent):
		refuse(w, http.StatusNotImplemented, "NotImplemented")
	case !ignored && (absent && exists && !q.IgnoresIfNone || match != "" && (match != old.etag || q.NeverMatches) && !q.IgnoresIfMatch):
		refuse(w, http.StatusPreconditionFailed, "PreconditionFailed")
	default:
		m.objects[name] = mockObject{data, fmt.Sprintf(`"%x"`, md5.Sum(data)), r.Header.Get("X-Amz-Meta-Zarrwrite"), time.Now()}
		fmt.Fprint(w, "<Result></Result>")
	}
}

func (m *Mock) get(w http.ResponseWriter, r *http.Request, name string) {
	o, exists := m.objects[name]
	if !exists {
		refuse(w, http.StatusNotFound, "NoSuchKey")
		return
	}
	w.Header().Set("ETag", o.etag)
	w.Header().Set("X-Amz-Meta-Zarrwrite", o.tag)
	if m.quirks.WholeChecksum && r.Header.Get("X-Amz-Checksum-Mode") != "" {
		w.Header().Set("X-Amz-Checksum-Crc32", base64.StdEncoding.EncodeToString(binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(o.data))))
	}
	// Into memory first, or a reader who takes its time would hold up all others.
	answer := httptest.NewRecorder()
	maps.Copy(answer.Header(), w.Header())
	http.ServeContent(answer, r, "", o.modified, bytes.NewReader(o.data))
	maps.Copy(w.Header(), answer.Header())
	m.mu.Unlock()
	defer m.mu.Lock()
	w.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(w)
}

func (m *Mock) list(w http.ResponseWriter, bucket, prefix string, delimited bool) {
	fmt.Fprint(w, "<ListBucketResult>")
	last := ""
	for _, name := range slices.Sorted(maps.Keys(m.objects)) {
		rest, inside := strings.CutPrefix(name, bucket+prefix)
		switch folder, _, deep := strings.Cut(rest, "/"); {
		case !inside:
		case !deep || !delimited:
			o := m.objects[name]
			fmt.Fprintf(w, "<Contents><Key>%s</Key><Size>%d</Size><ETag>%s</ETag></Contents>", html.EscapeString(prefix+rest), len(o.data), o.etag)
		case folder != last:
			last = folder
			fmt.Fprintf(w, "<CommonPrefixes><Prefix>%s/</Prefix></CommonPrefixes>", html.EscapeString(prefix+folder))
		}
	}
	fmt.Fprint(w, "</ListBucketResult>")
}
