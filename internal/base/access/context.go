package access

import "context"

type writeKey struct{}

// AsWrite marks a delete that stands for a write, as that of a chunk which has become all
// fill. A read-only file refuses it, though it may otherwise be deleted.
func AsWrite(ctx context.Context) context.Context { return context.WithValue(ctx, writeKey{}, true) }

// IsWrite reports whether ctx has that mark.
func IsWrite(ctx context.Context) bool { return ctx.Value(writeKey{}) != nil }
