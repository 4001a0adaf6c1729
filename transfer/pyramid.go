package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/jobs/rechunk"
	"github.com/zarr/zarr/internal/scan"
	"github.com/zarr/zarr/store"
)

// Pyramid gives an OME-Zarr image, or all that a group holds, new levels in place of the coarser ones that it has.
// The finest stays as it is. Options.Levels is [AutoLevels] by default, and the options for the layout apply
// to the new levels. They wait in a hidden folder until all are complete, and the image is valid at every moment.
func Pyramid(ctx context.Context, image *zarr.Node, opts Options) error {
	p, err := NewPyramidPlan(ctx, image, opts)
	if err != nil {
		return err
	}
	return p.do(ctx)
}

// inPlace is what a plan knows whose destination is the hidden folder of its own source.
type inPlace struct {
	root    string // the path of the source
	pending bool   // the new levels are complete, and the plan has only to put them in place
}

func (p *Plan) isPending() bool { return p.inPlace != nil && p.inPlace.pending }

// NewPyramidPlan plans what [Pyramid] does, as [NewPlan] does for a copy.
func NewPyramidPlan(ctx context.Context, image *zarr.Node, opts Options) (*Plan, error) {
	if opts.Select+opts.Where+opts.Concat != "" || opts.Variables != nil || opts.KeepBits != nil || opts.Format != 0 {
		return nil, errors.New("levels that are made in place take no options that would change the finest")
	}
	src := core.Of(image)
	root, tree := src.Entry().Path, src.Env().Tree
	if err := tree.CheckWritable(); err != nil {
		return nil, err
	} else if src.Entry().Array {
		return nil, errors.New("an array cannot become an image in place: name the group of its image, or copy it with Options.Levels")
	}
	opts.Levels = cmp.Or(opts.Levels, AutoLevels)
	p, err := newPlan(src, tree.Store, meta.Join(root, hierarchy.Levels), opts)
	if err != nil {
		return nil, err
	}
	p.inPlace = &inPlace{root: root}
	switch record, err := p.readSwaps(ctx); {
	case err != nil:
		return nil, err
	case record != nil && !opts.Resume:
		return nil, exists("the image has new levels that are complete, but not yet in place: Options.Resume finishes that")
	case record != nil:
		p.inPlace.pending = true
		return p, nil
	}
	if src, err = src.AsStored(ctx); err != nil {
		return nil, err
	}
	return p.finishPlanning(ctx, src)
}

// beginLevels is Begin for a job in place. Whatever lies in its folder without a journal has been left by a straggler.
func (p *Plan) beginLevels(ctx context.Context) error {
	if err := p.env.Tree.CheckRewritable(ctx, p.path); err != nil {
		return err
	}
	vacant, err := isEmpty(ctx, p.folder())
	if err != nil || p.isPending() {
		return err
	}
	found, err := p.readJournal(ctx)
	switch {
	case p.opts.Overwrite && (found != nil || errors.Is(err, errJournal)):
	case err != nil:
		return err
	case found != nil && p.opts.Resume:
		return p.match(found)
	case found != nil:
		return exists("the image holds unfinished levels: Options.Resume carries them on, and Options.Overwrite starts again")
	}
	if err := p.checkNothingErased(ctx); err != nil {
		return err
	}
	if !vacant {
		if err := p.clear(ctx, p.path); err != nil {
			return err
		}
	}
	if err := p.writeJournal(ctx, p.newJournal(), store.Condition{Absent: true}); !errors.Is(err, store.ErrChanged) {
		return err
	}
	return p.beginLevels(ctx) // another process was first
}

// checkNothingErased fails if an image has its only pixels in the levels that are to go, as after the download of a coarse one.
func (p *Plan) checkNothingErased(ctx context.Context) error {
	for _, n := range p.finest() {
		if p.opts.Overwrite || !n.plan.Survey.Listed || n.plan.Survey.Objects > 0 {
			continue
		}
		for _, name := range n.pyramid.old {
			old, err := p.sources[name].Readable()
			if err != nil {
				return err
			}
			if survey, err := scan.TakeSurvey(ctx, scan.Whole(old), rechunk.ListingMemory(p.opts.Memory)); err != nil {
				return err
			} else if survey.Objects > 0 {
				return fmt.Errorf("the finest level, %s, has no chunks, so new levels would erase the pixels of %s: Options.Overwrite allows that", n.name, name)
			}
		}
	}
	return nil
}

// onlyImages returns the groups and the levels, since a job in place needs no other array, and could not read all.
func (p *Plan) onlyImages(found []core.Found) []core.Found {
	return slices.DeleteFunc(slices.Clone(found), func(f core.Found) bool {
		m, _ := p.album.Level(f.Name)
		return f.Err == nil && f.Node.Entry().Array && m == nil
	})
}
