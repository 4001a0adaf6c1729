//go:build !purego

package nd

// copyRows copies short rows with a kernel that asks early for those ahead. They lie
// too far apart for the processor to foresee, and it would wait for each in turn.
func copyRows(dst, src []byte, r rows) {
	if r.width < 16 || r.width > 2048 {
		copyRowsPortable(dst, src, r)
		return
	}
	for _, i := range [...]int64{0, r.count - 1} {
		d, s := r.dst+i*r.dstStride, r.src+i*r.srcStride
		_, _, _, _ = dst[d], dst[d+r.width-1], src[s], src[s+r.width-1]
	}
	copyRowsAhead(&dst[r.dst], &src[r.src], r.dstStride, r.srcStride, r.count, r.width, r.dstAhead, r.srcAhead)
}

//go:noescape
func copyRowsAhead(dst, src *byte, dstStride, srcStride, rows, width, dstAhead, srcAhead int64)
