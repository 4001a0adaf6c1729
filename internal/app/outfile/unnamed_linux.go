package outfile

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/zarr/zarr/internal/base/access"
	"github.com/zarr/zarr/internal/stores/storekit"
)

// writeUnnamed fails with errNoUnnamed, and before it calls write, on a file system such as NFS or Lustre.
func writeUnnamed(path string, old fs.FileInfo, write func(io.Writer) error) error {
	fd, err := unix.Open(filepath.Dir(path), unix.O_WRONLY|unix.O_TMPFILE|unix.O_CLOEXEC, 0o666)
	if err != nil {
		return errNoUnnamed
	}
	f := os.NewFile(uintptr(fd), path)
	defer f.Close()
	handle := fmt.Sprint("/proc/self/fd/", fd)
	own, err := os.Stat(handle)
	if err != nil {
		return errNoUnnamed
	}
	if old != nil {
		if err := access.Inherit(f, own, path, old); err != nil {
			return err
		}
	}
	if err := write(f); err != nil {
		return err
	}
	// A link cannot replace a file, so it has another name for a moment.
	temporary := filepath.Join(filepath.Dir(path), storekit.Reserved+rand.Text())
	defer os.Remove(temporary)
	if err := cmp.Or(f.Sync(), unix.Linkat(unix.AT_FDCWD, handle, unix.AT_FDCWD, temporary, unix.AT_SYMLINK_FOLLOW), f.Close()); err != nil {
		return err
	}
	return unix.Rename(temporary, path)
}
