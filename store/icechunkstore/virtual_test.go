package icechunkstore_test

import (
	"context"
	"crypto/md5"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/zarr/zarr/internal/stores/reference"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/testserver"
	"github.com/zarr/zarr/location"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/icechunkstore"
)

// A virtualCase is a chunk, and part of the error of reading it, or "".
type virtualCase struct {
	virtual
	want string
}

const content = "..42.."

// referring has Icechunk write a repository in which the chunk c/N is bytes 2 and 3 of case N.
func referring(t *testing.T, cases []virtualCase) (folder string) {
	var chunks []virtual
	for i, c := range cases {
		c.Index, c.Offset, c.Length = []int{i}, 2, 2
		chunks = append(chunks, c.virtual)
	}
	folder = t.TempDir()
	job{Version: 2, Steps: []step{set("zarr.json", document(fmt.Sprint(len(cases)), "1")), refer("/", chunks...), commit("one")}}.write(t, folder)
	return folder
}

func checkVirtual(t *testing.T, allowed string, cases ...virtualCase) {
	t.Helper()
	l, err := location.Open(t.Context(), referring(t, cases), location.Allow(allowed))
	must(t, err)
	defer l.Close()
	for i, c := range cases {
		got, err := testkit.Read(t, l.Store, fmt.Sprint("c/", i))
		if c.want == "" && got != content[2:4] || c.want != "" && (!strings.Contains(fmt.Sprint(err), c.want) || errors.Is(err, fs.ErrNotExist)) {
			t.Errorf("%+v gives %q, %v", c, got, err)
		}
		// References that are written to a chunk have no check of their own.
		_, err = reference.Locate(t.Context(), l.Store, fmt.Sprint("c/", i))
		if checked := c.ETag != "" || c.Date != 0; checked && (err == nil) != (c.want == "") {
			t.Errorf("the place of %+v gives %v", c, err)
		}
	}
}

func TestVirtualChunksOnAWebServer(t *testing.T) {
	dated := time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/data/a b.nc":
			w.Header().Set("ETag", `"abc"`)
			http.ServeContent(w, r, "", dated, strings.NewReader(content))
		case "/data/bare.nc":
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
		case "/data/short.nc":
			http.ServeContent(w, r, "", dated, strings.NewReader(content[:3]))
		case "/data/gone.nc":
			http.NotFound(w, r)
		default:
			t.Errorf("%s was asked for", r.URL)
		}
	}))
	defer server.Close()
	file, bare := server.URL+"/data/a%20b.nc", server.URL+"/data/bare.nc"
	checkVirtual(t, server.URL+"/data",
		virtualCase{virtual{Location: file}, ""},
		virtualCase{virtual{Location: file, ETag: "abc"}, ""},
		virtualCase{virtual{Location: file, ETag: `"abc"`}, ""},
		virtualCase{virtual{Location: file, ETag: "abd"}, `has changed since it was referenced: its ETag is "abc", not "abd"`},
		virtualCase{virtual{Location: file, Date: dated.Unix()}, ""},
		virtualCase{virtual{Location: file, Date: dated.Unix() - 1}, "it is dated 2020-01-02T03:04:05Z, after 2020-01-02T03:04:04Z"},
		virtualCase{virtual{Location: bare}, ""},
		virtualCase{virtual{Location: bare, ETag: "abc"}, "has no ETag"},
		virtualCase{virtual{Location: bare, Date: dated.Unix()}, "has no date"},
		virtualCase{virtual{Location: server.URL + "/data/short.nc"}, "which has 3 bytes"},
		virtualCase{virtual{Location: server.URL + "/data/gone.nc"}, "a file that is missing"},
		virtualCase{virtual{Location: server.URL + "/private/a.nc"}, "location.Allow"},
		virtualCase{virtual{Location: server.URL + "/data/../private/a.nc"}, "location.Allow"},
		virtualCase{virtual{Location: "vcc://unknown/a.nc"}, `no container named "unknown"`},
	)
}

func TestVirtualChunksInLocalFiles(t *testing.T) {
	folder, dated := t.TempDir(), time.Unix(1_600_000_000, 0)
	must(t, os.WriteFile(folder+"/a.nc", []byte(content), 0o666))
	must(t, os.Chtimes(folder+"/a.nc", dated, dated))
	file := "file://" + folder + "/a.nc"
	checkVirtual(t, folder,
		virtualCase{virtual{Location: file, Date: dated.Unix()}, ""},
		virtualCase{virtual{Location: file, Date: dated.Unix() - 1}, "has changed"},
		virtualCase{virtual{Location: file, ETag: fmt.Sprintf("1f-%x-6", dated.UnixMicro())}, ""},
		virtualCase{virtual{Location: file, ETag: fmt.Sprintf("1f-%x-6", dated.UnixMicro()+1)}, "has changed"},
		virtualCase{virtual{Location: file, ETag: "abc"}, "has no ETag"},
	)
}

func TestVirtualChunksInBuckets(t *testing.T) {
	for scheme, start := range map[string]func(testing.TB) *testserver.Server{"s3": testserver.S3, "gcs": testserver.GCS, "azure": testserver.Azure} {
		t.Run(scheme, func(t *testing.T) {
			server := start(t)
			server.Setenv(t)
			bucket, err := location.Open(t.Context(), server.URL)
			must(t, err)
			defer bucket.Close()
			must(t, testkit.Put(t, bucket.Store, "a b.nc", content))
			etag := fmt.Sprintf("%x", md5.Sum([]byte(content)))
			if scheme == "azure" {
				obj, err := bucket.Store.Get(t.Context(), "a b.nc", store.GetOptions{})
				must(t, err)
				obj.Body.Close()
				etag = string(obj.Version)
			}
			file := scheme + "://" + server.Bucket + "/a%20b.nc"
			checkVirtual(t, server.URL,
				virtualCase{virtual{Location: file, ETag: etag}, ""},
				virtualCase{virtual{Location: file, ETag: "other"}, "has changed"},
				virtualCase{virtual{Location: file, Date: time.Now().Add(time.Hour).Unix()}, ""},
				virtualCase{virtual{Location: file, Date: time.Now().Add(-time.Hour).Unix()}, "has changed"},
			)
		})
	}
}

func TestWhatAResolverIsGiven(t *testing.T) {
	cases := []virtualCase{
		{virtual{Location: "s3://b/x%2By/a+b%20c.nc?versionId=1"}, "<s3://b/x+y/a+b c.nc>"},
		{virtual{Location: "s3://b/100%.nc"}, "<s3://b/100%.nc>"},
		{virtual{Location: "tigris://b/a.nc"}, "<s3://b/a.nc>"},
		{virtual{Location: "abfs://b/a.nc"}, "<az://b/a.nc>"},
		{virtual{Location: "s3://b/x//a.nc"}, "its key has an empty name"},
		{virtual{Location: "s3://b/x/%2E%2E/a.nc"}, "its key has an empty name"},
	}
	s := open(t, folderStore(t, referring(t, cases)), icechunkstore.Resolver(func(_ context.Context, _, url string) (store.Store, string, error) {
		return nil, "", fmt.Errorf("<%s>", url)
	}))
	for i, c := range cases {
		_, err := testkit.Read(t, s, fmt.Sprint("c/", i))
		testkit.WantError(t, err, c.want)
	}
}
