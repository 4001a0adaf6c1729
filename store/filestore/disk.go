package filestore

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// A file is what the store uses of an os.File.
type file interface {
	io.ReaderAt
	io.WriteSeeker
	io.Closer
	Fd() uintptr
	Stat() (fs.FileInfo, error)
	Chmod(fs.FileMode) error
	Truncate(size int64) error
	Sync() error
}

func asFile(f *os.File, err error) (file, error) {
	if err != nil {
		return nil, err
	}
	return f, nil
}

// A disk is the file system below a store's root; tests wrap it to inject faults.
// Names are joined by slashes, and the root is ".".
type disk interface {
	Open(name string, flag int) (file, error) // does not wait for a FIFO
	OpenFolder(name string) (*os.File, error) // to read its entries; nor does this
	Stat(name string) (fs.FileInfo, error)
	Lstat(name string) (fs.FileInfo, error)
	Mkdir(name string) error
	Rmdir(name string) error
	Remove(name string) error
	Rename(from, to string) error
	SetModTime(f file, name string, t time.Time) error
	Write(f file, p []byte) (int, error)
	Sync(f file) error
	Flush(f file) error // reports what closing f would, and keeps its lock
	TryLock(f file) (bool, error)
}

// openFiles is the part of a disk that needs no names.
type openFiles struct{}

func (openFiles) Sync(f file) error { return f.Sync() }

func (openFiles) Flush(f file) error { return flush(f) }

func (openFiles) TryLock(f file) (bool, error) { return tryLock(f) }

func (openFiles) Write(f file, p []byte) (int, error) { return f.Write(p) }

// plainDisk follows symbolic links.
type plainDisk struct {
	openFiles
	root, prefix string
}

func newPlainDisk(root string) plainDisk {
	const separator = string(filepath.Separator)
	return plainDisk{root: root, prefix: strings.TrimSuffix(root, separator) + separator}
}

func (d plainDisk) path(name string) string {
	if name == "." {
		return d.root
	}
	return d.prefix + filepath.FromSlash(name)
}

func (d plainDisk) Open(name string, flag int) (file, error) { return openFile(d.path(name), flag) }
func (d plainDisk) OpenFolder(name string) (*os.File, error) { return openFolder(d.path(name)) }
func (d plainDisk) Stat(name string) (fs.FileInfo, error)    { return os.Stat(d.path(name)) }
func (d plainDisk) Lstat(name string) (fs.FileInfo, error)   { return os.Lstat(d.path(name)) }
func (d plainDisk) Mkdir(name string) error                  { return os.Mkdir(d.path(name), 0o777) }
func (d plainDisk) Rmdir(name string) error                  { return syscall.Rmdir(d.path(name)) }
func (d plainDisk) Remove(name string) error                 { return removeFile(d.path(name)) }
func (d plainDisk) Rename(from, to string) error             { return renameFile(d.path(from), d.path(to)) }

func (d plainDisk) SetModTime(f file, name string, t time.Time) error {
	return setModTime(f, t, func() error { return os.Chtimes(d.path(name), time.Time{}, t) })
}

// confinedDisk stays below its root. It opens the root for each call, since the
// folder may come and go during the store's life.
type confinedDisk struct {
	openFiles
	root string
}

func (d confinedDisk) within(do func(*os.Root) error) error {
	root, err := os.OpenRoot(d.root)
	if err != nil {
		return err
	}
	defer root.Close()
	// Package os exports no value for this error.
	if err = do(root); err != nil && strings.HasSuffix(err.Error(), "path escapes from parent") {
		return fmt.Errorf("%w: a symbolic link leads out of the store", fs.ErrPermission)
	}
	return err
}

func (d confinedDisk) Open(name string, flag int) (file, error) { return asFile(d.open(name, flag)) }

func (d confinedDisk) OpenFolder(name string) (*os.File, error) { return d.open(name, os.O_RDONLY) }

func (d confinedDisk) open(name string, flag int) (f *os.File, err error) {
	err = d.within(func(r *os.Root) error { f, err = r.OpenFile(name, flag|noWait, 0o666); return err })
	return f, err
}

func (d confinedDisk) Stat(name string) (info fs.FileInfo, err error) {
	err = d.within(func(r *os.Root) error { info, err = r.Stat(name); return err })
	return info, err
}

func (d confinedDisk) Lstat(name string) (info fs.FileInfo, err error) {
	err = d.within(func(r *os.Root) error { info, err = r.Lstat(name); return err })
	return info, err
}

func (d confinedDisk) Mkdir(name string) error {
	return d.within(func(r *os.Root) error { return r.Mkdir(name, 0o777) })
}

func (d confinedDisk) Rmdir(name string) error { return d.Remove(name) }

func (d confinedDisk) Remove(name string) error {
	return d.within(func(r *os.Root) error { return r.Remove(name) })
}

func (d confinedDisk) Rename(from, to string) error {
	return d.within(func(r *os.Root) error { return patiently(func() error { return r.Rename(from, to) }) })
}

func (d confinedDisk) SetModTime(f file, name string, t time.Time) error {
	return setModTime(f, t, func() error {
		return d.within(func(r *os.Root) error { return r.Chtimes(name, time.Time{}, t) })
	})
}
