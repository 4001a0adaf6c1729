package references

import (
	"bufio"
	"cmp"
	"encoding/base64"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/base/scratch"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/stores/reference"
	"github.com/zarr/zarr/store"
)

// A File is references of version 1 while they are written, one to a line, into a temporary file.
type File struct {
	env    *core.Env
	folder *address.Area // that will hold it
	temp   scratch.File
	w      *bufio.Writer
	position
}

// A position is how far a file has got.
type position struct {
	size, keys, chunks, inlineBytes int64
	outside                         string // the address for [File.Outside]
}

const head, tail = `{"version":1,"refs":{`, "\n}}\n"

// Create begins a file that is meant for the folder at an address. It is kept in tempDir,
// or with "" in the system's temporary folder, until [File.Close].
func Create(env *core.Env, folder, tempDir string) (*File, error) {
	temp, err := scratch.Create(tempDir)
	if err != nil {
		return nil, fmt.Errorf("references need a temporary file: %w", err)
	}
	f := &File{env: env, folder: address.NewArea(folder), temp: temp, w: bufio.NewWriterSize(io.NewOffsetWriter(temp, 0), 64<<10)}
	return f, f.write([]byte(head))
}

// Close removes the temporary file.
func (f *File) Close() { f.temp.Remove() }

// Finish returns the content of the file, which lasts until [File.Close].
func (f *File) Finish() (store.Value, error) {
	if err := f.write([]byte(tail)); err != nil {
		return nil, err
	}
	return io.NewSectionReader(f.temp, 0, f.size), f.w.Flush()
}

// Outside returns a folder that holds all files which are referred to outside the file's own,
// or at least those on the first one's server. It is "" if there are none.
func (f *File) Outside() string {
	url, local := urlOf(f.outside)
	if local {
		return cmp.Or(url, "/")
	}
	return strings.TrimSuffix(url, "/")
}

// rewind drops what has been written since a position.
func (f *File) rewind(to position) {
	// After a failure the writer stays as it is, and repeats that.
	if f.w.Flush() == nil {
		f.position = to
		f.w.Reset(io.NewOffsetWriter(f.temp, to.size))
	}
}

func (f *File) write(text []byte) error {
	if f.size += int64(len(text)); f.size > reference.MaxDocument {
		return fault.FixedLimit("the size of a file of references", reference.MaxDocument)
	}
	_, err := f.w.Write(text)
	return err
}

// begin returns a line up to the value of a key.
func (f *File) begin(key string) []byte {
	line := f.w.AvailableBuffer()
	if f.keys++; f.keys > 1 {
		line = append(line, ',')
	}
	return append(append(append(line, '\n'), jsondoc.Of(key)...), ':')
}

// AddDocuments writes the documents of a v2 node. They are strings, so the file is strict JSON even if they have a bare NaN.
func (f *File) AddDocuments(path string, n *meta.Node) error {
	add := func(name string, doc jsondoc.Object) error {
		return f.write(append(f.begin(meta.Join(path, name)), jsondoc.Of(string(doc.Value().Compact()))...))
	}
	if err := add(n.Name(), n.Doc); err != nil || len(n.Attributes()) == 0 {
		return err
	}
	return add(meta.V2Attributes, n.Attributes())
}

// addChunk writes the reference to a chunk, or its bytes.
func (f *File) addChunk(key string, c chunk, s *Summary) error {
	if f.chunks++; f.chunks > maxChunks {
		return errTooMany
	}
	line := f.begin(key)
	if c.file == nil {
		s.Inline++
		s.InlineBytes += int64(len(c.data))
		if f.inlineBytes += int64(len(c.data)); s.InlineBytes > maxArrayInline {
			return misfit{error: errTooLarge}
		} else if f.inlineBytes > maxInline {
			return fault.FixedLimit("the size of all that references hold inline", maxInline)
		}
		return f.write(append(base64.StdEncoding.AppendEncode(append(line, `"base64:`...), c.data), '"'))
	}
	s.Referred++
	if !c.file.checked && !f.folder.Contains(c.file.address) {
		folder, _ := meta.Split(address.Resolved(c.file.address))
		f.outside = commonFolder(cmp.Or(f.outside, folder), folder)
	}
	c.file.checked = true
	line = append(append(line, '['), c.file.quoted...)
	if !c.whole {
		line = strconv.AppendInt(append(line, ','), c.offset, 10)
		line = strconv.AppendInt(append(line, ','), c.length, 10)
	}
	return f.write(append(line, ']'))
}

var errTooMany = fault.FixedLimit("the number of chunks in a file of references", maxChunks)
