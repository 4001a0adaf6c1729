package zipstore

import (
	"archive/zip"
	"bufio"
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"

	"github.com/zarr/zarr/internal/base/access"
	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/stores/storekit"
)

// temporary creates a file beside the archive, with a name that filestore does not take for a key.
func (w *Writer) temporary() (*os.File, error) {
	name := filepath.Join(filepath.Dir(w.path), ".gozarr~zip-"+rand.Text())
	return os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
}

// vacant checks that the archive may have its name.
func (w *Writer) vacant() error {
	if info, err := os.Lstat(w.path); err == nil && (!w.replace || info.IsDir()) {
		return fs.ErrExist
	} else if err == nil && access.ReadOnly(info) {
		return access.ErrReadOnly
	}
	return nil
}

func (w *Writer) publish() error {
	f, err := w.temporary()
	if err != nil {
		return err
	}
	defer discard(f) //nolint:errcheck // the archive stands or falls without it
	if w.replace {
		if err := access.InheritAt(f.Name(), w.path); err != nil && !address.Absent(err) {
			return err
		}
	}
	if err := w.pack(f); err != nil {
		return err
	}
	if err := errors.Join(f.Sync(), f.Close(), w.ctx.Err()); err != nil {
		return err
	}
	// A link cannot replace a file that came meanwhile, but not every file system has links.
	if w.replace || os.Link(f.Name(), w.path) != nil {
		if err := w.vacant(); err != nil {
			return err
		}
		if err := os.Rename(f.Name(), w.path); err != nil {
			return err
		}
	}
	return syncFolder(filepath.Dir(w.path))
}

// An object is one that becomes an entry.
type object struct {
	key string
	pending
}

// inOrder returns the documents of v3 and then of v2, each from the root down, and then all other objects.
// So a reader can learn the hierarchy from the start of the archive, or of its directory.
func (w *Writer) inOrder() []object {
	var v3, v2, others []object
	for key, o := range w.objects.Sorted {
		switch _, name := meta.Split(key); {
		case name == meta.V3:
			v3 = append(v3, object{key, o})
		case meta.IsDocument(key):
			v2 = append(v2, object{key, o})
		default:
			others = append(others, object{key, o})
		}
	}
	byDepth := func(a, b object) int { return meta.Depth(a.key) - meta.Depth(b.key) }
	slices.SortStableFunc(v3, byDepth)
	slices.SortStableFunc(v2, byDepth)
	return slices.Concat(v3, v2, others)
}

// pack writes the objects to f as an archive.
func (w *Writer) pack(f *os.File) error {
	const utf8Flag, version20, version45 = 0x800, 20, 45
	const firstDay = 1<<5 | 1 // 1 January 1980
	const step = 1 << 20
	buffered := bufio.NewWriterSize(f, step)
	archive := zip.NewWriter(buffered)
	buffer := make([]byte, step)
	objects, comment := w.inOrder(), ""
	if len(objects) > 0 && objects[0].key == meta.V3 {
		comment = imageComment(objects[0].pending)
	}
	for _, o := range objects {
		header := &zip.FileHeader{
			Name: o.key, Flags: utf8Flag, CreatorVersion: version20, ReaderVersion: version20,
			CRC32: o.crc, CompressedSize64: uint64(o.Size()), UncompressedSize64: uint64(o.Size()),
			ModifiedDate: firstDay, //nolint:staticcheck // CreateRaw ignores Modified
		}
		if o.Size() >= math.MaxUint32 {
			// archive/zip adds the field with 64-bit sizes to the directory, but not to the entry's own header.
			size := binary.LittleEndian.AppendUint64(nil, uint64(o.Size()))
			header.Extra = slices.Concat([]byte{1, 0, 16, 0}, size, size)
			header.ReaderVersion = version45
		}
		header.SetMode(0o644)
		dst, err := archive.CreateRaw(header)
		if err != nil {
			return err
		}
		header.Extra = nil // or the directory would have it twice
		for done := int64(0); done < o.Size(); done += step {
			if err := w.ctx.Err(); err != nil {
				return err
			}
			piece := buffer[:min(step, o.Size()-done)]
			if _, err := o.ReadAt(piece, done); err != nil {
				return storekit.Early(err)
			}
			if _, err := dst.Write(piece); err != nil {
				return err
			}
		}
	}
	if err := cmp.Or(archive.SetComment(comment), archive.Close(), buffered.Flush()); err != nil || comment == "" {
		return err
	}
	return makeZip64(f, comment)
}

// syncFolder makes a new name durable, where the system has a way to.
func syncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := f.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}
