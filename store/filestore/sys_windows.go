package filestore

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/windows"
)

const (
	canLock = true
	noWait  = 0

	errOtherDevice = windows.ERROR_NOT_SAME_DEVICE
)

func openFile(path string, flag int) (file, error) { return asFile(openShared(path, flag)) }

func openFolder(path string) (*os.File, error) { return openShared(path, os.O_RDONLY) }

func identical(a, b fs.FileInfo) bool { return os.SameFile(a, b) }

// openShared is os.OpenFile with FILE_SHARE_DELETE, without which a file that is
// open can be neither renamed nor replaced.
func openShared(path string, flag int) (*os.File, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	access, mode := uint32(windows.GENERIC_READ), uint32(windows.OPEN_EXISTING)
	if flag&os.O_RDWR != 0 {
		access |= windows.GENERIC_WRITE
	}
	attributes := uint32(windows.FILE_FLAG_BACKUP_SEMANTICS) // opens folders too
	if flag&os.O_CREATE != 0 {
		mode, attributes = windows.CREATE_NEW, windows.FILE_ATTRIBUTE_NORMAL|windows.FILE_FLAG_OPEN_REPARSE_POINT
	}
	const share = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	var handle windows.Handle
	err = patiently(func() error {
		handle, err = windows.CreateFile(name, access, share, nil, mode, attributes, 0)
		return err
	})
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(handle), path), nil
}

// inFolder gives access to os.Root's Rename and Remove. Unlike os.Rename and
// os.Remove they ask for POSIX semantics, and so work while a reader has the file open.
func inFolder(path string, do func(*os.Root) error) error {
	root, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer root.Close()
	return patiently(func() error { return do(root) })
}

func removeFile(path string) error {
	return inFolder(path, func(r *os.Root) error { return r.Remove(filepath.Base(path)) })
}

func renameFile(from, to string) error {
	if filepath.Dir(from) != filepath.Dir(to) {
		return patiently(func() error { return os.Rename(from, to) })
	}
	return inFolder(to, func(r *os.Root) error { return r.Rename(filepath.Base(from), filepath.Base(to)) })
}

// patiently repeats what fails while a file is being deleted or a virus scanner holds it.
func patiently(do func() error) error {
	for pause := time.Millisecond; ; pause *= 2 {
		err := do()
		busy := errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_SHARING_VIOLATION) ||
			errors.Is(err, windows.ERROR_DELETE_PENDING)
		if !busy || pause > 500*time.Millisecond {
			return err
		}
		time.Sleep(pause)
	}
}

// setModTime goes through the handle, or else closing it could set the time again.
func setModTime(f file, t time.Time, _ func() error) error {
	stamp := windows.NsecToFiletime(t.UnixNano())
	return windows.SetFileTime(windows.Handle(f.Fd()), nil, nil, &stamp)
}

// tryLock locks a byte far past any content, because the lock also keeps readers out.
func tryLock(f file) (bool, error) {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	err := windows.LockFileEx(windows.Handle(f.Fd()), flags, 0, 1, 0, &windows.Overlapped{OffsetHigh: 1 << 30})
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return false, nil
	}
	return err == nil, err
}

// flush has nothing to do, since closing a handle reports no failed write.
func flush(file) error { return nil }

// fileNumber is not in what Stat returns here, so versions rest on time and size.
func fileNumber(fs.FileInfo) uint64 { return 0 }
