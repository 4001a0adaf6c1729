package inspect

import (
	"context"
	"errors"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/jobs/verify"
	"github.com/zarr/zarr/store"
)

// A Kind is a kind of [Finding].
type Kind string

// The kinds of error: values cannot be read, or a reader may be misled.
const (
	Damaged    Kind = "damaged"    // a chunk, a shard or a document does not decode
	Unreadable Kind = "unreadable" // something could not be checked
	Stale      Kind = "stale"      // consolidated metadata, or the other version, disagrees with the documents
	Unfinished Kind = "unfinished" // the journal of a copy, or the record of an append

	// Inconsistent is a dataset with a dimension of two lengths, dates out of order, or packing that cannot be undone.
	Inconsistent Kind = "inconsistent"
)

// The kinds of warning: every value reads as it should.
const (
	Stray       Kind = "stray"       // a key that belongs to no node
	Nonstandard Kind = "nonstandard" // this library reads it, and a strict reader may not

	// Unconventional is any other departure from a convention, such as bounds that are named but absent.
	Unconventional Kind = "unconventional"
)

// IsError tells errors from warnings.
func (k Kind) IsError() bool { return verify.Kind(k).IsError() }

// A Finding is one thing that is wrong.
type Finding struct {
	Kind Kind
	Key  string // from the store's root
	Err  error
}

// Totals is what a verification has covered and found.
type Totals struct {
	Groups   int64 `json:"groups"`
	Arrays   int64 `json:"arrays"`
	Chunks   int64 `json:"chunks"` // in the objects that decoded
	Bytes    int64 `json:"bytes"`  // of all objects
	Errors   int64 `json:"errors"`
	Warnings int64 `json:"warnings"`
	// Listed is false if some folder could not be listed, so that stray keys would not show.
	Listed bool `json:"listed"`
}

// VerifyOptions changes what [Verify] does.
type VerifyOptions struct {
	Options
	// Report is told of each finding, in the order of the keys, in batches if there are very many.
	Report func(Finding)
}

// Verify checks the node at path and all below it, from their own documents, decodes every
// stored chunk, and checks the conventions of datasets.
// It takes a store, since the node may be too damaged to open.
//
// It goes on past whatever it finds, so all is well only if Totals.Errors is 0. It fails only
// for options that it does not take, if there is no node, or if it is interrupted.
func Verify(ctx context.Context, s store.Store, path string, o VerifyOptions, opts ...zarr.Option) (Totals, error) {
	if o.Where != "" || o.Raw || o.Decode {
		return Totals{}, errors.New("a verification is of all that is stored, and takes no Options.Where, Raw or Decode")
	}
	path, err := meta.CleanPath(path)
	if err != nil {
		return Totals{}, err
	}
	options := core.Apply(core.Apply(core.Options{}, zarr.WithRegistry(zarr.DefaultRegistry())), opts...)
	totals, err := verify.Run(ctx, o.job(), s, path, options, func(f verify.Finding) {
		if o.Report != nil {
			o.Report(Finding{Kind(f.Kind), f.Key, f.Err})
		}
	})
	return Totals(totals), err
}
