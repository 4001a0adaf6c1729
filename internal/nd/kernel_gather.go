package nd

import (
	"bytes"
	"sync"
)

// lane is the bytes within which a vector instruction can move them at will.
const lane = 16

// gathers reports whether a row fills a lane, and loading a lane of its source gives at least one item.
func gathers(inner step, width int64) bool {
	return inner.count*width >= lane && abs(inner.src) <= lane && inner.src%width == 0
}

// A pattern says how to fill one lane of the destination from several of the source.
type pattern struct {
	stride int64 // in items
	count  int64
	loads  [lane]load
}

// A load is one lane of the source.
type load struct {
	offset int64      // from the first item
	picks  [lane]byte // for each byte of the destination, which of these it takes, or noPick
}

const noPick = 0x80

func patternOf(width, stride int64) *pattern { return patterns()[[2]int64{width, stride}] }

var patterns = sync.OnceValue(func() map[[2]int64]*pattern {
	all := map[[2]int64]*pattern{}
	for width := int64(1); width <= 8; width *= 2 {
		for stride := width; stride <= lane; stride += width {
			all[[2]int64{width, stride}] = newPattern(width, stride)
			all[[2]int64{width, -stride}] = newPattern(width, -stride)
		}
	}
	return all
})

func newPattern(width, stride int64) *pattern {
	last := (lane/width - 1) * stride
	from, to := min(last, 0), max(last, 0)+width
	p := &pattern{stride: stride / width, count: (to - from + lane - 1) / lane}
	for i := range p.count {
		// The last load ends with the last item, so that nothing beyond is read.
		p.loads[i] = load{min(from+i*lane, to-lane), [lane]byte(bytes.Repeat([]byte{noPick}, lane))}
	}
	for i := range int64(lane) {
		at := i/width*stride + i%width
		l := &p.loads[(at-from)/lane]
		l.picks[i] = byte(at - l.offset)
	}
	return p
}
