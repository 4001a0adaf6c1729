package tiff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"

	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/foreign"
	"github.com/zarr/zarr/internal/nd"
)

// A fileSet is the files that one OME-XML document describes. Each is opened when it is first needed.
type fileSet struct {
	*omeDocument
	source *foreign.File // of the document
	own    *file         // the same, unless that is no TIFF file
	alone  bool          // it has all planes
	sender string        // the name of the presented file, if that only points to the source

	mu     sync.Mutex
	others map[string]foreign.Lazy[*file]
}

// omeImages returns those of a file whose first page has OME-XML.
func omeImages(ctx context.Context, first *page, description string) (c contents, _ error) {
	set, err := newFileSet(ctx, first.file.File, first.file, description)
	if err != nil {
		return c, err
	} else if set.metadataFile == "" {
		c, err = set.findImages(ctx, description)
		if set.alone {
			c.more = func(ctx context.Context) ([]foreign.Lazy[*image], error) { return set.undescribed(ctx, first.samples) }
		}
		return c, err
	}
	source, head, err := first.file.OpenBeside(ctx, set.metadataFile)
	if err != nil {
		return c, err
	}
	return describedBy(ctx, source, head, path.Base(first.file.Key()))
}

// undescribed returns the images in the pages that no TiffData names, as after files have been joined by a program
// that knows no OME-XML. If the chain is broken, the planes that are lost say so.
func (s *fileSet) undescribed(ctx context.Context, samples int64) ([]foreign.Lazy[*image], error) {
	chain, err := s.own.walk(ctx, maxPages+1)
	if err != nil {
		return nil, unlessDamage(err)
	}
	pages := int64(len(chain))
	change := make([]int32, pages+1) // in the number of runs that cover a page
	for _, o := range s.images {
		planes, ok := nd.Product(maxPages, o.size('z'), o.size('t'), nd.CeilDiv(o.size('c'), samples))
		if !ok {
			planes = maxPages
		}
		for _, r := range o.runs {
			if r.count < 0 {
				r.count = planes
			}
			change[min(r.page, pages)]++
			change[min(r.page+r.count, pages)]--
		}
	}
	var rest []int64
	var runs int32
	for i, offset := range chain {
		if runs += change[i]; runs == 0 {
			rest = append(rest, offset)
		}
	}
	g := newGrouping(s.own)
	if err := g.addAll(ctx, rest, false); err != nil {
		return nil, err
	}
	return g.withLevels(ctx, false)
}

// describedBy returns the images of a file that is OME-XML, or OME-TIFF that has all of it.
func describedBy(ctx context.Context, source *foreign.File, head []byte, sender string) (c contents, _ error) {
	var description string
	own, err := openFile(ctx, source, head)
	switch {
	case err == nil:
		_, description, err = own.firstPage(ctx)
	case !errors.Is(err, ErrOtherFormat):
	case !isOME(decodeText(head)) && sender != "":
		err = damaged(source, "it is named as the metadata of an image, but is no OME-XML")
	case !isOME(decodeText(head)):
	case source.Size() > maxDescription:
		err = fault.FixedLimit("the size of OME-XML", maxDescription)
	default:
		text := make([]byte, source.Size())
		err = source.ReadChunk(ctx, text, 0)
		description = decodeText(text)
	}
	if err != nil {
		return c, err
	}
	set, err := newFileSet(ctx, source, own, description)
	if err != nil {
		return c, err
	}
	set.sender = sender
	c, err = set.findImages(ctx, description)
	if errors.Is(err, errStale) {
		err = damaged(source, "its OME-XML describes no pages of a TIFF file")
	}
	return c, err
}

func newFileSet(ctx context.Context, source *foreign.File, own *file, text string) (*fileSet, error) {
	doc, err := parseOME(ctx, text)
	if err != nil && ctx.Err() == nil {
		err = damaged(source, "its OME-XML: %w", err)
	}
	return &fileSet{omeDocument: doc, source: source, own: own, others: map[string]foreign.Lazy[*file]{}}, err
}

