package gcsstore

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"github.com/zarr/zarr/internal/stores/remote"
	"github.com/zarr/zarr/internal/stores/retry"
)

// An account is what Application Default Credentials name.
type account struct {
	tokens       oauth2.TokenSource
	domain       string // of the services that the tokens are for, if that is stated
	quotaProject string
}

const (
	tokenTimeout = 30 * time.Second
	renewEarly   = 3 * time.Minute // so that a token outlasts a request that has to wait for its turn
)

func findAccount(ctx context.Context) (*account, error) {
	// The credentials keep their context, to renew tokens with.
	ctx = context.WithValue(context.WithoutCancel(ctx), oauth2.HTTPClient, &http.Client{Timeout: tokenTimeout})
	found, err := google.FindDefaultCredentialsWithParams(ctx, google.CredentialsParams{
		Scopes: []string{"https://www.googleapis.com/auth/cloud-platform"}, EarlyTokenRefresh: renewEarly,
	})
	if err != nil {
		return nil, err
	}
	var file struct {
		QuotaProject string `json:"quota_project_id"`
		Domain       string `json:"universe_domain"`
	}
	_ = json.Unmarshal(found.JSON, &file) // a machine's own account has no file
	return &account{
		tokens:       oauth2.ReuseTokenSourceWithExpiry(nil, found.TokenSource, renewEarly),
		domain:       file.Domain,
		quotaProject: cmp.Or(os.Getenv("GOOGLE_CLOUD_QUOTA_PROJECT"), file.QuotaProject),
	}, nil
}

// sign adds the credentials to req. Without a project that pays, the account's own is named.
func (a *account) sign(req *http.Request, project string) error {
	var token *oauth2.Token
	done := make(chan error, 1)
	go func() { // since Token cannot be cancelled
		var err error
		token, err = a.tokens.Token()
		done <- err
	}()
	select {
	case <-req.Context().Done():
		return &retry.Transient{Err: req.Context().Err(), Refused: true}
	case err := <-done:
		if err != nil {
			return tokenError(err)
		}
	}
	token.SetAuthHeader(req)
	if project = cmp.Or(project, a.quotaProject); project != "" {
		req.Header.Set("X-Goog-User-Project", project)
	}
	return nil
}

// tokenError returns the error for a token that could not be had. The request was not sent.
// Only a refusal has a type of its own, so all else counts as a fault that may pass.
func tokenError(err error) error {
	if e, ok := errors.AsType[*oauth2.RetrieveError](err); ok && e.Response != nil {
		err = remote.Status(e.Response.StatusCode, e.ErrorCode, e.Response.Header) // its own text has the whole response
		if _, transient := errors.AsType[*retry.Transient](err); !transient {
			return remote.NoCredentials(err)
		}
	}
	return &retry.Transient{Err: fmt.Errorf("getting a token: %s", remote.Scrub(err.Error())), Refused: true}
}
