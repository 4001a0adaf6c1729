package gcsstore

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"

	"golang.org/x/oauth2"

	"github.com/zarr/zarr/internal/stores/remote"
	"github.com/zarr/zarr/internal/stores/retry"
)

// A client sends requests to the JSON API, and turns its refusals into errors.
type client struct {
	http      *http.Client
	origin    *url.URL
	anonymous bool
	project   string   // that pays, or ""
	account   *account // nil if the client adds no credentials
}

func newClient(ctx context.Context, o options) (*client, error) {
	c := &client{http: cmp.Or(o.client, &http.Client{Transport: remote.NewTransport()}), anonymous: o.anonymous && o.client == nil, project: o.project}
	domain := cmp.Or(os.Getenv("GOOGLE_CLOUD_UNIVERSE_DOMAIN"), "googleapis.com")
	if o.client == nil && !o.anonymous {
		var err error
		if c.account, err = findAccount(ctx); err != nil {
			return nil, remote.NoCredentials(err)
		}
		domain = cmp.Or(c.account.domain, domain)
	}
	endpoint := cmp.Or(o.endpoint, "https://storage."+domain)
	if !strings.Contains(endpoint, "://") {
		// An emulator is named as host:port, and credentials never travel in the clear unasked.
		scheme := "https://"
		if o.anonymous {
			scheme = "http://"
		}
		endpoint = scheme + endpoint
	}
	u, err := url.Parse(endpoint)
	if err != nil || u.Host == "" {
		return nil, errors.New("the endpoint is not a valid URL")
	}
	// Google's own clients take an endpoint with the API's path.
	c.origin = &url.URL{Scheme: u.Scheme, Host: u.Host, Path: strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/storage/v1")}
	return c, nil
}

func isGoogle(u *url.URL) bool {
	return strings.HasSuffix(strings.ToLower(u.Hostname()), ".googleapis.com")
}

// request returns a request for a path that is escaped already. The caller may add a body.
func (c *client) request(ctx context.Context, method, path string, query url.Values) (*http.Request, error) {
	if c.project != "" {
		query.Set("userProject", c.project)
	}
	query.Set("prettyPrint", "false")
	return http.NewRequestWithContext(ctx, method, c.origin.String()+path+"?"+query.Encode(), nil)
}

// send returns a response whose status is a success or the 308 of an unfinished upload. The caller closes its body.
func (c *client) send(req *http.Request) (*http.Response, error) {
	// The address of an upload comes from the server, and needs no token if it lies elsewhere.
	if c.account != nil && req.URL.Scheme == c.origin.Scheme && req.URL.Host == c.origin.Host {
		if err := c.account.sign(req, c.project); err != nil {
			return nil, err
		}
	}
	resp, err := c.http.Do(req)
	if _, denied := errors.AsType[*oauth2.RetrieveError](err); denied { // by the transport of a Client
		return nil, tokenError(err)
	} else if err != nil {
		return nil, remote.Failure(err)
	}
	if resp.Request != nil && resp.Request.Method != req.Method {
		resp.Body.Close()
		return nil, errors.New("the server redirected the change to a page, and did not make it")
	}
	if resp.StatusCode/100 == 2 || resp.StatusCode == http.StatusPermanentRedirect && req.Method == http.MethodPut {
		return resp, nil
	}
	defer resp.Body.Close()
	return nil, c.refusal(resp)
}

// call sends a request whose answer is JSON, and decodes that into answer unless it is nil.
func (c *client) call(req *http.Request, answer any) error {
	resp, err := c.send(req) //nolint:bodyclose // Discard does
	if err != nil {
		return err
	}
	defer remote.Discard(resp.Body, 0) //nolint:errcheck // all that matters has been read
	if answer == nil {
		return nil
	}
	if err := json.NewDecoder(io.LimitReader(resp.Body, maxAnswer)).Decode(answer); err != nil {
		return &retry.Transient{Err: fmt.Errorf("reading the answer: %s", remote.Scrub(err.Error()))}
	}
	return nil
}

// maxAnswer is several times the size of a page of the longest names.
const maxAnswer = 32 << 20

// refusal returns the error for a response that is no success. Most have JSON, and downloads plain text.
func (c *client) refusal(resp *http.Response) error {
	text, _ := io.ReadAll(io.LimitReader(resp.Body, 64<<10))
	var answer struct {
		Error struct{ Errors []struct{ Reason string } }
	}
	reason := ""
	if json.Unmarshal(text, &answer) == nil && len(answer.Error.Errors) > 0 {
		reason = answer.Error.Errors[0].Reason
	}
	err := remote.Status(resp.StatusCode, reason, resp.Header)
	unpaid := reason == "userProjectMissing" || strings.Contains(strings.ToLower(string(text)), "requester pays")
	switch status := resp.StatusCode; {
	case status == http.StatusPreconditionFailed && reason != "" && reason != "conditionNotMet":
		return remote.StatusIs(nil, status, reason) // such as a policy, which starting over would never get past
	case status == http.StatusConflict:
		return &retry.Transient{Err: err, Refused: true}
	case status == http.StatusBadRequest && unpaid && c.project == "", reason == "AuthenticationRequiredRequesterPays":
		// Without its status, so that it can never pass for a missing key.
		return fmt.Errorf("%s: in this bucket the requester pays, so pass credentials and the option RequesterPays for PROJECT, the project to bill", err.Error())
	case status == http.StatusServiceUnavailable:
		if t, ok := errors.AsType[*retry.Transient](err); ok {
			t.Refused = false // here it is an internal error like any other
		}
	}
	return err
}
