package cli

import (
	"context"
	"slices"

	"github.com/zarr/zarr/internal/jobs/coordinate"
	"github.com/zarr/zarr/internal/nd/index"
)

// choose applies -s and --where to the finder's array, and says which nearest values it took.
func (a *app) choose(ctx context.Context, finder *coordinate.Finder, where selection) (*coordinate.Selection, error) {
	s, err := finder.Select(ctx, where.terms, where.conditions)
	if err != nil {
		return nil, err
	}
	for _, note := range s.Notes {
		a.notef("gozarr: %s", note)
	}
	return s, nil
}

// squeezed drops axes of length one, the first ones first, while there are more than rank.
func squeezed(picks index.Picks, rank int) index.Picks {
	picks = slices.Clone(picks)
	for i, p := range picks {
		if p.Count == 1 && p.Width == 0 && len(picks.Shape()) > rank {
			picks[i].Dropped = true
		}
	}
	return picks
}

// noteOtherLevels says what a change to one level of an image leaves undone.
func (a *app) noteOtherLevels(ctx context.Context, finder *coordinate.Finder) {
	if level, _ := finder.Level(ctx); level != nil && len(level.Image.Levels) > 1 {
		a.notef("gozarr: the image's other levels are as they were; gozarr pyramid builds them from the finest")
	}
}
