package join

import (
	"context"
	"fmt"
	"slices"
	"sync"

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

// A shelf decides which sources stay open. Those that came first keep their places, since a
// copy goes through all sources again and again, and would never find the latest there.
type shelf struct {
	mu     sync.Mutex
	room   int64
	recent []*source // those that had no room, the latest last
}

const (
	maxRecent = 16

	// About what an open source takes, and each of its nodes and chunks.
	sourceBytes, nodeBytes, chunkBytes = 24 << 10, 8 << 10, 48
)

// shelve keeps a source open that has just been examined, if there is room. Without versions,
// only the pins know what has been read, so those have to stay in any case.
func (d *Dataset) shelve(s *source, c *contents, open map[int]*openArray) {
	weight, versioned := int64(sourceBytes+nodeBytes*(len(c.nodes)+len(c.leftOut))), true
	for _, a := range open {
		weight += a.survey.Objects*chunkBytes + 2*int64(len(a.Core.Node.Attributes().Value()))
		versioned = versioned && a.survey.Versioned
	}
	d.shelf.mu.Lock()
	defer d.shelf.mu.Unlock()
	if weight <= d.shelf.room || !versioned {
		d.shelf.room -= weight
		s.root, s.open = c.root, open
	}
}

// visit notes a source that has been opened again, and closes the earliest such.
func (sh *shelf) visit(s *source) {
	sh.mu.Lock()
	sh.recent = append(sh.recent, s)
	var oldest *source
	if len(sh.recent) > maxRecent {
		oldest, sh.recent = sh.recent[0], sh.recent[1:]
	}
	sh.mu.Unlock()
	if oldest != nil {
		oldest.mu.Lock()
		defer oldest.mu.Unlock()
		oldest.root, oldest.open = nil, nil
	}
}

// array returns what a source has of a member, in the state in which it was examined.
func (d *Dataset) array(ctx context.Context, s *source, m *Member) (_ *openArray, err error) {
	reopened := false
	defer func() {
		if reopened {
			d.shelf.visit(s)
		}
	}()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.root == nil {
		if s.root, err = d.open(ctx, s); err != nil {
			s.root = nil
			return nil, fmt.Errorf("%w, or cannot be opened again: %w", scan.ErrChanged, err)
		}
		s.open, reopened = map[int]*openArray{}, true
	}
	if a := s.open[m.number]; a != nil {
		return a, nil
	}
	n, err := d.find(ctx, s.root, m.Name)
	if err != nil {
		return nil, err
	}
	a, err := d.pinAgain(ctx, n, &s.records[m.number])
	if err == nil {
		s.open[m.number] = a
	}
	return a, err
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
			return fmt.Errorf("%w, or cannot be opened again: %w", scan.ErrChanged, err)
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
