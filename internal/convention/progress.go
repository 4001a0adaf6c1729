package convention

import (
	"fmt"
	"slices"
	"sort"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention/multiscale"
	"github.com/zarr/zarr/internal/nd/index"
)

// progressKey is our own attribute of an image whose stream has not ended well.
const progressKey = "gozarr_unfinished"

// Progress tells the frames of an unfinished image from the zeros after them.
type Progress struct {
	Frames int64    // that are safe, from the first
	Order  []string // the axes before y and x, from the slowest to the fastest
}

// ProgressOf returns what the attributes of an image's group say, if it is unfinished.
func ProgressOf(attrs jsondoc.Object) (p Progress, ok bool) {
	entry := attrs.Get(progressKey).Object()
	for _, item := range entry.Get("order").List() {
		if name, ok := item.Text(); ok && !slices.Contains(p.Order, name) {
			p.Order = append(p.Order, name)
		}
	}
	p.Frames, ok = entry.Get("frames").Int()
	return p, ok
}

// WithProgress returns the attributes of an image that is unfinished.
func WithProgress(attrs jsondoc.Object, p Progress) jsondoc.Object {
	order := append([]string{}, p.Order...)
	return attrs.With(progressKey, jsondoc.Object{{Name: "frames", Value: jsondoc.Of(p.Frames)}, {Name: "order", Value: jsondoc.Of(order)}}.Value())
}

// WithoutProgress returns the attributes of an image that has all its frames.
func WithoutProgress(attrs jsondoc.Object) jsondoc.Object { return attrs.Without(progressKey) }

// CropProgress returns the attributes of what is picked of the finest level of m, which has the axes of
// cropped. They count the safe frames of that, unless it has no others.
func CropProgress(attrs jsondoc.Object, m, cropped *multiscale.Image, picks index.Picks) jsondoc.Object {
	p, ok := ProgressOf(attrs)
	if !ok {
		return attrs
	}
	var ordered index.Picks
	for _, name := range p.Order {
		if axis := slices.Index(m.Names(), name); axis >= 0 {
			ordered = append(ordered, picks[axis])
		}
	}
	frames, all := safeFrames(ordered, m.Levels[0].Shape, p.Frames)
	if all {
		return WithoutProgress(attrs)
	}
	order := slices.DeleteFunc(p.Order, func(name string) bool { return !slices.Contains(cropped.Names(), name) })
	return WithProgress(attrs, Progress{frames, order})
}

// CheckFrames fails for an image that has planes after its safe frames.
func CheckFrames(attrs jsondoc.Object, m *multiscale.Image) error {
	if m.Levels[0].Shape == nil {
		return nil
	}
	if p, lacks := ProgressOf(CropProgress(attrs, m, m, index.Box(nil, m.Levels[0].Shape))); lacks {
		return fmt.Errorf("the image is unfinished, and the zeros after its %d frames would pass for frames: first copy the part that is whole, with Options.Select", p.Frames)
	}
	return nil
}

// safeFrames returns how many of the picked planes come before the first that is not among so many
// frames, and whether that is all of them. The picks are in the order of the frames.
func safeFrames(picks index.Picks, shape []int64, frames int64) (safe int64, all bool) {
	if len(picks) == 0 {
		return min(max(frames, 0), 1), frames > 0
	}
	slow, step, planes := picks[0], int64(1), int64(1)
	for _, p := range picks[1:] {
		step, planes = step*shape[p.Axis], planes*p.Count
	}
	// Of the first positions, the highest has the fewest frames.
	fewest := func(last int) (int64, bool) {
		first := slow
		first.Axis, first.Count = 0, int64(last)+1
		return safeFrames(picks[1:], shape, frames-(index.Picks{first}.End()[0]-1)*step)
	}
	whole := sort.Search(int(slow.Count), func(i int) bool { _, all := fewest(i); return !all })
	if int64(whole) == slow.Count {
		return slow.Count * planes, true
	}
	safe, _ = fewest(whole)
	return int64(whole)*planes + safe, false
}
