package access

import (
	"errors"

	"golang.org/x/sys/unix"
)

// inheritList copies what setfacl has set. Where the old file has no list, the new one loses
// that of its folder, which could admit somebody whom the old file did not.
func inheritList(f File, path string) {
	const name = "system.posix_acl_access"
	size, err := unix.Getxattr(path, name, nil)
	if errors.Is(err, unix.ENODATA) {
		_ = unix.Fremovexattr(int(f.Fd()), name)
	}
	if err != nil {
		return
	}
	list := make([]byte, size)
	if size, err = unix.Getxattr(path, name, list); err == nil {
		_ = unix.Fsetxattr(int(f.Fd()), name, list[:size], 0)
	}
}
