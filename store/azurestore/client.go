package azurestore

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob"

	"github.com/zarr/zarr/internal/stores/remote"
)

// newClient returns the client that the environment describes. Its errors name
// a variable and drop the SDK's words, which may quote the value.
func newClient(anonymous bool) (*azblob.Client, error) {
	opts := &azblob.ClientOptions{}
	opts.Transport = &http.Client{Transport: remote.NewTransport()}

	if text := os.Getenv("AZURE_STORAGE_CONNECTION_STRING"); text != "" {
		client, err := azblob.NewClientFromConnectionString(text, opts)
		if err != nil {
			return nil, errors.New("AZURE_STORAGE_CONNECTION_STRING is not a valid connection string")
		}
		if !anonymous {
			return client, nil
		}
		endpoint, _, _ := strings.Cut(client.URL(), "?")
		return azblob.NewClientWithNoCredential(endpoint, opts)
	}

	account := os.Getenv("AZURE_STORAGE_ACCOUNT")
	if remote.CheckBucket(account) != nil {
		return nil, errors.New("set AZURE_STORAGE_ACCOUNT to the name of the storage account, or set AZURE_STORAGE_CONNECTION_STRING")
	}
	endpoint := cmp.Or(os.Getenv("AZURE_STORAGE_SERVICE_ENDPOINT"), "https://"+account+".blob.core.windows.net")
	key, token := os.Getenv("AZURE_STORAGE_KEY"), os.Getenv("AZURE_STORAGE_SAS_TOKEN")
	switch {
	case anonymous:
		return azblob.NewClientWithNoCredential(endpoint, opts)
	case key != "":
		shared, err := azblob.NewSharedKeyCredential(account, key)
		if err != nil {
			return nil, errors.New("AZURE_STORAGE_KEY is not a valid key")
		}
		return azblob.NewClientWithSharedKeyCredential(endpoint, shared, opts)
	case token != "":
		return azblob.NewClientWithNoCredential(endpoint+"?"+strings.TrimPrefix(token, "?"), opts)
	}
	chain, err := azidentity.NewDefaultAzureCredential(nil)
	if err != nil {
		return nil, remote.NoCredentials(err)
	}
	return azblob.NewClient(endpoint, credential{chain}, opts)
}

// isMicrosoft reports whether an endpoint is one of Azure's public cloud.
func isMicrosoft(endpoint string) bool {
	u, err := url.Parse(endpoint)
	return err == nil && strings.HasSuffix(strings.ToLower(u.Hostname()), ".core.windows.net")
}

// A credential marks its errors, so that they are not taken for the service's.
type credential struct{ azcore.TokenCredential }

type credentialError struct{ error }

func (c credential) GetToken(ctx context.Context, opts policy.TokenRequestOptions) (azcore.AccessToken, error) {
	// This restores the SDK's retries, which the driver has turned off for its own request.
	token, err := c.TokenCredential.GetToken(policy.WithRetryOptions(ctx, policy.RetryOptions{}), opts)
	if err != nil {
		return token, credentialError{err}
	}
	return token, nil
}
