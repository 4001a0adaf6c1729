package tiff

import (
	"bufio"
	"io"
)

// longestRun is the most that one header of PackBits stands for.
const longestRun = 128

func decodePackBits(dst, src []byte) ([]byte, error) {
	dst, _ = appendRuns(dst, src)
	return dst, nil
}

// appendRuns decodes until dst is full or src has no whole run left, and returns how much of src that took.
func appendRuns(dst, src []byte) (_ []byte, used int) {
	for used < len(src) && len(dst) < cap(dst) {
		header, rest, room := int(int8(src[used])), src[used+1:], dst[len(dst):cap(dst)]
		switch {
		case header == -longestRun: // means nothing
			used++
		case header >= len(rest) || len(rest) == 0:
			return dst, used
		case header >= 0:
			dst, used = dst[:len(dst)+copy(room, rest[:header+1])], used+header+2
		default:
			run := room[:min(1-header, len(room))]
			for i := range run {
				run[i] = rest[0]
			}
			dst, used = dst[:len(dst)+len(run)], used+2
		}
	}
	return dst, used
}

func streamPackBits(w io.Writer, r *bufio.Reader, n int64) error {
	const step = 4 << 10
	out := make([]byte, 0, step*longestRun/2)
	for n > 0 {
		src, err := r.Peek(step)
		values, used := appendRuns(out, src)
		if used == 0 {
			return err
		}
		if _, err := w.Write(values[:min(int64(len(values)), n)]); err != nil {
			return err
		}
		n -= int64(len(values))
		_, _ = r.Discard(used) // they have been peeked at
	}
	return nil
}
