package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/zarr/zarr/internal/base/escape"
	"github.com/zarr/zarr/internal/base/lock"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/jobs/references"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/refstore"
)

// WriteReferences writes kerchunk references at key in dst: one JSON file that describes the
// sources as Zarr v2, and says where each chunk lies in them. Several sources are joined as
// by [Join]. Of the options it takes Concat, Variables, Overwrite, Memory and TempDir, and
// refuses those that would need other bytes. Each of the [References.Notes] is a warning.
//
// A file is named by its absolute path, or by its URL without any password or query. The
// references hold for as long as the sources stay where and as they are.
//
// It refuses a variable whose chunks, codecs or packing differ among the sources, or of which
// any part but the last ends within a chunk. What cannot be referred to is stored inline if it
// is a coordinate, text, or has one axis; so are chunks that lie in no file as they are. That
// may be up to 16 MiB for an array, and 64 MiB in all. There may be up to 2^22 chunks.
func WriteReferences(ctx context.Context, sources []Source, dst store.Store, key string, opts Options) error {
	r, err := NewReferences(ctx, sources, dst, key, opts)
	if err != nil {
		return err
	}
	defer r.Close()
	for _, note := range r.Notes() {
		r.plan.env.Options.Warn(errors.New(note))
	}
	return r.Publish(ctx)
}

// References are complete, and wait in a temporary file to be published.
type References struct {
	plan      *Plan // whose destination is the file
	file      *references.File
	content   store.Value
	summaries map[*node]references.Summary
	replaces  store.Condition
}

// NewReferences does all that [WriteReferences] does, except to write to dst. The caller closes the result.
func NewReferences(ctx context.Context, sources []Source, dst store.Store, key string, opts Options) (_ *References, err error) {
	r := &References{}
	if err := opts.checkForReferences(); err != nil {
		return nil, err
	} else if !store.ValidKey(key) || meta.IsDocument(key) {
		return nil, fmt.Errorf("references cannot have the name %q: %w", key, fs.ErrInvalid)
	} else if !dst.Capabilities().Write {
		return nil, fmt.Errorf("the destination is read-only: %w", errors.ErrUnsupported)
	}
	if r.replaces, err = whatReferencesReplace(ctx, dst, key, opts.Overwrite); err != nil {
		return nil, err
	}
	if r.plan, err = planReferences(ctx, sources, dst, key, opts); err != nil {
		return nil, err
	}
	folder, _ := meta.Split(key)
	if r.file, err = references.Create(r.plan.env, store.Sub(dst, folder).Capabilities().Address, r.plan.opts.TempDir); err != nil {
		return nil, err
	}
	if err := r.addNodes(ctx, sources[0].Name); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// checkForReferences refuses the options that would need other bytes, or more than one step.
func (o Options) checkForReferences() error {
	isSet := func(s Shape) bool { return s.Lengths != nil || s.Auto }
	for _, option := range []struct {
		name string
		set  bool
	}{
		{"Options.Chunks", isSet(o.Chunks)},
		{"Options.Shards", isSet(o.Shards)},
		{"Options.Compressors", o.Compressors != nil || o.AutoCompressor},
		{"Options.NoChecksum", o.NoChecksum},
		{"Options.Codecs", o.Codecs != nil},
		{"Options.KeepBits", o.KeepBits != nil},
		{"Options.Levels", o.Levels != 0},
		{"Options.Select", o.Select != ""},
		{"Options.Where", o.Where != ""},
	} {
		if option.set {
			return fmt.Errorf("references lead to the chunks as they are, so they cannot have %s: copy to Zarr for that", option.name)
		}
	}
	switch {
	case o.Format != 0 && o.Format != 2:
		return fmt.Errorf("references are Zarr v2, so they cannot have Options.Format = %d", o.Format)
	case o.Resume:
		return errors.New("references are written in one step, so there is nothing for Options.Resume to carry on")
	}
	return nil
}

// whatReferencesReplace fails unless references may be written at key, and returns the condition on which that stays so.
func whatReferencesReplace(ctx context.Context, dst store.Store, key string, overwrite bool) (cond store.Condition, err error) {
	got, err := dst.Get(ctx, key, store.GetOptions{Range: store.Range{Length: 1}})
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return store.Condition{Absent: true}, nil
	case err != nil:
		return cond, err
	}
	got.Body.Close()
	if !overwrite {
		return cond, exists("the destination already exists: Options.Overwrite replaces it")
	}
	const refusal = "Options.Overwrite replaces only references, and the destination holds none"
	old, err := refstore.Open(ctx, dst, key)
	if err != nil {
		return cond, fmt.Errorf("%s: %w", refusal, err)
	}
	// Any JSON object of strings passes for references of version 0.
	for e, err := range old.List(ctx, "", store.ListOptions{Recursive: true}) {
		if err == nil && meta.IsDocument(e.Key) {
			return store.Condition{Version: got.Version}, nil
		}
	}
	return cond, exists(refusal)
}

// planReferences returns a plan that has found its nodes.
func planReferences(ctx context.Context, sources []Source, dst store.Store, key string, opts Options) (p *Plan, err error) {
	var root *core.Node
	if len(sources) == 1 && opts.Concat == "" {
		p, root, err = oneSource(ctx, sources[0], dst, key, opts)
	} else {
		p, root, err = joinSources(ctx, sources, dst, key, opts)
	}
	if err != nil {
		return nil, err
	}
	p.change.Format = 2
	if err := p.findNodes(ctx, root); err != nil {
		return nil, err
	}
	return p, p.selectParts(ctx)
}

// oneSource is joinSources for a source that is taken as it is.
func oneSource(ctx context.Context, source Source, dst store.Store, key string, opts Options) (*Plan, *core.Node, error) {
	n, err := source.Open(ctx)
	if err != nil {
		return nil, nil, err
	}
	root, err := core.Of(n).AsStored(ctx)
	if err != nil {
		return nil, nil, err
	}
	p, err := newPlan(root, dst, key, opts)
	if err != nil {
		return nil, nil, err
	}
	return p, root, p.checkApart(ctx, root)
}

// Publish makes the file appear, whole or not at all. It fails if the destination has changed meanwhile.
func (r *References) Publish(ctx context.Context) error {
	return lock.PutIfAble(ctx, r.plan.env.Tree.Store, r.plan.path, r.content, r.replaces)
}

// Close removes the temporary file.
func (r *References) Close() { r.file.Close() }

// Notes says what the references leave out or hold inline, and what it takes to read them.
func (r *References) Notes() []string {
	notes := r.plan.Notes()
	if outside := r.file.Outside(); outside != "" {
		notes = append(notes, fmt.Sprintf("the references lead out of their own folder, so reading them takes location.Allow %q", outside))
	}
	return notes
}

// String describes the references to a person: the layout of each array, and where its chunks are.
func (r *References) String() string {
	var text strings.Builder
	line := func(label, format string, args ...any) {
		fmt.Fprintf(&text, "%-17s%s\n", label, escape.Text(fmt.Sprintf(format, args...)))
	}
	for _, n := range r.plan.arrays() {
		s, l := r.summaries[n], r.plan.env.Bind("", n.Node)
		fmt.Fprintf(&text, "%s  %s %s\n", escape.Text(cmp.Or(n.name, "array")), l.Type, lengths(l.Shape))
		if n.member != nil {
			line("  from", "%s", describeParts(n.member))
		}
		line("  to", "%s", describe(l))
		line("  chunks", "%d referred to, %d inline in %s", s.Referred, s.Inline, size(float64(s.InlineBytes)))
	}
	line("written", "%s of references", size(float64(r.content.Size())))
	return text.String()
}
