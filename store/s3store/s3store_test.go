package s3store

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/zarr/zarr/internal/stores/remote"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/cloudtest"
	"github.com/zarr/zarr/internal/testkit/testserver"
	"github.com/zarr/zarr/store"
)

func quick(o *options) { cloudtest.Quick(&o.config) }

func TestMinIO(t *testing.T) {
	server := testserver.S3(t)
	cloudtest.Service{
		Server: server,
		Env:    testserver.S3Env,
		Open: func(ctx context.Context, bucket string, tune func(*remote.Config)) (store.Store, error) {
			return Open(ctx, bucket, func(o *options) { tune(&o.config) })
		},
		Commits: func(r *http.Request) bool {
			return (r.Method == http.MethodPost) == r.URL.Query().Has("uploadId") && r.Header.Get("If-None-Match") != ""
		},
	}.Run(t)

	server.Setenv(t)
	client, _, err := newClient(t.Context(), false)
	must(t, err)
	s, err := Open(t.Context(), server.Bucket, Client(client), quick)
	must(t, err)

	t.Run("FailedUploadsAreAborted", func(t *testing.T) {
		data := testkit.Noise(cloudtest.PartSize + 1)
		short := io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))+1)
		if s.Put(t.Context(), "aborted", short, store.Condition{}) == nil {
			t.Fatal("a value that ends early is stored")
		}
		out, err := client.ListMultipartUploads(t.Context(), &s3.ListMultipartUploadsInput{Bucket: &server.Bucket, Prefix: new("aborted")})
		must(t, err)
		if len(out.Uploads) > 0 {
			t.Errorf("%d uploads are left", len(out.Uploads))
		}
	})
	t.Run("FolderMarkers", func(t *testing.T) {
		_, err := client.PutObject(t.Context(), &s3.PutObjectInput{Bucket: &server.Bucket, Key: new("marked/")})
		must(t, err)
		for _, recursive := range []bool{false, true} {
			for e, err := range s.List(t.Context(), "marked", store.ListOptions{Recursive: recursive}) {
				t.Errorf("the listing yields %+v and %v", e, err)
			}
		}
	})
	t.Run("NoConditionalDelete", func(t *testing.T) {
		if err := s.Delete(t.Context(), "k", store.Condition{Version: `"1"`}); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("the error is %v", err)
		}
	})
	t.Run("Anonymous", func(t *testing.T) {
		for want, opts := range map[error][]Option{fs.ErrPermission: {Anonymous()}, fs.ErrNotExist: {Anonymous(), MissingStatus(403)}} {
			s, err := Open(t.Context(), server.Bucket, opts...)
			must(t, err)
			if _, err := s.Get(t.Context(), "k", store.GetOptions{}); !errors.Is(err, want) {
				t.Errorf("the error is %v, want %v", err, want)
			}
		}

		policy := `{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Principal": "*",
			"Action": ["s3:GetObject", "s3:ListBucket"], "Resource": ["arn:aws:s3:::bucket", "arn:aws:s3:::bucket/*"]}]}`
		_, err := client.PutBucketPolicy(t.Context(), &s3.PutBucketPolicyInput{Bucket: &server.Bucket, Policy: &policy})
		must(t, err)
		anonymous, err := Open(t.Context(), server.Bucket, Anonymous())
		must(t, err)
		cloudtest.Public(t, s, anonymous)
		if err := anonymous.Delete(t.Context(), "public/k", store.Condition{}); !errors.Is(err, fs.ErrPermission) {
			t.Errorf("Delete gives %v", err)
		}
	})
}

// mock returns a store on a server that answers as S3 does where MinIO does not.
func mock(t *testing.T, handler http.HandlerFunc) *Store {
	sound := testserver.MockS3(t, testserver.Quirks{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if cloudtest.IsProbe(r) {
			sound.ServeHTTP(w, r)
		} else {
			handler(w, r)
		}
	}))
	t.Cleanup(server.Close)
	(&testserver.Server{Env: testserver.S3Env(server.URL)}).Setenv(t)
	s, err := Open(t.Context(), "bucket", quick)
	must(t, err)
	return s
}

func refuse(w http.ResponseWriter, status int, code string) {
	http.Error(w, "<Error><Code>"+code+"</Code></Error>", status)
}

func TestFollowsTheBucketToItsRegion(t *testing.T) {
	var misdirected atomic.Int32
	s := mock(t, func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.Header.Get("Authorization"), "/eu-north-1/") {
			misdirected.Add(1)
			w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
			refuse(w, http.StatusMovedPermanently, "PermanentRedirect")
		}
	})
	for range 3 {
		must(t, s.Put(t.Context(), "k", strings.NewReader("x"), store.Condition{}))
	}
	if n := misdirected.Load(); n != 1 {
		t.Errorf("%d requests went to the wrong region, want 1", n)
	}
}

func TestLostConditionalPuts(t *testing.T) {
	for code, status := range map[string]int{"PreconditionFailed": 412, "ConditionalRequestConflict": 409, "NoSuchKey": 404} {
		s := mock(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPut {
				refuse(w, status, code)
			}
		})
		err := s.Put(t.Context(), "k", strings.NewReader("x"), store.Condition{Version: `"1"`})
		if !errors.Is(err, store.ErrChanged) || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s gives %v, want ErrChanged", code, err)
		}
	}
}

func TestAPutWithoutAConditionOutlastsAConflict(t *testing.T) {
	var requests atomic.Int32
	s := mock(t, func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) == 1 {
			refuse(w, http.StatusConflict, "ConditionalRequestConflict")
		}
	})
	must(t, s.Put(t.Context(), "k", strings.NewReader("x"), store.Condition{}))
}

func TestMissingCredentialsAreNoMissingKey(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	client := s3.New(s3.Options{
		BaseEndpoint: &server.URL, UsePathStyle: true, Region: "us-east-1",
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{}, fs.ErrNotExist
		}),
	})
	s, err := Open(t.Context(), "bucket", Client(client))
	must(t, err)
	_, err = s.Get(t.Context(), "k", store.GetOptions{})
	if !errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "the option Anonymous") {
		t.Errorf("the error is %v", err)
	}
}

var must = testkit.Must

func TestAMoveDeletesOnlyWhatWasCopied(t *testing.T) {
	for name, test := range map[string]struct {
		status      int
		code        string
		unsupported bool
	}{
		"too large":            {http.StatusBadRequest, "InvalidRequest", true},
		"not implemented":      {http.StatusNotImplemented, "NotImplemented", true},
		"expired":              {http.StatusBadRequest, "ExpiredToken", false},
		"an error after a 200": {http.StatusOK, "InternalError", false},
		"nothing after a 200":  {http.StatusOK, "", false},
	} {
		s := mock(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodDelete {
				t.Errorf("%s: the source is deleted", name)
			} else if test.code != "" {
				refuse(w, test.status, test.code)
			}
		})
		if err := s.Move(t.Context(), "from", "to"); err == nil || errors.Is(err, errors.ErrUnsupported) != test.unsupported {
			t.Errorf("%s gives %v", name, err)
		}
	}
}
