package transfer

import (
	"errors"
	"fmt"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/foreign"
)

// checkMembers fails if a file of another format has members that cannot be read. It
// names them all, since only a list of the others lets the copy go on.
func checkMembers(found []core.Found) error {
	if len(found) == 0 || found[0].Node == nil || found[0].Node.Foreign().Name == "" {
		return nil
	}
	var first error
	var others []string
	for _, f := range found[1:] {
		err := f.Err
		if err != nil {
			err = (&node{name: f.Name}).blame(err)
		} else if f.Node.Entry().Array {
			_, err = f.Node.Readable()
		}
		switch {
		case !isUnreadable(err):
		case first == nil:
			first = err
		default:
			others = append(others, f.Name)
		}
	}
	const most, wayOn = 10, "name the members to copy with Options.Variables"
	switch {
	case first == nil:
		return nil
	case len(others) == 0:
		return fmt.Errorf("%w; to leave it out, %s", first, wayOn)
	case len(others) > most:
		return fmt.Errorf("%w; nor can %q and %d more be read: to leave them out, %s", first, others[:most], len(others)-most, wayOn)
	}
	return fmt.Errorf("%w; nor can %q be read: to leave them out, %s", first, others, wayOn)
}

// isUnreadable reports whether an error lies in a member of a file, and not in the way to it.
func isUnreadable(err error) bool {
	return errors.Is(err, errors.ErrUnsupported) || errors.Is(err, fault.ErrLimit) ||
		errors.As(err, new(*fault.Corrupt)) || errors.As(err, new(foreign.Unfollowed))
}

// formatForFile returns the version for the copy of a file, which has none of its own: 3, unless a type needs 2.
func (p *Plan) formatForFile() int {
	for _, n := range p.arrays() {
		if _, err := element.V3(n.from.Type); err != nil {
			n.notef("has a field that is an array, which only Zarr v2 can store, so all of the copy is v2")
			return 2
		}
	}
	return 3
}