// findImages returns those that have pixels in TIFF files. The main one keeps the document's text. It is the
// first with a plane in the presented file: where each stage position has a file, all files describe all positions.
func (s *fileSet) findImages(ctx context.Context, text string) (c contents, _ error) {
	if len(s.images) == 1 && len(s.images[0].runs) == 0 && s.own != nil {
		s.images[0].runs = []omeRun{{count: -1}}
	}
	s.alone = s.markOwnRuns()
	s.images = slices.DeleteFunc(s.images, func(o *omeImage) bool {
		o.runs = slices.DeleteFunc(o.runs, func(r omeRun) bool { return r.count == 0 })
		return len(o.runs) == 0
	})
	if len(s.images) == 0 {
		return c, errStale
	}
	for _, o := range s.images {
		c.images = append(c.images, foreign.Once(func(ctx context.Context) (*image, error) { return s.image(ctx, o) }))
	}
	c.main = max(slices.IndexFunc(s.images, func(o *omeImage) bool { return slices.ContainsFunc(o.runs, s.isPresented) }), 0)
	if !s.alone {
		c.set = fmt.Sprint(path.Clean(cmp.Or(s.images[c.main].runs[0].file, path.Base(s.source.Key()))), "#", c.main)
	}
	m, err := c.images[c.main](ctx)
	if err == nil {
		m.description = textAttribute(text)
	} else if s.alone && errors.As(err, new(otherSize)) {
		err = errStale
	}
	return c, err
}

// isPresented reports whether a run lies in the presented file.
func (s *fileSet) isPresented(r omeRun) bool {
	if s.sender != "" {
		return path.Clean(r.file) == s.sender
	}
	return r.isOwn()
}

// markOwnRuns takes the names from the runs that lie in the document's own file, and reports whether all do.
// That file may have been renamed, so its UUID counts first, and so does being the only one.
func (s *fileSet) markOwnRuns() (all bool) {
	names := map[string]bool{}
	for _, o := range s.images {
		for _, r := range o.runs {
			names[r.file] = true
		}
	}
	all = s.own != nil
	for _, o := range s.images {
		for i, r := range o.runs {
			isOwn := r.uuid != "" && r.uuid == s.uuid || r.uuid == "" && r.file == "" || r.file == path.Base(s.source.Key()) || s.uuid == "" && len(names) == 1
			if isOwn && s.own != nil {
				o.runs[i].file, o.runs[i].uuid = "", ""
			} else {
				all = false
			}
		}
	}
	return all
}

func (r omeRun) isOwn() bool { return r.file == "" && r.uuid == "" }

// fileOf returns the file that has the pages of a run.
func (s *fileSet) fileOf(ctx context.Context, r omeRun) (*file, error) {
	if r.isOwn() && s.own != nil {
		return s.own, nil
	} else if r.file == "" {
		return nil, fault.Refusal(fmt.Sprintf("%s has planes in another file, %.60q, but does not give its name", s.source.Key(), r.uuid))
	}
	name := strings.TrimPrefix(r.file, "./")
	s.mu.Lock()
	open := s.others[name]
	if open == nil {
		open = foreign.Once(func(ctx context.Context) (*file, error) {
			bytes, head, err := s.source.OpenBeside(ctx, name)
			if err != nil {
				return nil, err
			}
			f, err := openFile(ctx, bytes, head)
			if errors.Is(err, ErrOtherFormat) {
				err = damaged(bytes, "it is not TIFF")
			}
			return f, err
		})
		s.others[name] = open
	}
	s.mu.Unlock()
	return open(ctx)
}

// An otherSize is the error for pages that are not as large as the document says.
type otherSize struct{ error }

func (s *fileSet) image(ctx context.Context, o *omeImage) (*image, error) {
	// A run in the file at hand saves opening another.
	r := o.runs[max(slices.IndexFunc(o.runs, omeRun.isOwn), 0)]
	f, err := s.fileOf(ctx, r)
	if err != nil {
		return nil, err
	}
	model, err := f.page(ctx, r.page)
	if err != nil {
		return nil, err
	}
	if width, height := o.size('x'), o.size('y'); width != model.width || height != model.height {
		return nil, damaged(s.source, "its OME-XML gives an image %w", otherSize{fmt.Errorf("%d by %d pixels, but a page of that has %s", width, height, model.form)})
	}
	planes, err := s.planesOf(o, model.samples)
	if err != nil {
		return nil, err
	}
	m := &image{name: o.name, stack: longer(slices.Clone(planes.stack)), levels: []level{{model, planes.page}}, channels: o.channels}
	m.measured, m.ownDescription, m.confirm = true, true, planes.confirm
	m.validBits, _ = strconv.ParseInt(o.pixels.get("SignificantBits"), 10, 64)
	if err := m.useResolution(ctx); err != nil {
		return nil, err
	}
	for _, axis := range []byte("xyz") {
		name := "PhysicalSize" + strings.ToUpper(string(axis))
		m.space(axis, parseNumber(o.pixels.get(name)), spaceUnit(cmp.Or(o.pixels.get(name+"Unit"), "um")))
	}
	m.space('t', parseNumber(o.pixels.get("TimeIncrement")), timeUnit(cmp.Or(o.pixels.get("TimeIncrementUnit"), "s")))
	children, err := m.levels[0].childLevels(ctx)
	for _, l := range children {
		m.addLevel(l) // OME-TIFF has no other SubIFDs
	}
	return m, err
}

