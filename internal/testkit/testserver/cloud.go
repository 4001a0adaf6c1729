package testserver

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/zarr/zarr/internal/testkit"
)

// The credentials of these throwaway servers.
const (
	Account = "tester"
	Secret  = "bm90LWEtcmVhbC1zZWNyZXQh"
)

// S3 starts MinIO.
func S3(t testing.TB) *Server {
	t.Helper()
	path := testkit.Installed(t, "servers", "minio/bin/minio")
	address := "127.0.0.1:" + freePort(t)
	data := t.TempDir()
	// MinIO takes each folder of its drive for a bucket, which saves signing a request.
	testkit.Must(t, os.Mkdir(filepath.Join(data, bucket), 0o700))
	cmd := exec.Command(path, "server", "--quiet", "--address", address, data)
	cmd.Env = []string{"MINIO_ROOT_USER=" + Account, "MINIO_ROOT_PASSWORD=" + Secret, "MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_CI_CD=on"}
	endpoint := "http://" + address
	start(t, cmd, http.StatusOK, func() (*http.Request, error) {
		return http.NewRequest(http.MethodGet, endpoint+"/minio/health/cluster", nil)
	})
	return &Server{URL: "s3://" + bucket, Bucket: bucket, Endpoint: endpoint, Env: S3Env(endpoint)}
}

// S3Env returns the settings that lead the AWS SDK to endpoint and nowhere else.
func S3Env(endpoint string) []string {
	return []string{
		"AWS_ENDPOINT_URL=" + endpoint, "AWS_ENDPOINT_URL_S3=" + endpoint, "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS=false",
		"AWS_ACCESS_KEY_ID=" + Account, "AWS_SECRET_ACCESS_KEY=" + Secret, "AWS_SESSION_TOKEN=",
		"AWS_REGION=us-east-1", "AWS_EC2_METADATA_DISABLED=true", "AWS_CA_BUNDLE=",
		"AWS_PROFILE=", "AWS_DEFAULT_PROFILE=", "AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
	}
}

// GCS starts fake-gcs-server.
func GCS(t testing.TB) *Server {
	t.Helper()
	path := testkit.Installed(t, "servers", "gcs/fake-gcs-server")
	port := freePort(t)
	endpoint := "http://127.0.0.1:" + port
	cmd := exec.Command(path, "-scheme", "http", "-host", "127.0.0.1", "-port", port, "-backend", "memory",
		"-external-url", endpoint, "-public-host", "127.0.0.1:"+port, "-log-level", "error")
	start(t, cmd, http.StatusOK, func() (*http.Request, error) {
		return http.NewRequest(http.MethodPost, endpoint+"/storage/v1/b", strings.NewReader(`{"name": "`+bucket+`"}`))
	})
	return &Server{URL: "gs://" + bucket, Bucket: bucket, Endpoint: endpoint, Env: GCSEnv(endpoint)}
}

// GCSEnv returns the settings that lead the store to endpoint, without credentials.
func GCSEnv(endpoint string) []string {
	return []string{"STORAGE_EMULATOR_HOST=" + endpoint}
}

// Azure starts Azurite. The account's address is Endpoint + "/" + Account.
func Azure(t testing.TB) *Server {
	t.Helper()
	path := testkit.Installed(t, "servers", "azurite/node_modules/.bin/azurite-blob")
	port := freePort(t)
	endpoint := "http://127.0.0.1:" + port
	cmd := exec.Command(path, "--blobHost", "127.0.0.1", "--blobPort", port, "--inMemoryPersistence", "--silent",
		"--skipApiVersionCheck", "--disableTelemetry")
	cmd.Env = []string{"AZURITE_ACCOUNTS=" + Account + ":" + Secret}
	start(t, cmd, http.StatusCreated, func() (*http.Request, error) { return createContainer(endpoint) })
	return &Server{URL: "az://" + bucket, Bucket: bucket, Endpoint: endpoint, Env: AzureEnv(endpoint)}
}

// AzureEnv returns the settings that lead Azure's SDK to endpoint, with a shared key.
func AzureEnv(endpoint string) []string {
	return []string{"AZURE_STORAGE_CONNECTION_STRING=AccountName=" + Account + ";AccountKey=" + Secret + ";BlobEndpoint=" + endpoint + "/" + Account}
}

// createContainer returns the request that makes the container, signed with the shared key.
func createContainer(endpoint string) (*http.Request, error) {
	const version = "2021-12-02"
	path := "/" + Account + "/" + bucket
	date := time.Now().UTC().Format(http.TimeFormat)
	req, err := http.NewRequest(http.MethodPut, endpoint+path+"?restype=container", nil)
	if err != nil {
		return nil, err
	}
	key, err := base64.StdEncoding.DecodeString(Secret)
	if err != nil {
		return nil, err
	}
	mac := hmac.New(sha256.New, key)
	// The eleven standard headers that are signed are all empty.
	mac.Write([]byte("PUT" + strings.Repeat("\n", 12) + "x-ms-date:" + date + "\nx-ms-version:" + version + "\n/" + Account + path + "\nrestype:container"))
	req.Header.Set("X-Ms-Date", date)
	req.Header.Set("X-Ms-Version", version)
	req.Header.Set("Authorization", "SharedKey "+Account+":"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	return req, nil
}
