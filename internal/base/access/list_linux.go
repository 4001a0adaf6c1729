package access

import "golang.org/x/sys/unix"

const listName = "system.posix_acl_access"

// listOf returns what setfacl has set, or nil.
func listOf(path string) []byte {
	size, err := unix.Getxattr(path, listName, nil)
	if err != nil {
		return nil
	}
	list := make([]byte, size)
	if size, err = unix.Getxattr(path, listName, list); err != nil {
		return nil
	}
	return list[:size]
}

// setList with nil removes the list that f has from its folder, which could admit somebody whom the old file did not.
func setList(f File, list []byte) {
	if list == nil {
		_ = unix.Fremovexattr(int(f.Fd()), listName)
	} else {
		_ = unix.Fsetxattr(int(f.Fd()), listName, list, 0)
	}
}
