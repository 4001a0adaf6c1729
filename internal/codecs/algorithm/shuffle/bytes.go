// Package shuffle regroups the bytes or the bits of fixed-size elements, which
// makes numbers compress better. It has AVX2 and NEON code for the common sizes;
// the build tag purego leaves that out.
//
// Shuffled data is a series of planes: plane j holds byte j of every element. After
// a bit shuffle, a plane is eight rows, of which row k holds bit k of those bytes,
// with the first element in the lowest bit. Arguments never overlap.
package shuffle

//go:generate go run -C gen . -out ../kernels_amd64.s -neon ../kernels_arm64.s

// Step is a number of elements. Ranges that are multiples of it are the fastest.
const Step = 32

// tileSize is how many bytes are worked on at a time where there is more than one
// pass, so that the later ones find them in the first-level cache.
const tileSize = 8 << 10

func hasKernel(size int) bool { return size == 2 || size == 4 || size == 8 }

// Bytes writes the byte shuffle of src to dst, which is as long. Bytes after the
// last whole element are copied.
func Bytes(dst, src []byte, size int) {
	n := len(src) / size
	split(dst, n, src[:n*size], size)
	copy(dst[n*size:], src[n*size:])
}

// UndoBytes reverses Bytes.
func UndoBytes(dst, src []byte, size int) {
	n := len(src) / size
	join(dst[:n*size], src, n, size)
	copy(dst[n*size:], src[n*size:])
}

// Join undoes a byte shuffle whose planes lie anywhere. It fills dst with the
// elements that start at number first.
func Join(dst []byte, planes [][]byte, first int) {
	if len(planes) == 16 && vectorized() {
		join16(dst, planes, first)
	} else {
		joinDirect(dst, planes, first)
	}
}

func joinDirect(dst []byte, planes [][]byte, first int) {
	size := len(planes)
	n, done := len(dst)/size, 0
	if size == 1 {
		done = copy(dst, planes[0][first:])
	} else if hasKernel(size) {
		done = joinVector(dst, planes, first)
	}
	for step := max(tileSize/size, 8); done < n; done += step {
		for j, plane := range planes {
			scatter(dst[done*size+j:], plane[first+done:first+min(done+step, n)], size)
		}
	}
}

// join fills dst from planes that lie stride bytes apart in src.
func join(dst, src []byte, stride, size int) {
	var planes [16][]byte
	n := len(dst) / size
	if size <= len(planes) {
		for j := range size {
			planes[j] = src[j*stride:][:n]
		}
		Join(dst, planes[:size], 0)
		return
	}
	for done, step := 0, max(tileSize/size, 8); done < n; done += step {
		for j := range size {
			scatter(dst[done*size+j:], src[j*stride:][done:min(done+step, n)], size)
		}
	}
}

// split writes the planes of src to dst, stride bytes apart.
func split(dst []byte, stride int, src []byte, size int) {
	if size == 16 && vectorized() {
		split16(dst, stride, src)
	} else {
		splitDirect(dst, stride, src, size)
	}
}

func splitDirect(dst []byte, stride int, src []byte, size int) {
	n, done := len(src)/size, 0
	if size == 1 {
		done = copy(dst, src)
	} else if hasKernel(size) {
		done = splitVector(dst, stride, src, size)
	}
	for step := max(tileSize/size, 8); done < n; done += step {
		for j := range size {
			gather(dst[j*stride:][done:min(done+step, n)], src[done*size+j:], size)
		}
	}
}

// split16 takes each element as two of eight bytes. Plane j of those holds planes
// j and j+8 in turns, which a second pass parts. One pass would need more
// registers than AVX2 has.
func split16(dst []byte, stride int, src []byte) {
	var tile [tileSize]byte
	for done := 0; done < len(src); done += tileSize {
		part := src[done:min(done+tileSize, len(src))]
		pair := len(part) / 8
		splitDirect(tile[:], pair, part, 8)
		for j := range 8 {
			splitDirect(dst[j*stride+done/16:], 8*stride, tile[j*pair:][:pair], 2)
		}
	}
}

// join16 reverses split16.
func join16(dst []byte, planes [][]byte, first int) {
	var tile [tileSize]byte
	var pairs [8][]byte
	for done := 0; done < len(dst); done += tileSize {
		part := dst[done:min(done+tileSize, len(dst))]
		for j := range pairs {
			pairs[j] = tile[j*len(part)/8:][:len(part)/8]
			joinDirect(pairs[j], [][]byte{planes[j], planes[j+8]}, first+done/16)
		}
		joinDirect(part, pairs[:], 0)
	}
}

func gather(plane, src []byte, size int) {
	for i := range plane {
		plane[i] = src[i*size]
	}
}

func scatter(dst, plane []byte, size int) {
	for i, b := range plane {
		dst[i*size] = b
	}
}
