package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/stores/retry"
	"github.com/zarr/zarr/store"
)

// A statusError is a request that the server turned down. It holds nothing of
// the response's text, in which some services repeat the credentials.
type statusError struct {
	status int
	code   string
	kind   error // what it matches, or nil
}

func (e *statusError) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("%d %s", e.status, http.StatusText(e.status)))
	if e.code != "" {
		text += " (" + e.code + ")"
	}
	return text
}

func (e *statusError) Unwrap() error { return e.kind }

var errorCode = regexp.MustCompile(`^[\w.]{1,64}$`)

// Status returns the error for a response with the given status and the
// service's own code, if any. A 404 is no definite "not found", since the
// bucket may be what is missing: the driver says so with [StatusIs].
func Status(status int, code string, header http.Header) error {
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return StatusIs(fs.ErrPermission, status, code)
	case http.StatusBadRequest, http.StatusNotAcceptable:
		return StatusIs(fault.ErrBadRequest, status, code)
	case http.StatusPreconditionFailed:
		return StatusIs(store.ErrChanged, status, code)
	}
	err := StatusIs(nil, status, code)
	refused := status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable
	if refused || status >= 500 && status != http.StatusNotImplemented {
		return &retry.Transient{Err: err, After: retryAfter(header), Refused: refused}
	}
	return err
}

// StatusIs returns the error for a response that is known to mean kind.
func StatusIs(kind error, status int, code string) error {
	if !errorCode.MatchString(code) {
		code = ""
	}
	return &statusError{status, code, kind}
}

// StatusOf returns the status that err reports, or 0.
func StatusOf(err error) int {
	if e, ok := errors.AsType[*statusError](err); ok {
		return e.status
	}
	return 0
}

func retryAfter(header http.Header) time.Duration {
	text := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(text, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	when, err := http.ParseTime(text)
	if err != nil {
		return 0
	}
	// The server's own clock is the one that the date goes by.
	if now, err := http.ParseTime(header.Get("Date")); err == nil {
		return when.Sub(now)
	}
	return time.Until(when)
}

// Failure returns the error for a request that got no response, or only part of one.
//
// It keeps the text of err, without secrets, and not err itself: that may hold
// a URL with a token, or match fs.ErrNotExist because a credentials file is missing.
func Failure(err error) error {
	cause := err
	if u, ok := err.(*url.Error); ok { //nolint:errorlint // an outer error has more to say than the URL
		cause = u.Err
	}
	plain := errors.New(Scrub(cause.Error()))
	if !interrupted(err) {
		return plain
	}
	op, ok := errors.AsType[*net.OpError](err)
	return &retry.Transient{Err: plain, Refused: ok && op.Op == "dial"}
}

// ErrRedirect is matched by the error of a client that will not follow a redirect.
var ErrRedirect = errors.New("redirect not followed")

// interrupted reports whether err came from the network and may pass.
func interrupted(err error) bool {
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return !dns.IsNotFound
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok || errors.Is(err, http.ErrSchemeMismatch) || errors.Is(err, ErrRedirect) {
		return false
	}
	// Most of what net/http reports has no type but the *url.Error around it.
	_, request := errors.AsType[*url.Error](err)
	_, socket := errors.AsType[*net.OpError](err)
	return request || socket || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) ||
		errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

var (
	// A query runs to the quote that closes its URL, or else to the next space.
	queryText = regexp.MustCompile(`\?(?:(?:\\.|[^"\\\n])+(")|\S+)`)
	userText  = regexp.MustCompile(`://[^\s/"]*@`)
)

// Scrub takes the query and the user's name and password out of every URL in text.
func Scrub(text string) string {
	return userText.ReplaceAllString(queryText.ReplaceAllString(text, "$1"), "://")
}

// NoCredentials returns the error for an SDK that could not get credentials.
func NoCredentials(err error) error {
	return fmt.Errorf("%w: no usable credentials (for public data, pass the option Anonymous): %s", fs.ErrPermission, Scrub(err.Error()))
}

var bucketName = regexp.MustCompile(`^[\w$][\w.-]*$`)

// CheckBucket refuses a name that no service has, and that could alter a URL.
// The error leaves it out, since it may be a URL with a token.
func CheckBucket(name string) error {
	if !bucketName.MatchString(name) {
		return fmt.Errorf("not the name of a bucket or container: %w", fs.ErrInvalid)
	}
	return nil
}

// CheckTenantsBucket is CheckBucket for S3, where Ceph has the names "tenant:bucket" and ":bucket" too.
func CheckTenantsBucket(name string) error {
	tenant, bucket, found := strings.Cut(name, ":")
	if !found {
		return CheckBucket(name)
	}
	return cmp.Or(CheckBucket(cmp.Or(tenant, bucket)), CheckBucket(bucket))
}
