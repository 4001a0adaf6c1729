package transfer

import (
	"fmt"

	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/jobs/coordinate"
	"github.com/zarr/zarr/internal/scan"
)

// An edit is a change that an array's values undergo on their way into the copy.
type edit struct {
	name     string // for the journal
	view     func(scan.View) scan.View
	describe func(*blueprint.Spec) // may be nil
}

// planEdits works out what becomes of an array's values, but for what its codecs do.
func (p *Plan) planEdits(n *node) error {
	c, err := p.dataset.Coding(n.name) // all but the packing is known in any case
	if n.turns != nil {
		if err != nil {
			return err
		}
		n.edits = append(n.edits, n.turning(c))
	}
	p.planRounding(n, c)
	return nil
}

// turning gives picked longitudes, or their bounds, the turns that put them in one piece.
func (n *node) turning(from coding.Coding) edit {
	return edit{
		name: fmt.Sprint("turn ", n.turns),
		view: func(v scan.View) scan.View { return coordinate.WithTurns(v, from, n.turns) },
		describe: func(a *blueprint.Spec) {
			convention.Recode(a, from, coordinate.Turned(from))
			convention.ForgetLimits(a)
		},
	}
}

// edited returns the view of what the copy holds.
func (n *node) edited(v scan.View) scan.View {
	for _, e := range n.edits {
		v = e.view(v)
	}
	return v
}
