package reference

import (
	"errors"
	"io/fs"
)

// Required returns err in a form that does not match fs.ErrNotExist. It is for
// an object that another one depends on: its absence must never read as fill.
func Required(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New(err.Error())
	}
	return err
}
