package store

import "context"

// A Transformer implements one kind of storage transformer: it wraps the store
// that holds an array's chunks. config is the "configuration" object as JSON,
// "{}" if there is none.
//
// It is called when an array is opened or inspected, and should make no request
// until a chunk is asked for.
type Transformer func(config []byte, next Store, array Array) (Store, error)

// Array tells a storage transformer about the array that it serves. All keys
// start at the array's folder.
type Array struct {
	// Folder is the array's folder, without any transformer.
	Folder Store

	// Key returns the key of the object at the given place in the chunk grid.
	Key func(coords []int64) string

	// Coords undoes Key. It reports false for any other key.
	Coords func(key string) ([]int64, bool)

	// Resolve finds what a path or URL in a reference names, starting at the
	// array's folder. It refuses what the caller has not allowed.
	Resolve func(ctx context.Context, ref string) (s Store, key string, err error)

	// MaxDocument is the limit, in bytes, on a document such as a manifest.
	MaxDocument int64
}

// A Resolver finds the object that a reference names, or refuses it. ref is a
// path or URL, as found in a file that lies in folder of the store that was opened.
//
// A reference is data from a stranger. Without a Resolver it reaches only what a
// relative path finds below that folder.
type Resolver func(ctx context.Context, folder, ref string) (s Store, key string, err error)
