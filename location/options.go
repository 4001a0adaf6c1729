package location

import (
	"io"

	"github.com/zarr/zarr/internal/stores/trace"
	"github.com/zarr/zarr/store"
)

// An Option changes how a location is opened. One that does not concern its kind of store has no effect.
type Option func(*options)

type options struct {
	findRoot, create, searches  bool
	anonymous, noSync, confined bool
	root, at                    string
	pays                        bool
	project                     string // that pays on GCS
	allow                       []string
	missing                     []int
	log                         *trace.Log
	observers                   []func(store.Request)
	maxDocument                 int64
	maxJSONDepth                int
	shared                      *opener // set by an Opener
}

// FindRoot roots the store at the hierarchy's root and sets Path, so that a
// change can reach the groups and consolidated metadata above its node.
//
// The search starts at the nearest folder named *.zarr in the path, or else at
// the location. From there it climbs over folders that do not exist yet, and
// then through groups; the root is the highest group, or else the start. If a
// symbolic link leads there, the search goes on from its target. In a file, in
// references or in a repository the root is that one's. FindRoot implies [Search].
func FindRoot() Option {
	return func(o *options) { o.findRoot = true }
}

// Root is like [FindRoot], but names the root. The location must be at or below it,
// and no change reaches above it.
func Root(loc string) Option {
	return func(o *options) { o.root = loc }
}

// Search finds an Icechunk repository or a folder of Parquet references also across a network, and
// whatever its name. That takes one request at a node of Zarr v3, and up to six for each folder
// on the way up to a node.
func Search() Option {
	return func(o *options) { o.searches = true }
}

// At opens an Icechunk repository at a branch, a tag or the ID of a snapshot, and not at its
// branch main. It implies [Search]. Unless the name is "", the error for a location that
// lies in no repository matches [icechunkstore.ErrNoRepository].
func At(name string) Option {
	return func(o *options) { o.at = name }
}

// Create makes a local *.zip that does not exist a new archive. It appears
// when the location is closed. One that exists opens read-only, as it does
// without this option, and a new one in a bucket is refused. So is a name that promises
// a format which is not written, such as out.nc or out.tif, unless it is that of a folder.
func Create() Option {
	return func(o *options) { o.create = true }
}

// Allow lets references reach what lies at or below each path or URL. Prefixes
// count in whole names: /data/a does not cover /data/ab.
func Allow(prefixes ...string) Option {
	return func(o *options) { o.allow = append(o.allow, prefixes...) }
}

// Anonymous sends no credentials to S3, GCS and Azure.
func Anonymous() Option {
	return func(o *options) { o.anonymous = true }
}

// RequesterPays accepts the charges of Requester Pays buckets. S3 bills the account of the
// credentials. GCS bills the given project, which S3 does not need: for it, pass "".
func RequesterPays(project string) Option {
	return func(o *options) { o.pays, o.project = true, project }
}

// MissingStatus names further HTTP statuses that mean "not found", such as the
// 403 of a bucket that denies listing.
func MissingStatus(codes ...int) Option {
	return func(o *options) { o.missing = append(o.missing, codes...) }
}

// Trace writes a line to w for each request to a folder, server or bucket,
// those for archives and references included. Retries share one line.
func Trace(w io.Writer) Option {
	var log *trace.Log
	if w != nil {
		log = trace.NewLog(w)
	}
	return func(o *options) { o.log = log }
}

// Observe calls report for each request to a folder, server or bucket, as [store.Observe]
// describes. That includes the search for the root, the ranges of an archive, and the
// files that references lead to; a request's Address tells them apart. The option may be
// given several times, and nil has no effect.
func Observe(report func(store.Request)) Option {
	return func(o *options) {
		if report != nil {
			o.observers = append(o.observers, report)
		}
	}
}

// NoSync leaves it to the system when changes to files reach the disk.
func NoSync() Option {
	return func(o *options) { o.noSync = true }
}

// Confined refuses symbolic links that lead out of a local store's folder.
func Confined() Option {
	return func(o *options) { o.confined = true }
}

// MaxDocument sets the limit, in bytes, on a file of references, on a snapshot or manifest of
// Icechunk, on the directory of a zip file and on a document that [FindRoot] reads. The default is 512 MiB.
func MaxDocument(bytes int64) Option {
	return func(o *options) { o.maxDocument = bytes }
}

// MaxJSONDepth sets the limit on the nesting of those documents. The default is 256.
func MaxJSONDepth(depth int) Option {
	return func(o *options) { o.maxJSONDepth = depth }
}
