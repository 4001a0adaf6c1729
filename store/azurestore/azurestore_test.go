package azurestore

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/sas"

	"github.com/zarr/zarr/internal/stores/remote"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/cloudtest"
	"github.com/zarr/zarr/internal/testkit/testserver"
	"github.com/zarr/zarr/store"
)

func quick(o *options) { cloudtest.Quick(&o.config) }

func TestAzurite(t *testing.T) {
	server := testserver.Azure(t)
	service := cloudtest.Service{
		Server: server,
		Env:    testserver.AzureEnv,
		Open: func(ctx context.Context, name string, tune func(*remote.Config)) (store.Store, error) {
			return Open(ctx, name, func(o *options) { tune(&o.config) })
		},
		Commits: func(r *http.Request) bool { return r.Method == http.MethodPut && r.URL.Query().Get("comp") != "block" },
	}
	service.Run(t)

	server.Setenv(t)
	client, err := newClient(false)
	must(t, err)
	s, err := Open(t.Context(), server.Bucket, Client(client), quick)
	must(t, err)

	t.Run("FoldersOfAHierarchicalNamespace", func(t *testing.T) {
		opts := &azblob.UploadBufferOptions{Metadata: map[string]*string{"hdi_isfolder": new("true")}}
		_, err := client.UploadBuffer(t.Context(), server.Bucket, "lake/folder", nil, opts)
		must(t, err)
		for e, err := range s.List(t.Context(), "lake", store.ListOptions{Recursive: true}) {
			t.Errorf("the listing yields %+v and %v", e, err)
		}
		if _, err := s.Get(t.Context(), "lake/folder", store.GetOptions{}); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("Get gives %v", err)
		}
	})
	t.Run("RivalDiscardsTheBlocks", func(t *testing.T) {
		data := testkit.Noise(cloudtest.PartSize + 1)
		var raced atomic.Bool
		slow := service.Through(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if service.Commits(r) && raced.CompareAndSwap(false, true) {
				if err := s.Put(r.Context(), "rival", bytes.NewReader(data), store.Condition{}); err != nil {
					t.Error(err)
				}
			}
			server.ServeHTTP(w, r)
		})
		must(t, slow.Put(t.Context(), "rival", bytes.NewReader(append(data, 0)), store.Condition{}))
		obj, err := s.Get(t.Context(), "rival", store.GetOptions{})
		must(t, err)
		defer obj.Body.Close()
		if obj.Size != cloudtest.PartSize+2 {
			t.Errorf("the size is %d, which is not that of the last put", obj.Size)
		}
	})
	t.Run("Credentials", func(t *testing.T) {
		signed, err := client.ServiceClient().NewContainerClient(server.Bucket).GetSASURL(sas.ContainerPermissions{Read: true, Write: true}, time.Now().Add(time.Hour), nil)
		must(t, err)
		_, token, _ := strings.Cut(signed, "?")
		for _, test := range []struct {
			key, token string
			opts       []Option
			want       error
		}{
			{key: testserver.Secret},
			{token: "?" + token},
			{key: testserver.Secret, opts: []Option{Anonymous()}, want: fs.ErrPermission},
		} {
			setAccount(t, server.Endpoint, test.key, test.token)
			s, err := Open(t.Context(), server.Bucket, test.opts...)
			must(t, err)
			if err := s.Put(t.Context(), "k", strings.NewReader("x"), store.Condition{}); !errors.Is(err, test.want) {
				t.Errorf("%+v gives %v", test, err)
			}
		}
	})
	t.Run("Anonymous", func(t *testing.T) {
		anonymous, err := Open(t.Context(), server.Bucket, Anonymous())
		must(t, err)
		if _, err := anonymous.Get(t.Context(), "k", store.GetOptions{}); err == nil || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("a private container gives %v", err)
		}
		public := &container.SetAccessPolicyOptions{Access: new(container.PublicAccessTypeContainer)}
		_, err = client.ServiceClient().NewContainerClient(server.Bucket).SetAccessPolicy(t.Context(), public)
		must(t, err)
		cloudtest.Public(t, s, anonymous)
	})
	t.Run("Backslash", func(t *testing.T) {
		if err := s.Put(t.Context(), `a\k`, strings.NewReader("x"), store.Condition{}); !errors.Is(err, fs.ErrInvalid) {
			t.Errorf("the error is %v", err)
		}
	})
}

func setAccount(t *testing.T, endpoint, key, token string) {
	t.Setenv("AZURE_STORAGE_CONNECTION_STRING", "")
	t.Setenv("AZURE_STORAGE_ACCOUNT", testserver.Account)
	t.Setenv("AZURE_STORAGE_SERVICE_ENDPOINT", endpoint+"/"+testserver.Account)
	t.Setenv("AZURE_STORAGE_KEY", key)
	t.Setenv("AZURE_STORAGE_SAS_TOKEN", token)
}

func TestSecretsStayOutOfErrors(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer server.Close()
	for _, env := range [][2]string{{"", "sig=SECRET"}, {"SECRET!", ""}} {
		setAccount(t, server.URL, env[0], env[1])
		s, err := Open(t.Context(), "bucket", quick)
		if err == nil {
			_, err = s.Get(t.Context(), "k", store.GetOptions{})
		}
		if err == nil || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("the error is %v", err)
		}
	}
}

var must = testkit.Must
