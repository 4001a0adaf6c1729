package filestore

import (
	"io"
	"io/fs"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A rawFile is a descriptor. An os.File would also offer it to the network poller and
// set a finalizer, which adds a tenth to the time of reading small chunks.
type rawFile struct {
	mu sync.RWMutex // keeps Close from freeing fd for another file while it is in use
	fd int          // negative once closed
}

func openFile(path string, flag int) (file, error) {
	f := new(rawFile)
	err := uninterrupted(func() (err error) {
		f.fd, err = unix.Open(path, flag|noWait|unix.O_CLOEXEC, 0o666)
		return err
	})
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return f, nil
}

// use makes a system call on the descriptor.
func (f *rawFile) use(call func() error) error {
	f.mu.RLock()
	defer f.mu.RUnlock()
	if f.fd < 0 {
		return fs.ErrClosed
	}
	return uninterrupted(call)
}

func (f *rawFile) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	fd := f.fd
	if fd < 0 {
		return fs.ErrClosed
	}
	f.fd = -1
	return unix.Close(fd)
}

func (f *rawFile) Fd() uintptr { return uintptr(f.fd) }

func (f *rawFile) ReadAt(p []byte, offset int64) (read int, err error) {
	err = f.use(func() error {
		for read < len(p) {
			n, err := unix.Pread(f.fd, p[read:], offset+int64(read))
			if err != nil {
				return err
			} else if n == 0 {
				return io.EOF
			}
			read += n
		}
		return nil
	})
	return read, err
}

func (f *rawFile) Write(p []byte) (written int, err error) {
	err = f.use(func() error {
		for written < len(p) {
			n, err := unix.Write(f.fd, p[written:])
			if err != nil {
				return err
			} else if n == 0 {
				return io.ErrShortWrite
			}
			written += n
		}
		return nil
	})
	return written, err
}

func (f *rawFile) Seek(offset int64, whence int) (at int64, err error) {
	err = f.use(func() (err error) { at, err = unix.Seek(f.fd, offset, whence); return err })
	return at, err
}

func (f *rawFile) Sync() error { return f.use(func() error { return unix.Fsync(f.fd) }) }

func (f *rawFile) Truncate(size int64) error {
	return f.use(func() error { return unix.Ftruncate(f.fd, size) })
}

func (f *rawFile) Chmod(mode fs.FileMode) error {
	return f.use(func() error { return unix.Fchmod(f.fd, uint32(mode.Perm())) })
}

// OutlivesName reports whether the file is on a local file system, where it can be replaced while it
// is open. A Windows share refuses that, and NFS loses the file when another machine does it.
func (f *rawFile) OutlivesName() bool {
	const zfs = 0x2fc12fc1
	var system unix.Statfs_t
	if f.use(func() error { return unix.Fstatfs(f.fd, &system) }) != nil {
		return false
	}
	switch uint32(system.Type) {
	case unix.TMPFS_MAGIC, unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfs:
		return true
	}
	return false
}

func (f *rawFile) Stat() (fs.FileInfo, error) {
	info := new(rawInfo)
	if err := f.use(func() error { return syscall.Fstat(f.fd, &info.stat) }); err != nil {
		return nil, err
	}
	return info, nil
}

// setModTime goes through the descriptor, which saves a walk down the path.
func setModTime(f file, t time.Time, _ func() error) error {
	modified, err := unix.TimeToTimespec(t)
	if err != nil {
		return err
	}
	times := [2]unix.Timespec{{Nsec: unix.UTIME_OMIT}, modified}
	return uninterrupted(func() error {
		// Without a path this is futimens, for which package unix has no function.
		if _, _, errno := unix.Syscall6(unix.SYS_UTIMENSAT, f.Fd(), 0, uintptr(unsafe.Pointer(&times)), 0, 0, 0); errno != 0 {
			return errno
		}
		return nil
	})
}

// A rawInfo describes a rawFile, which has no name.
type rawInfo struct{ stat syscall.Stat_t }

func (i *rawInfo) Name() string       { return "" }
func (i *rawInfo) Size() int64        { return i.stat.Size }
func (i *rawInfo) ModTime() time.Time { return time.Unix(i.stat.Mtim.Unix()) }
func (i *rawInfo) IsDir() bool        { return i.Mode().IsDir() }
func (i *rawInfo) Sys() any           { return &i.stat }

func (i *rawInfo) Mode() fs.FileMode {
	mode := fs.FileMode(i.stat.Mode).Perm()
	switch i.stat.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		return mode
	case unix.S_IFDIR:
		return mode | fs.ModeDir
	}
	return mode | fs.ModeIrregular
}

// identical is os.SameFile, which knows only its own kind of description.
func identical(a, b fs.FileInfo) bool {
	first, okA := a.Sys().(*syscall.Stat_t)
	second, okB := b.Sys().(*syscall.Stat_t)
	return okA && okB && first.Dev == second.Dev && first.Ino == second.Ino
}
