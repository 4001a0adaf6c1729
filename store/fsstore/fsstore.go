// Package fsstore reads a Zarr hierarchy from any [fs.FS].
//
// To embed a hierarchy, write "//go:embed all:data.zarr". Without "all:" the
// compiler leaves out names that start with a dot or an underscore, such as ".zarray".
package fsstore

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"strconv"

	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// A Store is a read-only [store.Store] in a file system. An object's version is
// its size and modification time.
type Store struct {
	fsys    fs.FS
	address string // of its folder, if that is one of the system's
}

// New returns the store whose root is that of fsys. Symbolic links lead wherever fsys lets them.
func New(fsys fs.FS) *Store { return &Store{fsys, addressOf(fsys)} }

// addressOf returns where a file system such as [os.DirFS] lies, or "" for any other.
func addressOf(fsys fs.FS) string {
	root, err := fsys.Open(".")
	if err != nil {
		return ""
	}
	defer root.Close()
	folder, ok := root.(*os.File)
	if !ok {
		return ""
	}
	at, _ := address.OfFile(folder.Name())
	return at
}

// target returns the address that key really has.
func (s *Store) target(key string) string {
	return address.Resolved(address.Join(s.address, key))
}

// Capabilities implements [store.Store].
func (s *Store) Capabilities() store.Capabilities {
	return store.Capabilities{List: true, Address: s.address, JoinGap: 16 << 10}
}

// Get implements [store.Store]. The body is an [io.ReaderAt] if the file is.
func (s *Store) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	if err := storekit.Check(ctx, key); err != nil {
		return nil, storekit.Error("get", key, err)
	}
	f, err := s.fsys.Open(key)
	if err != nil {
		return nil, storekit.Error("get", key, s.explain(key, err))
	}
	obj, err := cut(f, opts)
	if err != nil {
		f.Close()
	}
	return obj, storekit.Error("get", key, err)
}

func cut(f fs.File, opts store.GetOptions) (*store.Object, error) {
	info, err := f.Stat()
	if err == nil {
		err = storekit.Regular(info)
	}
	if err != nil {
		return nil, err
	}
	size, version := info.Size(), versionOf(info)
	if err := storekit.Pinned(opts, version); err != nil {
		return nil, err
	}
	if at, ok := f.(io.ReaderAt); ok {
		got := storekit.Cut(at, f, size, version, opts.Range)
		got.Modified = info.ModTime()
		return got, nil
	}
	offset, length := opts.Range.Clip(size)
	if seeker, ok := f.(io.Seeker); ok {
		_, err = seeker.Seek(offset, io.SeekStart)
	} else if opts.AcceptWhole {
		offset, length = 0, size
	} else {
		_, err = io.CopyN(io.Discard, f, offset)
	}
	if err != nil {
		return nil, storekit.Early(err)
	}
	return &store.Object{Body: storekit.Exactly(f, f, length), Offset: offset, Length: length, Size: size, Version: version, Modified: info.ModTime()}, nil
}

func versionOf(info fs.FileInfo) store.Version {
	return store.Version(strconv.FormatInt(info.ModTime().UnixNano(), 36) + "-" + strconv.FormatInt(info.Size(), 36))
}

// explain turns a failure to reach name into fs.ErrNotExist if nothing is there.
// A link that dangles stands for data that exists elsewhere, so it is an error.
func (s *Store) explain(name string, err error) error {
	if !address.Absent(err) {
		return err
	}
	links, ok := s.fsys.(fs.ReadLinkFS)
	for ; ok && name != "."; name = path.Dir(name) {
		if _, err := links.Lstat(name); err == nil {
			if _, err := fs.Stat(s.fsys, name); err != nil {
				return errors.New(name + " is a symbolic link to something that is missing")
			}
			break
		}
	}
	return fs.ErrNotExist
}

// Put fails with [errors.ErrUnsupported].
func (s *Store) Put(ctx context.Context, key string, value store.Value, cond store.Condition) error {
	return storekit.ReadOnly{}.Put(ctx, key, value, cond)
}

// Delete fails with [errors.ErrUnsupported].
func (s *Store) Delete(ctx context.Context, key string, cond store.Condition) error {
	return storekit.ReadOnly{}.Delete(ctx, key, cond)
}

// List implements [store.Store].
func (s *Store) List(ctx context.Context, folder string, opts store.ListOptions) iter.Seq2[store.Entry, error] {
	return storekit.Listing(ctx, folder, func(emit func(store.Entry) bool) error {
		name := cmp.Or(folder, ".")
		info, err := fs.Stat(s.fsys, name)
		if err != nil {
			if err = s.explain(name, err); errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			return err
		}
		if !info.IsDir() {
			return nil
		}
		links := 0
		if s.target(folder) != address.Join(s.target(""), folder) {
			links++
		}
		if err := s.walk(name, opts.Recursive, links, emit); !errors.Is(err, fs.SkipAll) {
			return err
		}
		return nil
	})
}

// maxLinks ends a listing that symbolic links lead in a circle.
const maxLinks = 16

// walk returns fs.SkipAll once emit wants no more. links counts those that led to folder.
func (s *Store) walk(folder string, recursive bool, links int, emit func(store.Entry) bool) error {
	if links > maxLinks {
		return errors.New("too many symbolic links lead to " + folder)
	}
	entries, err := fs.ReadDir(s.fsys, folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		key := path.Join(folder, entry.Name())
		followed := links
		if !store.ValidKey(key) {
			continue
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if info.Mode()&fs.ModeSymlink != 0 {
			info, err = fs.Stat(s.fsys, key)
			followed++
		}
		listed := store.Entry{Key: key}
		if followed > 0 {
			listed.Target = s.target(key)
		}
		switch {
		case err != nil:
			// The cause is left out, since it may match fs.ErrNotExist.
			listed.Err = storekit.Error("list", key, errors.New("it is a symbolic link that cannot be followed"))
		case info.IsDir():
			listed.Folder = true
		case info.Mode().IsRegular():
			listed.Size, listed.Version = info.Size(), versionOf(info)
		default:
			listed.Err = storekit.Error("list", key, storekit.ErrIrregular)
		}
		if listed.Folder && recursive {
			if err := s.walk(key, true, followed, emit); err != nil {
				return err
			}
		} else if !emit(listed) {
			return fs.SkipAll
		}
	}
	return nil
}
