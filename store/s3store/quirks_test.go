package s3store

import (
	"bytes"
	"errors"
	"io/fs"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/testserver"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/storetest"
)

const smallParts = 100

func quirky(t *testing.T, quirks testserver.Quirks, opts ...Option) (*Store, *testserver.Mock) {
	service := testserver.MockS3(t, quirks)
	service.Setenv(t)
	s, err := Open(t.Context(), service.Bucket, append([]Option{quick}, opts...)...)
	must(t, err)
	return s, service
}

func TestConformanceDespiteQuirks(t *testing.T) {
	for name, quirks := range map[string]testserver.Quirks{
		"like Ceph":         {UnquotedETags: true, WholeChecksum: true, TLS: true, RequesterPays: true},
		"like Backblaze B2": {RefusesConditions: true},
	} {
		t.Run(name, func(t *testing.T) {
			s, _ := quirky(t, quirks, RequesterPays())
			n := 0
			storetest.Run(t, func(*testing.T) store.Store {
				n++
				return store.Sub(s, strconv.Itoa(n))
			})
		})
	}
}

func TestConditionsAreTestedBeforeTheyAreUsed(t *testing.T) {
	for _, test := range []struct {
		quirks testserver.Quirks
		hold   bool
	}{
		{testserver.Quirks{}, true},
		{testserver.Quirks{UnquotedETags: true}, true},
		{testserver.Quirks{IgnoresInParts: true}, true},
		{testserver.Quirks{RefusesConditions: true}, false},
		{testserver.Quirks{IgnoresIfMatch: true}, false},
		{testserver.Quirks{IgnoresIfNone: true}, false},
		{testserver.Quirks{WriteOnce: true}, false},
		{testserver.Quirks{NeverMatches: true}, false},
	} {
		for _, size := range []int{1, 2*smallParts + 1} {
			s, service := quirky(t, test.quirks, func(o *options) { o.config.PartSize = smallParts })
			put := func(fill string, cond store.Condition) error {
				return s.Put(t.Context(), "a/k", bytes.NewReader(bytes.Repeat([]byte(fill), size)), cond)
			}
			must(t, put("1", store.Condition{}))
			if c := s.Capabilities(); !c.Untested {
				t.Errorf("%+v: a put without a condition has tested them", test.quirks)
			}
			first, err := storekit.Stat(t.Context(), s, "a/k")
			must(t, err)
			current, stale, want := error(nil), store.ErrChanged, "2"
			if !test.hold {
				current, stale, want = errors.ErrUnsupported, errors.ErrUnsupported, "1"
			}
			if err := put("2", store.Condition{Version: first.Version}); !errors.Is(err, current) {
				t.Errorf("%+v: a put at the current version gives %v", test.quirks, err)
			}
			for _, cond := range []store.Condition{{Version: first.Version}, {Absent: true}} {
				if err := put("3", cond); !errors.Is(err, stale) {
					t.Errorf("%+v: a put of %d bytes on %+v gives %v", test.quirks, size, cond, err)
				}
			}
			if c := s.Capabilities(); c.Untested || c.ConditionalPut != test.hold {
				t.Errorf("%+v: the capabilities are %+v", test.quirks, c)
			}
			if all := service.Objects(); len(all) != 1 || all["bucket/a/k"] != strings.Repeat(want, size) {
				t.Errorf("%+v: the bucket holds %q", test.quirks, all)
			}
		}
	}
}

func TestConditionsAreTestedOnce(t *testing.T) {
	s, service := quirky(t, testserver.Quirks{})
	var writers sync.WaitGroup
	for i := range 20 {
		writers.Go(func() {
			if err := s.Put(t.Context(), strconv.Itoa(i), strings.NewReader("x"), store.Condition{Absent: true}); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if extra := service.Requests() - 20; extra != 8 {
		t.Errorf("the test takes %d requests", extra)
	}
}

func TestATestThatCannotBeMadeIsNoVerdict(t *testing.T) {
	s, _ := quirky(t, testserver.Quirks{RequesterPays: true})
	err := s.Put(t.Context(), "k", strings.NewReader("x"), store.Condition{Absent: true})
	if !errors.Is(err, fs.ErrPermission) || !strings.Contains(err.Error(), "the option RequesterPays") || !s.Capabilities().Untested {
		t.Errorf("the error is %v, and the capabilities %+v", err, s.Capabilities())
	}
}

func TestChecksumsAtACustomEndpointAreSentOnRequest(t *testing.T) {
	t.Setenv("AWS_REQUEST_CHECKSUM_CALCULATION", "when_supported")
	s, _ := quirky(t, testserver.Quirks{TLS: true})
	testkit.WantError(t, testkit.Put(t, s, "k", "x"), "XAmzContentSHA256Mismatch")
}

func TestATenantsBucket(t *testing.T) {
	_, service := quirky(t, testserver.Quirks{})
	for _, name := range []string{"tenant:bucket", ":bucket"} {
		s, err := Open(t.Context(), name)
		must(t, err)
		must(t, testkit.Put(t, s, "k", "x"))
		if service.Objects()[name+"/k"] != "x" {
			t.Errorf("the service holds %q", service.Objects())
		}
	}
	for _, name := range []string{"tenant:", ":", "a:b:c"} {
		if _, err := Open(t.Context(), name); !errors.Is(err, fs.ErrInvalid) {
			t.Errorf("%q gives %v", name, err)
		}
	}
	// This client sends nothing.
	if _, err := Open(t.Context(), "localhost:9000", Client(s3.New(s3.Options{}))); !errors.Is(err, fs.ErrInvalid) {
		t.Errorf("on Amazon it gives %v", err)
	}
}

func TestWhichServicesAreAmazons(t *testing.T) {
	// These clients send nothing.
	for endpoint, custom := range map[string]bool{
		"":                                    false,
		"https://s3.eu-north-1.amazonaws.com": false,
		"https://bucket.vpce-1.s3.us-east-1.vpce.amazonaws.com": false,
		"http://ec2-192-0-2-1.compute-1.amazonaws.com:9000":     true,
		"https://s3-ceph-1.us-east-1.elb.amazonaws.com":         true,
		"https://s3.example.org":                                true,
	} {
		s, err := Open(t.Context(), "bucket", Client(s3.New(s3.Options{BaseEndpoint: optional(endpoint)})))
		must(t, err)
		if c := s.Capabilities(); c.Untested != custom || (c.Address != "s3://bucket") != custom {
			t.Errorf("%q has the capabilities %+v", endpoint, c)
		}
	}
	if !isCustom(s3.New(s3.Options{EndpointResolverV2: struct{ s3.EndpointResolverV2 }{}})) {
		t.Error("a resolver of the caller's is taken to lead to Amazon")
	}
}
