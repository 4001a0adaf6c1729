package s3store

import (
	"cmp"
	"context"
	"net/url"
	"reflect"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/zarr/zarr/internal/stores/remote"
)

// checksums says when the SDK sends and checks them. A zero field is not set.
type checksums struct {
	send  aws.RequestChecksumCalculation
	check aws.ResponseChecksumValidation
}

// or fills the fields that are not set.
func (c checksums) or(other checksums) checksums {
	return checksums{cmp.Or(c.send, other.send), cmp.Or(c.check, other.check)}
}

// newClient returns the client that the environment describes, and what that says of checksums.
func newClient(ctx context.Context, anonymous bool) (_ *s3.Client, chosen checksums, err error) {
	load := []func(*config.LoadOptions) error{
		config.WithHTTPClient(awshttp.NewBuildableClient().WithTransportOptions(remote.Tune)),
	}
	if anonymous {
		load = append(load, config.WithCredentialsProvider(aws.AnonymousCredentials{}))
	}
	cfg, err := config.LoadDefaultConfig(ctx, load...)
	if err != nil {
		return nil, chosen, err
	}
	for _, source := range cfg.ConfigSources {
		switch source := source.(type) {
		case config.EnvConfig:
			chosen = chosen.or(checksums{source.RequestChecksumCalculation, source.ResponseChecksumValidation})
		case config.SharedConfig:
			chosen = chosen.or(checksums{source.RequestChecksumCalculation, source.ResponseChecksumValidation})
		}
	}
	return s3.NewFromConfig(cfg, func(o *s3.Options) {
		// Any region will do to be told the right one.
		o.Region = cmp.Or(o.Region, "us-east-1")
		o.UsePathStyle = o.BaseEndpoint != nil
		o.DisableLogOutputChecksumValidationSkipped = true
	}), chosen, nil
}

// otherService returns the client's endpoint, unless that leads to Amazon's own buckets.
// Machines and load balancers that others rent have names in Amazon's domain too.
func otherService(client *s3.Client) string {
	endpoint := aws.ToString(client.Options().BaseEndpoint)
	if u, err := url.Parse(endpoint); err == nil {
		host := "." + strings.ToLower(u.Hostname())
		if strings.HasSuffix(host, ".amazonaws.com") && (strings.Contains(host, ".s3.") || strings.Contains(host, ".s3-")) && !strings.Contains(host, ".elb.") {
			return ""
		}
	}
	return endpoint
}

// isCustom reports whether the client may lead to another service than Amazon's.
func isCustom(client *s3.Client) bool {
	o := client.Options()
	resolves := reflect.TypeOf(o.EndpointResolverV2) != reflect.TypeOf(s3.NewDefaultEndpointResolverV2())
	return otherService(client) != "" || resolves || o.EndpointResolver != nil //nolint:staticcheck // callers still set it
}
