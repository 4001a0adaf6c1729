package access

import (
	"io/fs"
	"syscall"
	"testing"
	"testing/fstest"
)

// stubborn is a file whose owners cannot be changed.
type stubborn struct{}

func (stubborn) Fd() uintptr             { return ^uintptr(0) }
func (stubborn) Chmod(fs.FileMode) error { return nil }

func TestAGroupThatCannotBeKept(t *testing.T) {
	for mode, locksOut := range map[fs.FileMode]bool{0o640: true, 0o660: true, 0o664: false, 0o600: false} {
		files := fstest.MapFS{"old": {Mode: mode, Sys: &syscall.Stat_t{Gid: 1}}, "new": {Mode: 0o644, Sys: &syscall.Stat_t{Gid: 2}}}
		old, _ := files.Stat("old")
		own, _ := files.Stat("new")
		if err := Inherit(stubborn{}, own, "", old); (err != nil) != locksOut {
			t.Errorf("%v gives %v", mode, err)
		}
	}
}
