package transfer

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/base/lock"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/multiscale"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/store"
)

// swaps is the record that the new levels of a job in place are complete. From then on
// each step can be repeated, and needs nothing else.
type swaps struct {
	Cleared bool   `json:"cleared"` // the old levels are gone
	Images  []swap `json:"images"`
}

// A swap is the change of one image. Its paths are from the root of the job.
type swap struct {
	Group string   `json:"group"`
	Old   []string `json:"old"`
	New   []string `json:"new"`

	// The text of the group's attributes while it has only its finest level, and with the new ones.
	Meanwhile string `json:"attributes_meanwhile"`
	After     string `json:"attributes_after"`
}

func (p *Plan) swapsKey() string { return meta.Join(p.path, hierarchy.Journal+".swaps") }

// publishLevels is Publish for a job in place.
func (p *Plan) publishLevels(ctx context.Context, book *journal) error {
	switch record, err := p.readSwaps(ctx); {
	case err != nil:
		return err
	case record != nil || p.isPending():
		return p.swapLevels(ctx)
	case book == nil:
		return errNotBegun
	}
	if err := p.match(book); err != nil {
		return err
	}
	if err := p.complete(ctx, book); err != nil {
		return err
	}
	if err := p.writeSwaps(ctx, p.planSwaps(), store.Condition{Absent: true}); err != nil && !errors.Is(err, store.ErrChanged) {
		return err
	}
	return p.swapLevels(ctx)
}

// planSwaps returns the record of the plan's own levels.
func (p *Plan) planSwaps() *swaps {
	record, byName := new(swaps), p.byName()
	for _, n := range p.finest() {
		group, finest := byName[n.pyramid.group], *n.pyramid.image
		finest.Levels = finest.Levels[:1]
		meanwhile := convention.RewriteImages(group.Attributes(), append([]*multiscale.Image{&finest}, group.picture.copies[1:]...))
		s := swap{Group: group.name, Old: n.pyramid.old, Meanwhile: string(meanwhile.Value()), After: string(group.Attributes().Value())}
		for _, l := range n.pyramid.levels {
			s.New = append(s.New, meta.Relative(p.path, l.Path))
		}
		record.Images = append(record.Images, s)
	}
	return record
}

func (p *Plan) writeSwaps(ctx context.Context, record *swaps, cond store.Condition) error {
	return lock.PutIfAble(ctx, p.env.Tree.Store, p.swapsKey(), bytes.NewReader(jsondoc.Of(record)), cond)
}

// readSwaps returns nil if there is no record.
func (p *Plan) readSwaps(ctx context.Context) (*swaps, error) {
	doc, err := p.env.Tree.Document(ctx, p.swapsKey())
	if doc == nil || err != nil {
		return nil, err
	}
	record := new(swaps)
	damaged := func(s swap) bool {
		return s.Group != "" && !store.ValidKey(s.Group) || p.parseAttributes(s.Meanwhile) == nil || p.parseAttributes(s.After) == nil ||
			slices.ContainsFunc(slices.Concat(s.Old, s.New), func(at string) bool { return !store.ValidKey(at) || at == s.Group || !meta.Contains(s.Group, at) })
	}
	if json.Unmarshal(doc, record) != nil || slices.ContainsFunc(record.Images, damaged) {
		return nil, fmt.Errorf("%s is damaged: delete its folder, and start again", p.swapsKey())
	}
	return record, nil
}

// parseAttributes returns nil for a text that is no object.
func (p *Plan) parseAttributes(text string) jsondoc.Object {
	v, _ := jsondoc.Parse([]byte(text), p.env.Options.Limits.JSONDepth)
	return v.Object()
}

// swapLevels puts the recorded levels in place. An image never lists one that is absent or incomplete.
func (p *Plan) swapLevels(ctx context.Context) (err error) {
	unlock, locked, err := p.lockJournal(ctx, p.inPlace.root)
	if err != nil {
		return err
	}
	defer unlock()
	defer func() {
		if err != nil {
			err = fmt.Errorf("the levels are complete, but not yet in place, which resuming does: %w", err)
		}
	}()
	record, err := p.readSwaps(ctx)
	if record == nil {
		return err // or another process has done it
	}
	tree, root := p.env.Tree, p.inPlace.root
	eachImage := func(do func(swap) error) error {
		return tree.Budget.Each(ctx, len(record.Images), func(i int) error { return do(record.Images[i]) })
	}
	if !record.Cleared {
		if err := p.describeAll(ctx, record, func(s swap) string { return s.Meanwhile }); err != nil {
			return err
		}
		var asking lock.Joint
		confirm := func(ctx context.Context) error { return asking.Do(ctx, func() error { return p.stillOld(ctx) }) }
		if locked { // so the answer stays the same
			once := sync.OnceValue(func() error { return p.stillOld(ctx) })
			confirm = func(context.Context) error { return once() }
		}
		err := eachImage(func(s swap) (err error) {
			for _, at := range s.Old {
				err = cmp.Or(err, tree.DeleteWhile(ctx, meta.Join(root, at), confirm))
			}
			return err
		})
		if err != nil && !errors.Is(err, errOvertaken) {
			return err
		}
		record.Cleared = true
		if err := p.writeSwaps(ctx, record, store.Condition{}); err != nil {
			return err
		}
	}
	if err := p.awaitClearing(ctx, root, locked); err != nil {
		return err
	}
	err = eachImage(func(s swap) (err error) {
		for _, at := range s.New {
			level := &Plan{opts: p.opts, env: p.env, path: meta.Join(root, at)}
			err = cmp.Or(err, level.moveIn(ctx, meta.Join(p.path, at), locked))
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := p.describeAll(ctx, record, func(s swap) string { return s.After }); err != nil {
		return err
	}
	if err := p.removeRecords(ctx); err != nil { // before the swaps, or the journal would pass for that of an unfinished job
		return err
	}
	return p.removeFolder(ctx, p.path)
}

var errOvertaken = errors.New("another process is putting the new levels in place")

// stillOld fails with errOvertaken once the folders of the old levels may hold the new ones.
func (p *Plan) stillOld(ctx context.Context) error {
	record, err := p.readSwaps(ctx)
	if err != nil {
		return err
	} else if record == nil || record.Cleared {
		return errOvertaken
	}
	// A process that was slow may have written the record anew, when all was done.
	if book, err := p.readJournal(ctx); book == nil {
		return cmp.Or(err, errOvertaken)
	}
	return nil
}

// describeAll gives each image other attributes, and then refreshes the consolidated metadata.
func (p *Plan) describeAll(ctx context.Context, record *swaps, attributes func(swap) string) error {
	tree := p.env.Tree
	err := tree.Budget.Each(ctx, len(record.Images), func(i int) error {
		group, err := tree.Open(ctx, meta.Join(p.inPlace.root, record.Images[i].Group))
		if err == nil {
			_, err = tree.EditAttributes(ctx, group, func(jsondoc.Object) jsondoc.Object { return p.parseAttributes(attributes(record.Images[i])) })
		}
		return err
	})
	if err != nil {
		return err
	}
	root, err := tree.Open(ctx, p.inPlace.root)
	if err != nil {
		return err
	}
	return tree.Refresh(ctx, root.Path, root.Format, true)
}
