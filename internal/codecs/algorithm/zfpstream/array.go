package zfpstream

import "fmt"

// A row is a run of up to four values along the last axis: where it starts in a block, and
// in the array for the first block along that axis.
type row struct{ inBlock, inArray int }

// decodeArray decodes each block, and copies the part of it that lies inside the array.
func decodeArray[T word](dst []T, r *reader, f Format) error {
	shape := [MaxRank]int{1, 1, 1, 1}
	for i, length := range f.Shape {
		shape[MaxRank-len(f.Shape)+i] = int(length)
	}
	if r.pastEnd() { // the header was that of another stream
		return errTruncated
	}
	var d decoder[T]
	d.setUp(f)
	var room [64]row
	for w := 0; w < shape[0]; w += 4 {
		for z := 0; z < shape[1]; z += 4 {
			for y := 0; y < shape[2]; y += 4 {
				if !d.decodeLine(dst, r, appendRows(room[:0], shape, w, z, y), shape[3]) {
					return fmt.Errorf("%w: %d bytes do not hold its %d blocks", errTruncated, len(r.src), f.blocks())
				}
			}
		}
	}
	return nil
}

// appendRows appends the rows inside the array of the blocks that start at w, z and y.
func appendRows(rows []row, shape [MaxRank]int, w, z, y int) []row {
	for k := range min(4, shape[0]-w) {
		for j := range min(4, shape[1]-z) {
			for i := range min(4, shape[2]-y) {
				rows = append(rows, row{64*k + 16*j + 4*i, (((w+k)*shape[1]+z+j)*shape[2] + y + i) * shape[3]})
			}
		}
	}
	return rows
}

// decodeLine decodes the blocks along the last axis, and reports whether the stream held them all.
func (d *decoder[T]) decodeLine(dst []T, r *reader, rows []row, length int) bool {
	for x := 0; x < length; x += 4 {
		r.at += max(d.decodeBlock(r.cursor()), d.mode.MinBits)
		if r.pastEnd() {
			return false
		}
		if length-x < 4 {
			for _, row := range rows {
				copy(dst[row.inArray+x:row.inArray+length], d.values[row.inBlock:])
			}
			break
		}
		for _, row := range rows {
			to, from := (*[4]T)(dst[row.inArray+x:]), (*[4]T)(d.values[row.inBlock&0xfc:])
			to[0], to[1], to[2], to[3] = from[0], from[1], from[2], from[3]
		}
	}
	return true
}
