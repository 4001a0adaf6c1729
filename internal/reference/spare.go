package reference

import (
	"context"
	"fmt"
)

type spareKey struct{}

// Spare returns a context in which no reference may lead into a location, since that is
// about to be emptied. In it, listing a table resolves each target, and the resolvers
// of the package location refuse those that lie there.
func Spare(ctx context.Context, location fmt.Stringer) context.Context {
	return context.WithValue(ctx, spareKey{}, location)
}

// Spared returns the location that was given to Spare, or nil.
func Spared(ctx context.Context) fmt.Stringer {
	location, _ := ctx.Value(spareKey{}).(fmt.Stringer)
	return location
}
