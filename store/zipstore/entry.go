package zipstore

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"strings"
	"sync/atomic"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/stores/storekit"
)

// An entry is a file in an archive: a header, whose length only it knows, and then the data.
type entry struct {
	header, end  int64        // where it starts, and where the next one does
	data         atomic.Int64 // where its data starts; 0 until the header has been read
	packed, size int64
	crc          uint32
	method       uint16

	encrypted, link bool
}

var errLink = fmt.Errorf("%w: the zip entry is a symbolic link", errors.ErrUnsupported)

// check refuses an entry that cannot be read, before any request.
func (e *entry) check(key string) error {
	const maxDeflateRatio = 1032
	switch {
	case e.encrypted:
		return fmt.Errorf("%w: the zip entry is encrypted", errors.ErrUnsupported)
	case e.link:
		return errLink
	case e.packed > e.end-e.header-localSize:
		return damage(key, "its %d bytes run into the next entry", e.packed)
	case e.method == stored && e.size != e.packed, e.method == deflated && e.size/maxDeflateRatio > e.packed:
		return damage(key, "its %d bytes cannot hold %d", e.packed, e.size)
	}
	return nil
}

func damage(key, format string, args ...any) error {
	return &fault.Corrupt{Key: key, Err: fmt.Errorf("in the zip archive, "+format, args...)}
}

// open returns a range of an entry's content.
func (a *archive) open(ctx context.Context, key string, e *entry, offset, length int64) (io.ReadCloser, error) {
	if err := e.check(key); err != nil {
		return nil, err
	}
	if length == 0 {
		if e.size == 0 && e.crc != 0 {
			return nil, damage(key, "it is empty, but its CRC-32 says otherwise")
		}
		return section(strings.NewReader(""), nil, 0, 0), nil
	}
	if e.method == stored {
		body, err := a.raw(ctx, key, e, offset, length)
		if err != nil || length < e.size {
			return body, err
		}
		whole := &verified{ReadCloser: body, key: key, entry: e}
		if at, ok := body.(io.ReaderAt); ok {
			return verifiedAt{whole, at}, nil
		}
		return whole, nil
	}

	body, err := a.raw(ctx, key, e, 0, e.packed)
	if err != nil {
		return nil, err
	}
	if body, err = decompress(ctx, key, e, body); err != nil {
		return nil, err
	}
	body = &verified{ReadCloser: storekit.Exactly(body, body, e.size), key: key, entry: e}
	if _, err := io.CopyN(io.Discard, body, offset); err != nil {
		body.Close()
		return nil, storekit.Early(err)
	}
	return storekit.Exactly(body, body, length), nil
}

// raw returns a range of an entry's data as it is stored.
func (a *archive) raw(ctx context.Context, key string, e *entry, offset, length int64) (io.ReadCloser, error) {
	if e.data.Load() == 0 && offset > a.joinGap {
		header, err := a.read(ctx, e.header, localSize)
		if err == nil {
			err = e.learn(key, header)
		}
		if err != nil {
			return nil, err
		}
	}
	if data := e.data.Load(); data != 0 {
		return a.span(ctx, data+offset, length)
	}

	// One request takes the header too. The next entry bounds how long that can be.
	longest := min(e.end-e.header-e.packed, localSize+2*math.MaxUint16)
	body, err := a.span(ctx, e.header, longest+offset+length)
	if err != nil {
		return nil, err
	}
	header := make(record, localSize)
	if _, err = io.ReadFull(body, header); err == nil {
		err = e.learn(key, header)
	}
	if err == nil {
		skip := e.data.Load() - e.header + offset
		if at, ok := body.(io.ReaderAt); ok {
			return section(at, body, skip, length), nil
		}
		if _, err = io.CopyN(io.Discard, body, skip-localSize); err == nil {
			return storekit.Exactly(body, body, length), nil
		}
	}
	body.Close()
	return nil, storekit.Early(err)
}

// learn notes where the data starts.
func (e *entry) learn(key string, header record) error {
	data := e.header + int64(localSize+header.u16(26)+header.u16(28))
	if !header.is(localMagic) || e.packed > e.end-data {
		return damage(key, "its header is not what the directory describes")
	}
	e.data.Store(data)
	return nil
}

// verified reads all of an entry's content, and withholds the last bytes if the CRC-32 is wrong.
type verified struct {
	io.ReadCloser
	key   string
	entry *entry
	crc   uint32
	read  int64
	err   error
}

func (v *verified) Read(p []byte) (int, error) {
	if v.err != nil {
		return 0, v.err
	}
	n, err := v.ReadCloser.Read(p)
	v.crc = crc32.Update(v.crc, crc32.IEEETable, p[:n])
	v.read += int64(n)
	if v.read == v.entry.size {
		v.err = v.compare(v.crc)
		if v.err != nil {
			return 0, v.err
		}
	}
	return n, err
}

func (v *verified) compare(crc uint32) error {
	if crc != v.entry.crc {
		return damage(v.key, "its CRC-32 is %08x instead of %08x", crc, v.entry.crc)
	}
	return nil
}

// verifiedAt adds random access, which is checked where it takes everything at once.
type verifiedAt struct {
	*verified
	at io.ReaderAt
}

func (v verifiedAt) ReadAt(p []byte, off int64) (int, error) {
	n, err := v.at.ReadAt(p, off)
	if int64(n) == v.entry.size {
		if err := v.compare(crc32.ChecksumIEEE(p[:n])); err != nil {
			return 0, err
		}
	}
	return n, err
}
