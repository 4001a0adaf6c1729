package tiff

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/foreign"
	"github.com/zarr/zarr/internal/nd"
)

// errStale says that a description does not fit the pages, as after another program has cropped
// or split the file and kept its tags. The pages are then taken as if they had none.
var errStale = errors.New("the description does not fit the pages")

var errManyImages = fault.FixedLimit("the number of images", maxImages)

// A grouping sorts the pages that no OME-XML describes into images.
type grouping struct {
	file   *file
	images []*image
	alike  map[likeness]*pile
	// descriptions is how many more bytes of those may be read. Pages can share one, which would be read for each.
	descriptions int64
}

// A likeness is what pages without a description have in common if they are planes of one image.
type likeness struct {
	form
	reduced, mask bool
	photometric   int64
}

// A pile is the directories of an image whose pages have no description.
type pile struct {
	*image
	offsets []int64
}

// chainImages returns the images of a file by the first page's description, and then by the likeness of its pages.
func chainImages(ctx context.Context, first *page, description string) ([]foreign.Lazy[*image], error) {
	g := newGrouping(first.file)
	chain, broken := g.file.walk(ctx, maxPages+1)
	if broken != nil && !errors.As(broken, new(*fault.Corrupt)) {
		return nil, broken
	} else if g.file.word == 4 && g.file.Size() > 1<<32 && len(chain) > 1 {
		return nil, fault.Refusal("classic TIFF with several pages and more than 4 GiB, as Zeiss LSM may be, is not read: its offsets have wrapped around")
	} else if planes := first.field(metaMorphPlanes).count; planes > 1 && len(chain) == 1 {
		return metaMorphStack(ctx, first, planes)
	}
	said := imageJProperties(description)
	if said.isStack() {
		m, pages, err := said.image(ctx, first, chain)
		if err == nil {
			g.images, chain, broken = append(g.images, m), chain[pages:], nil
		} else if !errors.Is(err, errStale) {
			return nil, err
		}
	}
	if broken != nil {
		return nil, broken
	} else if err := g.addAll(ctx, chain, isShaped(description)); err != nil {
		return nil, err
	}
	if said != nil && !said.isStack() {
		if err := said.describe(ctx, g.images[0]); err != nil {
			return nil, err
		}
	}
	aperio := strings.HasPrefix(description, "Aperio")
	if aperio {
		g.images[0].useAperio(description)
	}
	return g.withLevels(ctx, aperio)
}

// metaMorphStack returns the image of an STK file, whose planes follow that of its one page.
func metaMorphStack(ctx context.Context, p *page, planes int64) ([]foreign.Lazy[*image], error) {
	m := &image{stack: []dimension{{'z', planes}}}
	l, _, err := following(ctx, p, m.stack, nil, true)
	if errors.Is(err, errStale) {
		return nil, fault.Refusal("a MetaMorph stack is read only if its planes are uncompressed and follow each other")
	} else if err != nil {
		return nil, err
	}
	m.levels = []level{l}
	return []foreign.Lazy[*image]{foreign.Known(m, nil)}, m.useResolution(ctx)
}

func newGrouping(f *file) *grouping {
	return &grouping{file: f, alike: map[likeness]*pile{}, descriptions: f.Size()}
}

func (g *grouping) addAll(ctx context.Context, chain []int64, shaped bool) error {
	for len(chain) > 0 {
		pages, err := g.add(ctx, chain, shaped)
		if err != nil {
			return err
		} else if len(g.images) > maxImages {
			return errManyImages
		}
		chain = chain[pages:]
	}
	return nil
}

// add takes pages from the start of chain, and returns how many.
func (g *grouping) add(ctx context.Context, chain []int64, shaped bool) (int, error) {
	p, err := g.file.pageAt(ctx, chain[0])
	if err != nil {
		return 0, err
	}
	if size := p.field(imageDescription).count; shaped && size > 0 && size <= min(g.descriptions, maxAttribute) {
		g.descriptions -= size
		m, pages, err := shapedImage(ctx, p, chain)
		if !errors.Is(err, errStale) {
			g.images = append(g.images, m)
			return pages, err
		}
	}
	key := likeness{p.form, p.reduced, p.mask, p.photometric}
	found := g.alike[key]
	if found == nil {
		found = &pile{image: &image{levels: []level{{p, func(ctx context.Context, n int64) (*page, error) {
			return g.file.pageAt(ctx, found.offsets[n])
		}}}}}
		if err := found.useResolution(ctx); err != nil {
			return 0, err
		}
		g.alike[key], g.images = found, append(g.images, found.image)
	}
	found.offsets = append(found.offsets, p.offset)
	found.stack = longer([]dimension{{'z', int64(len(found.offsets))}})
	return 1, nil
}