// size returns 0 for a length that is no number.
func (o *omeImage) size(axis byte) int64 {
	n, _ := strconv.ParseUint(cmp.Or(strings.TrimSpace(o.pixels.get("Size"+strings.ToUpper(string(axis)))), "1"), 10, 40)
	return int64(n)
}

// omePlanes finds the pages of an image's planes.
type omePlanes struct {
	set   *fileSet
	stack []dimension
	runs  []omeRun // sorted by their first planes
}

func (s *fileSet) planesOf(o *omeImage, samples int64) (*omePlanes, error) {
	order := strings.ToLower(o.pixels.get("DimensionOrder")) // the fastest first
	if !strings.HasPrefix(order, "xy") || string(slices.Sorted(slices.Values([]byte(order)))) != "ctxyz" {
		return nil, damaged(s.source, "its OME-XML has the DimensionOrder %.40q", o.pixels.get("DimensionOrder"))
	}
	p := &omePlanes{set: s}
	for _, axis := range slices.Backward([]byte(order[2:])) {
		length := o.size(axis)
		if length == 0 {
			return nil, damaged(s.source, "its OME-XML gives the axis %c no length", axis)
		} else if axis == 'c' && length%samples == 0 {
			length /= samples // SizeC counts those too
		}
		p.stack = append(p.stack, dimension{axis, length})
	}
	if _, ok := planeCount(p.stack); !ok {
		return nil, fault.FixedLimit("the number of planes of an image", maxPages)
	}
	p.runs = slices.DeleteFunc(slices.Clone(o.runs), func(r omeRun) bool { return p.start(r) < 0 })
	slices.SortStableFunc(p.runs, func(a, b omeRun) int { return cmp.Compare(p.start(a), p.start(b)) })
	return p, nil
}

// start returns the number of a run's first plane, or -1 if that lies outside the image.
func (p *omePlanes) start(r omeRun) (n int64) {
	for _, d := range p.stack {
		i := [...]int64{r.z, r.c, r.t}[strings.IndexByte("zct", d.axis)]
		if i >= d.length {
			return -1
		}
		n = n*d.length + i
	}
	return n
}

func (p *omePlanes) page(ctx context.Context, n int64) (*page, error) {
	i := sort.Search(len(p.runs), func(i int) bool { return p.start(p.runs[i]) > n }) - 1
	if i < 0 || p.runs[i].count >= 0 && n-p.start(p.runs[i]) >= p.runs[i].count {
		return nil, damaged(p.set.source, "its OME-XML names no page for the plane %s", p.name(n))
	}
	f, err := p.set.fileOf(ctx, p.runs[i])
	if err != nil {
		return nil, err
	}
	found, err := f.page(ctx, p.runs[i].page+n-p.start(p.runs[i]))
	if err != nil {
		return nil, fmt.Errorf("the plane %s: %w", p.name(n), err)
	}
	return found, nil
}

func (p *omePlanes) name(n int64) string {
	at := map[byte]int64{}
	for _, d := range slices.Backward(p.stack) {
		at[d.axis], n = n%d.length, n/d.length
	}
	return fmt.Sprintf("t=%d, c=%d, z=%d", at['t'], at['c'], at['z'])
}

// confirm opens all files of the image, and fails if one has changed since it was opened. One
// that does not open is left to the chunks that need it.
func (p *omePlanes) confirm(ctx context.Context) error {
	if p.set.sender != "" {
		if err := p.set.source.Confirm(ctx); err != nil {
			return err
		}
	}
	byName := map[string]omeRun{}
	for _, r := range p.runs {
		if r.file != "" {
			byName[r.file] = r
		}
	}
	return budget.Range(ctx, budget.NewPool(16), maps.Values(byName), func(ctx context.Context, r omeRun) error {
		if f, err := p.set.fileOf(ctx, r); err == nil {
			return f.Confirm(ctx)
		}
		return nil
	})
}
