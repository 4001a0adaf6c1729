package hierarchy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/store"
)

// AppendRecord is the object that a group has while an append changes the documents of its arrays.
const AppendRecord = LeaseName + ".json"

// A Growth is what an append does to one array. The record lists them in the order in which they
// are stored, so the append has happened once the last array has its new length.
type Growth struct {
	Path string `json:"path"` // from the group
	Axis int    `json:"axis"`
	From int64  `json:"from"`
	To   int64  `json:"to"`
}

type appendRecord struct {
	Arrays []Growth `json:"arrays"`
}

// PutGrowths stores the record of a group.
func (t *Tree) PutGrowths(ctx context.Context, group string, growths []Growth) error {
	return t.write(ctx, meta.Join(group, AppendRecord), jsondoc.Of(appendRecord{growths}), store.Condition{})
}

// Growths returns what the record of a group lists, or nil if it has none.
func (t *Tree) Growths(ctx context.Context, group string) ([]Growth, error) {
	key := meta.Join(group, AppendRecord)
	v, err := t.Document(ctx, key)
	if v == nil || err != nil {
		return nil, err
	}
	growths, err := parseGrowths(v)
	if err != nil {
		return nil, &fault.Corrupt{Key: key, Err: fmt.Errorf("it is no record of an append, so delete it: %w", err)}
	}
	return growths, nil
}

// AppendsTo returns the records of the groups from root down to some arrays, with paths from the store's root.
func (t *Tree) AppendsTo(ctx context.Context, root string, arrays []string) (records [][]Growth, _ error) {
	asked := map[string]bool{}
	for _, group := range arrays {
		for group != root {
			if group, _ = meta.Split(group); asked[group] {
				break
			}
			asked[group] = true
			growths, err := t.Growths(ctx, group)
			// A web server has many ways to turn down a name with a dot.
			if err != nil && t.Store.Capabilities().List && !errors.Is(err, fs.ErrPermission) {
				return nil, err
			}
			for i := range growths {
				growths[i].Path = meta.Join(group, growths[i].Path)
			}
			if growths != nil {
				records = append(records, growths)
			}
		}
	}
	return records, nil
}

// holdBack keeps c, the consolidated metadata at root, from showing a part of an append: while it
// lists some of a record's arrays with their old length, the others stay as they were before.
func (t *Tree) holdBack(ctx context.Context, c, before *meta.Consolidated, root string) error {
	resized := c.Resized(before)
	for i, path := range resized {
		resized[i] = meta.Join(root, path)
	}
	records, err := t.AppendsTo(ctx, root, resized)
	listed := func(in *meta.Consolidated, g Growth) *meta.Node {
		docs, _, _ := in.Node(meta.Relative(root, g.Path)) // one that is damaged has no length
		return docs
	}
	for _, growths := range records {
		if !slices.ContainsFunc(growths, func(g Growth) bool { return g.From < g.To && g.Length(listed(c, g)) == g.From }) {
			continue
		}
		for _, g := range growths {
			if old := listed(before, g); g.From < g.To && g.Length(old) == g.From && g.Length(listed(c, g)) == g.To {
				c.Set(meta.Relative(root, g.Path), old)
			}
		}
	}
	return err
}

func parseGrowths(text []byte) ([]Growth, error) {
	var record appendRecord
	if err := json.Unmarshal(text, &record); err != nil {
		return nil, err
	} else if len(record.Arrays) == 0 {
		return nil, errors.New("it lists no array")
	}
	seen := map[string]bool{"": true}
	for _, g := range record.Arrays {
		if clean, err := meta.CleanPath(g.Path); err != nil || clean != g.Path || seen[g.Path] || g.Axis < 0 || g.From < 0 || g.To < g.From {
			return nil, fmt.Errorf("the entry for %q makes no sense", g.Path)
		}
		seen[g.Path] = true
	}
	return record.Arrays, nil
}

// Length returns the length that an array's documents give to the axis that grows, or -1.
func (g Growth) Length(docs *meta.Node) int64 {
	if docs == nil || !docs.Array {
		return -1
	}
	if shape, _ := docs.Doc.Get("shape").Listed().Ints(); g.Axis < len(shape) {
		return shape[g.Axis]
	}
	return -1
}
