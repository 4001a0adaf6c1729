package remote

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"

	"github.com/zarr/zarr/store"
)

// A checksum follows the bytes of a whole object, through however many responses they come. Nil checks nothing.
type checksum struct{ want, got uint32 }

func (c *checksum) add(p []byte) {
	if c != nil {
		c.got = crc32.Update(c.got, crc32.MakeTable(crc32.Castagnoli), p)
	}
}

func (c *checksum) verdict() error {
	if c != nil && c.got != c.want {
		return errors.New("the bytes that arrived do not have the object's checksum")
	}
	return nil
}

// A summedBody takes a checksum to the body that will read it.
type summedBody struct {
	io.ReadCloser
	sum *checksum
}

// expect sees to it that obj, which is a whole object, is held to a CRC-32C.
func expect(obj *store.Object, crc uint32) error {
	sum := &checksum{want: crc}
	held, arrived := obj.Body.(memoryBody)
	if !arrived {
		obj.Body = summedBody{obj.Body, sum}
		return nil
	}
	data, _ := io.ReadAll(held)
	obj.Body = memoryBody{bytes.NewReader(data)}
	sum.add(data)
	return sum.verdict()
}
