//go:build unix

package access

import (
	"io/fs"
	"syscall"
)

// inheritOwners fails if the group cannot be passed on. Only the superuser can give a file away.
func inheritOwners(f File, own, old fs.FileInfo) error {
	has, _ := own.Sys().(*syscall.Stat_t)
	want, _ := old.Sys().(*syscall.Stat_t)
	if has == nil || want == nil {
		return nil
	}
	if has.Uid != want.Uid && syscall.Fchown(int(f.Fd()), int(want.Uid), int(want.Gid)) == nil || has.Gid == want.Gid {
		return nil
	}
	return syscall.Fchown(int(f.Fd()), -1, int(want.Gid))
}

func sameOwners(a, b fs.FileInfo) bool {
	first, _ := a.Sys().(*syscall.Stat_t)
	second, _ := b.Sys().(*syscall.Stat_t)
	return first == nil || second == nil || first.Uid == second.Uid && first.Gid == second.Gid
}
