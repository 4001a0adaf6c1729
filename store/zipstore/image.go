package zipstore

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
)

// This file has what OME-Zarr's RFC-9 recommends for a zipped image, besides the order of the entries.

// imageComment returns the archive's comment, or "" unless its root says that it is OME-Zarr.
func imageComment(root pending) string {
	var doc struct {
		Attributes struct{ OME struct{ Version string } }
	}
	const longest = 32
	err := json.NewDecoder(io.NewSectionReader(root, 0, root.Size())).Decode(&doc)
	version := doc.Attributes.OME.Version
	if err != nil || version == "" || len(version) > longest {
		return ""
	}
	quoted, _ := json.Marshal(version)
	return fmt.Sprintf(`{"ome":{"version":%s,"zipFile":{"centralDirectory":{"jsonFirst":true}}}}`, quoted)
}

// makeZip64 gives an archive that has just been written to f the end records of ZIP64,
// which archive/zip writes only where the numbers need them.
func makeZip64(f *os.File, comment string) error {
	const endLength, ownLength, version45 = 22, 44, 45
	end := make([]byte, endLength+len(comment))
	at, err := f.Seek(-int64(len(end)), io.SeekEnd)
	if err != nil {
		return err
	} else if _, err := f.ReadAt(end, at); err != nil {
		return err
	}
	le := binary.LittleEndian
	entries, size, offset := uint64(le.Uint16(end[10:])), uint64(le.Uint32(end[12:])), uint64(le.Uint32(end[16:]))
	if entries == math.MaxUint16 {
		return nil // which stands for the number in those records
	}
	var records []byte
	for _, field := range []any{
		[]byte("PK\x06\x06"), uint64(ownLength), []uint16{version45, version45}, []uint32{0, 0}, []uint64{entries, entries, size, offset},
		[]byte("PK\x06\x07"), uint32(0), at, uint32(1),
	} {
		records, _ = binary.Append(records, le, field) // each has a fixed size
	}
	_, err = f.Write(slices.Concat(records, end))
	return err
}