// withLevels makes a reduced image a level of the last full one before it, where it can be that. Aperio's
// scanners mark no level as reduced, but tile them, unlike the thumbnail and the label.
func (g *grouping) withLevels(ctx context.Context, aperio bool) ([]foreign.Lazy[*image], error) {
	var images []foreign.Lazy[*image]
	full := map[bool]*image{} // by whether it is a mask
	children := 0
	for _, m := range g.images {
		p := m.first()
		reduced := p.reduced
		if aperio {
			reduced = p.tiled
		}
		above := full[p.mask]
		if reduced && above != nil && !p.has(subIFDs) && slices.Equal(m.stack, above.stack) && above.addLevel(m.levels[0]) {
			continue
		}
		if above == nil || !p.reduced && !aperio {
			full[p.mask] = m
		}
		others, err := m.sortChildren(ctx)
		if err != nil {
			return nil, err
		} else if children += len(m.levels) - 1 + len(others); children > maxImages {
			return nil, fault.FixedLimit("the number of SubIFDs of all images", maxImages)
		}
		for _, m := range append([]*image{m}, others...) {
			images = append(images, foreign.Known(m, nil))
		}
	}
	return images, nil
}

// sortChildren adds the levels among the SubIFDs of an image, and returns the others as images.
func (m *image) sortChildren(ctx context.Context) (images []*image, _ error) {
	if !m.first().has(subIFDs) {
		return nil, nil
	}
	planes, _ := planeCount(m.stack)
	last, err := m.levels[0].plane(ctx, planes-1)
	if err != nil {
		return nil, err
	}
	children, err := m.levels[0].childLevels(ctx)
	for _, l := range children {
		if !last.has(subIFDs) { // a thumbnail of the first plane alone
			images = append(images, &image{levels: []level{l}})
		} else if !m.addLevel(l) {
			images = append(images, &image{stack: m.stack, within: m.within, levels: []level{l}})
		}
	}
	return images, err
}

// following returns the level whose planes are p and those that follow it, and how many pages of chain, which starts with p, that takes.
// With mayLackPages the others may have none: then their values follow p's.
func following(ctx context.Context, p *page, stack []dimension, chain []int64, mayLackPages bool) (_ level, pages int, _ error) {
	count, ok := planeCount(stack)
	if !ok {
		return level{}, 0, fault.FixedLimit("the number of planes of an image", maxPages)
	}
	if mayLackPages && count > 1 {
		offset, length, err := p.contiguous(ctx)
		if err != nil {
			return level{}, 0, err
		}
		// If a directory lay among the values, they would not follow each other.
		isApart := func(directory int64) bool { return directory < offset || directory >= offset+count*length }
		if length > 0 && count <= maxPlane/length && isApart(p.offset) && isApart(p.next) {
			return level{p, func(_ context.Context, n int64) (*page, error) {
				shifted := *p
				shifted.shift = n * length
				return &shifted, nil
			}}, min(len(chain), 1), nil
		}
	}
	if int64(len(chain)) < count {
		return level{}, 0, errStale
	}
	if last, err := p.file.pageAt(ctx, chain[count-1]); err != nil {
		return level{}, 0, err
	} else if last.form != p.form {
		return level{}, 0, errStale
	}
	return level{p, func(ctx context.Context, n int64) (*page, error) { return p.file.pageAt(ctx, chain[n]) }}, int(count), nil
}

// planeCount reports false if there are more than maxPages.
func planeCount(stack []dimension) (int64, bool) {
	lengths := make([]int64, len(stack))
	for i, d := range stack {
		lengths[i] = d.length
	}
	return nd.Product(maxPages, lengths...)
}
