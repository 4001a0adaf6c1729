package transfer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/multiscale"
	"github.com/zarr/zarr/internal/element/halve"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/jobs/rechunk"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/scan"
	"github.com/zarr/zarr/store"
)

// AutoLevels is the Options.Levels that stops at the level of which a plane fits one chunk.
const AutoLevels = -1

// A pyramid is the new levels that an array of the copy is the finest of.
type pyramid struct {
	group  string            // the name of the image's node
	image  *multiscale.Image // as the copy has it
	owner  *multiscale.Image // that this one labels, as the destination has it, or nil
	old    []string          // the names of the nodes that were its coarser levels
	taken  []string          // the names of all that lies in the image's folder
	kernel *halve.Kernel
	levels []level
}

type level struct {
	hierarchy.Draft
	halved []bool
}

// findPyramids marks the finest level of each image, and takes the others out of the copy.
func (p *Plan) findPyramids(ctx context.Context) error {
	if p.opts.Levels == 0 {
		return nil
	} else if p.nodes[0].from != nil {
		return p.wrapArray(ctx)
	}
	byName, byGroup, old := p.byName(), map[*convention.ImageGroup]*multiscale.Image{}, map[string]bool{}
	for _, n := range p.pictures() {
		g := n.picture
		if g.Err != nil {
			return n.blame(g.Err)
		} else if len(g.copies[0].Levels) == 0 {
			continue
		}
		m := g.copies[0]
		finest := byName[meta.Join(n.name, m.Levels[0].Path)]
		if m.Levels[0].Shape == nil {
			return n.blame(fmt.Errorf("the image's finest level, %s, is no array with the axes %q", m.Levels[0].Path, m.Names()))
		} else if finest.pyramid != nil {
			return n.blame(errors.New("a group above lists this image's levels as its own, and only one of them can get new ones"))
		}
		finest.pyramid = &pyramid{group: n.name, image: m, owner: byGroup[g.Owner]}
		if n.name == "" {
			m.IsLabels, finest.pyramid.owner = m.IsLabels || liesAmongLabels(n.source.Address()), p.labelled
		}
		before := g.Images[0].Levels[g.Images[0].LevelAt(m.Levels[0].Path):] // as the source has them
		for _, l := range before[1:] {
			shared := slices.ContainsFunc(g.copies[1:], func(other *multiscale.Image) bool { return other.LevelAt(l.Path) >= 0 })
			if l.Shape != nil && nd.Volume(l.Shape) > nd.Volume(before[0].Shape) {
				return n.blame(fmt.Errorf("the level %s is larger than %s, which the image lists as its finest", l.Path, m.Levels[0].Path))
			} else if name := meta.Join(n.name, l.Path); !shared && l.Shape != nil {
				finest.pyramid.old, old[name] = append(finest.pyramid.old, name), true
			}
		}
		m.Levels, g.changed, byGroup[g.ImageGroup] = m.Levels[:1:1], true, m
	}
	if len(byGroup) == 0 {
		return errors.New("there is no image to give levels: Options.Levels takes an OME-Zarr image, a group that holds some, or in a copy one array")
	}
	p.nodes = slices.DeleteFunc(p.nodes, func(n *node) bool { return old[n.name] || p.inPlace != nil && n.from != nil && n.pyramid == nil })
	return p.findTaken(ctx)
}

// findTaken lists the folders of the images. One in them that is no node may still hold
// the chunks of a former level, and those would show where a new one stores none.
func (p *Plan) findTaken(ctx context.Context) error {
	if p.joined != nil || p.kind.Name != "" {
		return nil // their copies take no other files
	}
	finest, tree := p.finest(), p.nodes[0].source.Env().Tree
	return tree.Budget.Each(ctx, len(finest), func(i int) error {
		y := finest[i].pyramid
		for e, err := range store.Sub(tree.Store, p.sources[y.group].Entry().Path).List(ctx, "", store.ListOptions{}) {
			if scan.Unlisted(err) {
				break
			} else if err != nil {
				return err
			}
			y.taken = append(y.taken, e.Key)
		}
		return nil
	})
}

// finest returns the arrays that get levels, each image's before its labels'.
func (p *Plan) finest() []*node {
	nodes := slices.DeleteFunc(p.arrays(), func(n *node) bool { return n.pyramid == nil })
	slices.SortStableFunc(nodes, func(a, b *node) int { return strings.Compare(a.pyramid.group, b.pyramid.group) })
	return nodes
}

