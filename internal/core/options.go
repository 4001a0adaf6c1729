// Package core is what a handle does: it joins a node's metadata to the engine. The
// root package is its public face; the command and transfer use it directly, by
// converting a *zarr.Node to a *core.Node.
package core

import (
	"cmp"
	"math"
	"sync"
	"time"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/engine"
	"github.com/zarr/zarr/internal/foreign"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/stores/reference"
	"github.com/zarr/zarr/store"
)

// Options is all that a caller can choose. Zero is the default, except for the registry.
type Options struct {
	Codecs       map[string]codec.Factory
	Transformers map[string]store.Transformer
	Registry     any // comparable, and equal for options with the same codecs and transformers
	Resolver     store.Resolver
	Mode         hierarchy.Mode
	Limits       Limits
	Warn         func(error)

	Unsafe   bool
	Requests int
	Memory   int64
	Cache    *Cache
}

// Limits bounds what metadata can ask for.
type Limits struct {
	Rank, ShardDepth, JSONDepth int
	DocumentBytes, ChunkBytes   int64
}

func (l Limits) orDefault() Limits {
	return Limits{
		Rank:          cmp.Or(l.Rank, 64),
		ShardDepth:    cmp.Or(l.ShardDepth, 16),
		JSONDepth:     cmp.Or(l.JSONDepth, reference.MaxJSONDepth),
		DocumentBytes: cmp.Or(l.DocumentBytes, reference.MaxDocument),
		ChunkBytes:    cmp.Or(l.ChunkBytes, 4<<30),
	}
}

// An Env is a store and the options that it is used with. Its nodes share one budget.
type Env struct {
	Options Options
	Tree    *hierarchy.Tree

	indexes *Cache // stands in for Options.Cache where a request is dear, and is otherwise nil
}

// NewEnv returns the environment of a store.
func NewEnv(s store.Store, o Options) *Env {
	env := newEnv(s, o, newBudget(s, o), new(sync.Map))
	if !s.Capabilities().Local {
		env.indexes = NewCache(0, 0)
	}
	return env
}

func newBudget(s store.Store, o Options) *budget.Budget {
	return budget.New(cmp.Or(max(o.Requests, 0), s.Capabilities().Concurrency), 0, max(o.Memory, 0))
}

func newEnv(s store.Store, o Options, b *budget.Budget, rewritten *sync.Map) *Env {
	o.Limits = o.Limits.orDefault()
	if o.Warn == nil {
		o.Warn = func(error) {}
	}
	return &Env{Options: o, Tree: &hierarchy.Tree{
		Store: s, Mode: o.Mode, Unsafe: o.Unsafe, Warn: o.Warn, Budget: b,
		MaxDocument: o.Limits.DocumentBytes, MaxDepth: o.Limits.JSONDepth, Rewritten: rewritten,
	}}
}

// With returns the environment with other options. It keeps its budget unless they change that.
func (env *Env) With(o Options) *Env {
	b := env.Tree.Budget
	if o.Requests != env.Options.Requests || o.Memory != env.Options.Memory {
		b = newBudget(env.Tree.Store, o)
	}
	other := newEnv(env.Tree.Store, o, b, env.Tree.Rewritten)
	other.indexes = env.indexes
	return other
}

// Bind works out what the documents of an array at path mean.
func (env *Env) Bind(path string, n *meta.Node) *layout.Layout {
	o := &env.Options
	resolver := o.Resolver
	if resolver == nil {
		resolver = reference.Below(env.Tree.Store)
	}
	maxChunk := o.Limits.ChunkBytes
	if foreign.KindOf(env.Tree.Store).ValuesOnly {
		maxChunk = math.MaxInt64 / 4 // its one chunk is never held whole
	}
	return layout.Bind(layout.Env{
		Store: env.Tree.Store, Codecs: o.Codecs, Transformers: o.Transformers, Resolver: resolver,
		MaxRank: o.Limits.Rank, MaxShardDepth: o.Limits.ShardDepth, MaxChunk: maxChunk, MaxDocument: o.Limits.DocumentBytes,
	}, path, n)
}

// A Cache keeps decoded chunks and shard indexes.
type Cache = engine.Cache

// NewCache returns a cache for Options.
func NewCache(maxBytes int64, maxAge time.Duration) *Cache {
	return engine.NewCache(maxBytes, maxAge)
}

// cache returns what reads go through, or nil.
func (env *Env) cache() *Cache { return cmp.Or(env.Options.Cache, env.indexes) }
