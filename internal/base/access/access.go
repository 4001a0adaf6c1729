// Package access passes on who may use a file to the one that replaces it. A rename
// alone would ignore what protects the old file, and drop what shares it.
package access

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
)

// ErrReadOnly refuses a change to a file that nobody may write.
var ErrReadOnly = fmt.Errorf("the file is read-only: %w", fs.ErrPermission)

// ReadOnly reports whether info is that of a file which nobody may write. That holds
// for the superuser too, since it says what the owner wants.
func ReadOnly(info fs.FileInfo) bool {
	return info.Mode().IsRegular() && info.Mode().Perm()&0o222 == 0
}

// A File is an open one.
type File interface {
	Fd() uintptr
	Chmod(fs.FileMode) error
}

// Inherit gives f, which own describes, the group, permissions and access list of the old
// file at path, and its owner if the system allows that. It fails only where the members of the old group could no longer read it.
func Inherit(f File, own fs.FileInfo, path string, old fs.FileInfo) error {
	mode := old.Mode().Perm()
	if err := inheritOwners(f, own, old); err != nil && mode&0o044 == 0o040 {
		return fmt.Errorf("a new file cannot have the old one's group, whose members would be locked out: %w", err)
	}
	if ReadOnly(old) { // the target of a link, which is left alone
		mode |= 0o200
	}
	if mode != own.Mode().Perm() {
		_ = f.Chmod(mode | own.Mode()&fs.ModeSetgid) // not every file system has permissions
	}
	setList(f, listOf(path))
	return nil
}

// InheritAt is Inherit for the file or folder at path, from the one at oldPath.
func InheritAt(path, oldPath string) error {
	old, err := os.Stat(oldPath)
	if err != nil {
		return err
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	own, err := f.Stat()
	if err != nil {
		return err
	}
	return Inherit(f, own, oldPath, old)
}

// Alike reports whether two files or folders have the same owners, permissions and access list.
func Alike(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && first.Mode().Perm() == second.Mode().Perm() && sameOwners(first, second) && bytes.Equal(listOf(a), listOf(b))
}