// planLevels describes the levels of an array whose own copy has been described, and plans them all.
func (p *Plan) planLevels(ctx context.Context, n *node) (err error) {
	y, job := n.pyramid, n.plan.Job
	m := y.image
	switch {
	case p.change.IsLossy(job.To.Layout):
		return errors.New("levels cannot have lossy Options.Codecs, since each is made from the one before")
	case job.To.Rectilinear():
		return errors.New("levels need a regular grid: give Options.Chunks")
	case len(m.SpaceAxes()) == 0 || len(m.SpaceAxes()) > 3:
		return fmt.Errorf("levels need one to three axes in space, and the image has %d among %q", len(m.SpaceAxes()), m.Names())
	}
	own, _ := p.dataset.Coding(n.name) // the marks are known in any case
	method := halve.Mean
	if m.Method = "mean"; m.IsLabels {
		method, m.Method = halve.Mode, "mode"
	}
	if y.kernel, err = halve.New(job.To.Type, method, own.Marks); err != nil {
		return err
	}
	count := p.opts.Levels
	if y.owner != nil {
		count = len(y.owner.Levels)
		if unasked := p.opts.Levels != AutoLevels && p.opts.Levels != count; y.owner == p.labelled && (unasked || count <= len(y.old)) {
			n.notef("gets as many levels as the image that it labels, which has %d", count)
		}
	} else if count == AutoLevels {
		if count = m.LevelsToFit(job.To.ChunkShape()); count <= len(y.old) {
			n.notef("is left with %d of %d levels, since a plane then fits one chunk: Options.Levels or Options.Chunks gives more", count, len(y.old)+1)
		}
	}
	for len(m.Levels) < count {
		halved := y.halved()
		if !slices.Contains(halved, true) && y.owner == nil {
			n.notef("gets %d levels and not %d, since the last has one pixel", len(m.Levels), count)
			break
		}
		if err := p.addLevel(y, halved, job.To.Layout); err != nil {
			return err
		}
	}
	if job.Pyramid, err = p.pyramidIn(p.path, y, 0); err != nil {
		return err
	}
	plan, err := rechunk.NewPlan(ctx, job)
	if err := worst([]error{err, p.checkSweeps(ctx, n)}); err != nil {
		return err
	}
	n.plan = plan
	return nil
}

// halved returns the axes that the next level halves. A label image that has the pixels of its
// image keeps to that, whatever scales it states, since viewers lay them over each other level by level.
func (y *pyramid) halved() []bool {
	m, k := y.image, len(y.levels)
	own, shared := m.Halved(m.Levels[k]), make([]bool, len(m.Axes))
	if y.owner == nil {
		return own
	}
	fine, coarse := y.owner.Levels[k].Shape, y.owner.Levels[k+1].Shape
	if fine == nil || coarse == nil { // a stored image may lack a level
		return own
	}
	for _, axis := range m.SpaceAxes() {
		other := slices.Index(y.owner.Names(), m.Axes[axis].Name)
		if other < 0 || y.owner.Levels[0].Shape[other] != m.Levels[0].Shape[axis] {
			return own
		}
		shared[axis] = coarse[other] < fine[other]
	}
	return shared
}

// addLevel adds the next level, which is laid out as the finest is.
func (p *Plan) addLevel(y *pyramid, halved []bool, finest *layout.Layout) error {
	m := y.image
	next := m.Levels[len(m.Levels)-1].Halve(halved)
	next.Path = p.levelPath(y)
	a, _ := blueprint.Of(finest)
	a.Shape = next.Shape
	a.Chunks, a.Shards = multiscale.Trim(a.Chunks, a.Shards, a.Shape)
	convention.ForgetRange(&a)
	docs, err := a.Node()
	m.Levels = append(m.Levels, next)
	y.levels = append(y.levels, level{hierarchy.Draft{Path: meta.Join(p.path, meta.Join(y.group, next.Path)), Node: docs}, halved})
	return err
}

// levelPath counts on from the path of the finest level, as from "0" or "s0", and passes over members that stay.
func (p *Plan) levelPath(y *pyramid) string {
	finest := y.image.Levels[0].Path
	prefix := strings.TrimRight(finest, "0123456789")
	number, err := strconv.ParseUint(finest[len(prefix):], 10, 32)
	if err != nil || strings.Contains(prefix, "/") {
		prefix, number = "", 0
	}
	for {
		number++
		at := prefix + strconv.FormatUint(number, 10)
		name := meta.Join(y.group, at)
		_, isNode := p.sources[name]
		if taken := isNode || slices.Contains(y.taken, at); y.image.LevelAt(at) < 0 && (!taken || slices.Contains(y.old, name)) {
			return at
		}
	}
}
