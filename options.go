package zarr

import (
	"maps"

	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/store"
)

// An Option changes how nodes are opened, read or written. A group passes its options
// on to its members.
type Option func(*options)

type options = core.Options

func newEnv(s store.Store, opts []Option) *core.Env {
	r := DefaultRegistry()
	return core.NewEnv(s, core.Apply(options{Codecs: r.Codecs, Transformers: r.Transformers}, opts...))
}

// A ConsolidatedMode says when consolidated metadata is used.
type ConsolidatedMode int

const (
	// ConsolidatedAuto uses it where there is some, and otherwise the documents
	// themselves. It is the default.
	ConsolidatedAuto ConsolidatedMode = iota

	// ConsolidatedRequire fails without it, and trusts it in every read.
	ConsolidatedRequire

	// ConsolidatedIgnore never reads from it. Changes still keep it current.
	ConsolidatedIgnore
)

// WithConsolidated sets when consolidated metadata is used.
func WithConsolidated(mode ConsolidatedMode) Option {
	return func(o *options) { o.Mode = hierarchy.Mode(mode) }
}

// WithRegistry sets the codecs and storage transformers that are understood.
func WithRegistry(r Registry) Option {
	codecs, transformers := maps.Clone(r.Codecs), maps.Clone(r.Transformers)
	return func(o *options) { o.Codecs, o.Transformers, o.Registry = codecs, transformers, &codecs }
}

// WithResolver sets what the references in a chunk manifest may reach. By default that
// is only what lies below the array's folder. The package location makes resolvers.
func WithResolver(r store.Resolver) Option {
	return func(o *options) { o.Resolver = r }
}

// Limits bounds what metadata from a stranger can ask for. Zero keeps a default.
type Limits struct {
	Rank          int   // 64
	ShardDepth    int   // 16
	JSONDepth     int   // 256
	DocumentBytes int64 // 512 MiB
	ChunkBytes    int64 // 4 GiB, for a decoded chunk or a shard's index
}

// WithLimits raises or lowers the limits.
func WithLimits(l Limits) Option {
	return func(o *options) { o.Limits = core.Limits(l) }
}

// WithWarnings has warn called with what was worked around, such as consolidated
// metadata that is unusable. It may be called from several goroutines at once.
func WithWarnings(warn func(error)) Option {
	return func(o *options) { o.Warn = warn }
}

// WithConcurrency bounds the store requests that are in flight at once. The default
// suits the store. Decoding and encoding use up to GOMAXPROCS workers.
func WithConcurrency(requests int) Option {
	return func(o *options) { o.Requests = requests }
}

// WithMemory bounds the bytes that reads and writes hold at once beside the caller's
// values. One chunk, or one shard that is being written, is let through even if it is
// larger. The default is 96 MiB for each worker, and at least 192 MiB.
func WithMemory(bytes int64) Option {
	return func(o *options) { o.Memory = bytes }
}

// WithUnsafeWrites allows changing part of an object in a store that cannot commit
// conditionally. An update is lost if two writers then change one object at once.
func WithUnsafeWrites() Option {
	return func(o *options) { o.Unsafe = true }
}
