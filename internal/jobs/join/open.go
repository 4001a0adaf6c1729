package join

import (
	"context"
	"fmt"
	"slices"

	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/internal/scan"
)

// An openArray is all of an array of a source, pinned to its survey.
type openArray struct {
	*scan.Selection
	survey *scan.Survey
}

// pin surveys an array. All surveys together take about a fortieth of the memory, if they need it.
func (d *Dataset) pin(ctx context.Context, n *core.Node) (*openArray, error) {
	a, err := n.Readable()
	if err != nil {
		return nil, err
	}
	a, _ = core.Typed(a, a)
	all := index.Box(nil, a.Shape)
	survey, err := scan.TakeSurvey(ctx, scan.Select(a, all), d.opts.Memory/40/int64(len(d.sources)))
	if err != nil {
		return nil, err
	}
	return &openArray{scan.Pin(a, all, survey), survey}, nil
}

// array returns what a source has of a member, in the state in which it was examined.
func (d *Dataset) array(ctx context.Context, s *source, m *Member) (_ *openArray, err error) {
	if a := s.unversioned[m.number]; a != nil {
		return a, nil
	}
	var reopened, pinned bool
	defer func() {
		if pinned {
			d.shelveArray(s, m.number)
		}
		if reopened {
			d.shelveSource(s)
		}
	}()
	s.mu.Lock()
	defer s.mu.Unlock()
	if a := s.open[m.number]; a != nil {
		return a, nil
	}
	if s.root == nil {
		err := d.opening.With(ctx, 1, func() (err error) {
			s.root, err = d.open(ctx, s)
			return err
		})
		if err != nil {
			return nil, err
		}
		s.open, reopened = map[int]*openArray{}, true
	}
	n, err := d.find(ctx, s.root, m.Name)
	if err != nil {
		return nil, err
	}
	a, err := d.pinAgain(ctx, n, &s.records[m.number])
	if err != nil {
		return nil, err
	}
	s.open[m.number], pinned = a, true
	return a, nil
}

// find returns a member of a source, with its own documents.
func (d *Dataset) find(ctx context.Context, root *core.Node, name string) (*core.Node, error) {
	if name != "" && root.Entry().Array {
		coordinates, err := d.coordinatesOf(ctx, root)
		if i := slices.IndexFunc(coordinates, func(f core.Found) bool { return f.Name == name }); i >= 0 {
			return coordinates[i].Node, coordinates[i].Err
		} else if err == nil {
			err = scan.ErrChanged
		}
		return nil, err
	} else if name != "" {
		var err error
		if root, err = root.Child(ctx, name); err != nil {
			return nil, err
		}
	}
	found := root.Snapshot(ctx)[0]
	return found.Node, found.Err
}

// pinAgain fails unless an array is as it was recorded.
func (d *Dataset) pinAgain(ctx context.Context, n *core.Node, r *record) (*openArray, error) {
	if hashDocuments(n.Entry().Node) != r.documents {
		return nil, fmt.Errorf("%w: %s is not as it was read", scan.ErrChanged, n.Entry().Key())
	}
	a, err := d.pin(ctx, n)
	if err == nil && (a.survey.Fingerprint != r.summary.Fingerprint || a.survey.Versions != r.summary.Versions) {
		return nil, fmt.Errorf("%w: the chunks of %s are not as they were listed", scan.ErrChanged, n.Entry().Key())
	}
	return a, err
}

// Confirm opens all sources again, and fails unless their documents and listings are as they were.
// What has been read without versions is left to the Confirm of each view.
func (d *Dataset) Confirm(ctx context.Context) error {
	return d.each(ctx, d.sources, func(s *source) error {
		c, err := d.load(ctx, s)
		if err != nil {
			return err
		} else if len(c.nodes) != len(d.Members) {
			return s.blame(fmt.Errorf("%w: it has other members", scan.ErrChanged))
		}
		for _, m := range d.Members {
			switch n, r := c.nodes[m.Name], &s.records[m.number]; {
			case n == nil || !m.Node.Array && hashDocuments(n.Entry().Node) != r.documents:
				err = fmt.Errorf("%w: its members or attributes are not those that were read", scan.ErrChanged)
			case m.Node.Array:
				_, err = d.pinAgain(ctx, n, r)
			}
			if err != nil {
				return s.blame(err)
			}
		}
		return nil
	})
}
