package zarr

import "github.com/zarr/zarr/zarrerr"

// An UnsupportedError names an extension or field that is not understood. It matches
// [errors.ErrUnsupported], and has these fields:
//
//	Kind    string // such as "codec" or "data type"
//	Name    string
//	Pointer string // its place in the metadata document, as a JSON pointer
//	Reason  string // why it is refused, if there is more to say than "unknown"
type UnsupportedError = zarrerr.Unsupported

// A CorruptError reports an object whose bytes cannot be what they should. It has
// these fields:
//
//	Key string // from the store's root
//	Err error
type CorruptError = zarrerr.Corrupt

var (
	// ErrLimit is matched when metadata asks for more than the [Limits] allow.
	ErrLimit = zarrerr.ErrLimit

	// ErrStale is matched when a handle finds that its array has been deleted, replaced
	// or shrunk past the selection, or that the consolidated metadata which it was
	// opened from is outdated. Refresh it, or open it again.
	ErrStale = zarrerr.ErrStale

	// ErrClash is matched when two writers change an array's shape at once, in a
	// store that cannot make them take turns. The one that gets it may try again.
	ErrClash = zarrerr.ErrClash
)
