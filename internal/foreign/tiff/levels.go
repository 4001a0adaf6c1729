package tiff

import (
	"context"
	"math"
	"slices"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/convention/multiscale"
)

const maxChildren = 256

// children returns the offsets of up to most of a page's SubIFDs. The tag may list them all, or only the first of a chain.
func (p *page) children(ctx context.Context, most int64) ([]int64, error) {
	e := p.field(subIFDs)
	offsets, err := p.integers(ctx, e, 0, min(e.count, most))
	if err != nil {
		return nil, err
	}
	offsets = slices.DeleteFunc(offsets, func(offset int64) bool { return offset == 0 }) // room that a writer did not use
	for len(offsets) > 0 && int64(len(offsets)) < most {
		d, err := p.file.directoryAt(ctx, offsets[len(offsets)-1])
		if err != nil {
			return nil, err
		} else if d.next == 0 || d.next == p.next || slices.Contains(offsets, d.next) {
			break
		}
		offsets = append(offsets, d.next)
	}
	return offsets, nil
}

// childLevels returns each SubIFD of l's planes as a level of its own.
func (l level) childLevels(ctx context.Context) ([]level, error) {
	offsets, err := l.model.children(ctx, maxChildren+1)
	if err != nil {
		return nil, err
	} else if len(offsets) > maxChildren {
		return nil, fault.FixedLimit("the number of SubIFDs of a page", maxChildren)
	}
	levels := make([]level, len(offsets))
	for i, offset := range offsets {
		if levels[i].model, err = l.model.file.pageAt(ctx, offset); err != nil {
			return nil, err
		}
		levels[i].plane = func(ctx context.Context, n int64) (*page, error) {
			p, err := l.plane(ctx, n)
			if err != nil {
				return nil, err
			}
			offsets, err := p.children(ctx, int64(i+1))
			if err != nil {
				return nil, err
			} else if len(offsets) <= i {
				return nil, p.damaged("lacks SubIFD %d, which other planes have", i)
			}
			return p.file.pageAt(ctx, offsets[i])
		}
	}
	return levels, nil
}

// addLevel adds l in its place if it can be the image at a lower resolution, and reports whether it can.
func (m *image) addLevel(l level) bool {
	full, p := m.first(), l.model
	// The shorter side is as the longer one foretells, but for rounding.
	long, short := []int64{full.width, p.width}, []int64{full.height, p.height}
	if full.height > full.width {
		long, short = short, long
	}
	inProportion := math.Abs(float64(short[0])*float64(long[1])/float64(long[0])-float64(short[1])) <= 2
	if !inProportion || p.sample != full.sample || p.samples != full.samples || p.mask != full.mask || len(m.levels) == multiscale.MaxLevels {
		return false
	}
	isBelow := func(a, b *page) bool {
		return a.width <= b.width && a.height <= b.height && a.width+a.height < b.width+b.height
	}
	i := slices.IndexFunc(m.levels, func(other level) bool { return !isBelow(p, other.model) })
	if i < 0 {
		i = len(m.levels)
	} else if i == 0 || !isBelow(m.levels[i].model, p) {
		return false
	}
	m.levels = slices.Insert(m.levels, i, l)
	return true
}
