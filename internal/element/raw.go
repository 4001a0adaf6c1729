package element

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/zarr/zarr/dtype"
)

// WriteRaw writes elements of a fixed size as they are in memory, and others as a
// little-endian uint32 count and that many bytes.
func WriteRaw(w *bufio.Writer, values dtype.Values) error {
	for _, s := range values.Strings {
		if uint64(len(s)) > math.MaxUint32 {
			return fmt.Errorf("an element of %d bytes is too long for the raw format", len(s))
		}
		_, _ = w.Write(binary.LittleEndian.AppendUint32(w.AvailableBuffer(), uint32(len(s))))
		_, _ = w.WriteString(s)
	}
	_, err := w.Write(values.Bytes) // a bufio.Writer repeats its first error
	return err
}
