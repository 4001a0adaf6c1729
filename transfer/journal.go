package transfer

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/base/lock"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/jobs/rechunk"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/store"
)

// A journal says whose objects lie in the folder of an unfinished copy. Which tasks are
// done is told by the objects themselves, since each appears whole or not at all.
type journal struct {
	Version int    `json:"version"`
	ID      string `json:"id"` // names the temporary space

	// Replacing is set where the copy takes the place of something, and says how far it has come.
	Replacing stage `json:"replacing,omitzero"`
	// Clearing says, in version 1, that what was there before has been removed only in part.
	Clearing bool `json:"clearing,omitzero"`

	Source string `json:"source"`
	State  string `json:"source_state"` // a hash of its metadata, and of its objects' keys and sizes
	Plan   string `json:"plan"`         // a hash of the selection and of the copy's metadata

	// Versions is a hash of the versions of the source's objects, and of its nodes' own
	// documents. Version 1 has none.
	Versions string `json:"source_versions,omitzero"`
	// Encoder names the encoders in use whose bytes depend on the build.
	Encoder string `json:"encoder,omitzero"`

	stands store.Condition // that the stored journal is still this one
	permit lock.Permit
}

const (
	// journalVersion also changes when the same job would get other codecs.
	journalVersion = 3

	// marks is the folder in which a run that left out objects of fill values records its tasks.
	marks = hierarchy.Journal + ".done"
)

// folder returns the destination's folder.
func (p *Plan) folder() store.Store { return store.Sub(p.env.Tree.Store, p.path) }

// newJournal leaves out the memory, which changes no byte of the copy. What goes into its
// hashes is part of the stored format, and so is spelled out.
func (p *Plan) newJournal() *journal {
	state, versions, plan := sha256.New(), sha256.New(), sha256.New()
	describe := func(w io.Writer, name string, docs *meta.Node) {
		fmt.Fprintf(w, "%q %s %s\n", name, docs.Doc.Value().Compact(), docs.Attributes().Value().Compact())
	}
	book := &journal{Version: journalVersion, ID: rand.Text(), Source: p.opts.Source}
	var encoders []string
	for _, n := range p.nodes {
		describe(state, n.name, n.walked)
		describe(versions, n.name, n.source.Entry().Node)
		for _, e := range n.files {
			fmt.Fprintf(versions, "%q %d %q\n", e.Key, e.Size, e.Version)
		}
		fmt.Fprintf(plan, "%q %s %s %t\n", n.name, n.Doc.Value().Compact(), n.Attributes().Value().Compact(), n.Consolidated)
		if n.plan == nil {
			continue
		}
		fmt.Fprintln(state, n.plan.Survey.Fingerprint)
		fmt.Fprintln(versions, n.plan.Survey.Versions)
		fmt.Fprintf(plan, "%s %d %s\n", spellPicks(n.picks), n.plan.Mode, n.plan.To.Node.Doc.Value().Compact())
		for _, e := range n.edits {
			fmt.Fprintln(plan, e.name)
		}
		if n.plan.Mode == rechunk.Values {
			encoders = append(encoders, n.plan.To.FirstChain(true).Encoders()...)
		}
	}
	for _, d := range p.added() {
		describe(plan, meta.Relative(p.path, d.Path), d.Node)
	}
	if p.joined != nil {
		p.joined.Identify(state, versions)
	}
	slices.Sort(encoders)
	book.Encoder = strings.Join(slices.Compact(encoders), " and ")
	book.State = hex.EncodeToString(state.Sum(nil))
	book.Versions = hex.EncodeToString(versions.Sum(nil))
	book.Plan = hex.EncodeToString(plan.Sum(nil))
	return book
}

// spellPicks writes a selection as journals have it.
func spellPicks(picks index.Picks) string {
	axes := make([]string, len(picks))
	for i, p := range picks {
		var coords []int64
		for point := int64(0); p.Width > 0 && point < p.Count; point++ {
			coords = p.AppendPoint(coords, point)
		}
		axes[i] = fmt.Sprintf("{%d %d %d %d %t %d %d}", p.Axis, p.Start, p.Step, p.Count, p.Dropped, p.Width, coords)
	}
	return "[" + strings.Join(axes, " ") + "]"
}

var validID = regexp.MustCompile(`^[A-Z0-9]{1,64}$`)

// errJournal is matched by the error for a journal that cannot be understood.
var errJournal = errors.New("start again with Options.Overwrite")

// readJournal returns nil if there is none.
func (p *Plan) readJournal(ctx context.Context) (*journal, error) {
	got, err := p.folder().Get(ctx, hierarchy.Journal, store.GetOptions{})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer got.Body.Close()
	data, err := io.ReadAll(io.LimitReader(got.Body, 1<<20))
	if err != nil {
		return nil, err
	}
	book, key := &journal{stands: store.Condition{Version: got.Version}}, meta.Join(p.path, hierarchy.Journal)
	switch err := json.Unmarshal(data, book); {
	case book.Version > journalVersion:
		return nil, fmt.Errorf("the journal %s has version %d: finish the copy with the program that began it, or %w", key, book.Version, errJournal)
	case err != nil || book.Version < 1 || !validID.MatchString(book.ID) || !slices.Contains([]stage{"", copying, clearing, moving}, book.Replacing):
		return nil, fmt.Errorf("the journal %s is damaged: %w", key, errJournal)
	}
	return book, nil
}

func (p *Plan) writeJournal(ctx context.Context, book *journal, cond store.Condition) error {
	data, err := json.MarshalIndent(book, "", "  ")
	if err != nil {
		return err
	}
	return lock.PutIfAble(ctx, p.folder(), hierarchy.Journal, bytes.NewReader(append(data, '\n')), cond)
}

// match fails if a journal is that of another job.
func (p *Plan) match(found *journal) error {
	var why string
	switch own := p.newJournal(); {
	case found.Clearing:
		return exists("an overwrite of the destination was interrupted: run that again")
	case found.Source != own.Source:
		why = fmt.Sprintf("its source is %q", found.Source)
	case found.State != own.State || found.Version > 1 && found.Versions != own.Versions:
		why = "its source had other metadata or chunks"
	case found.Plan != own.Plan && found.Version == 2 && p.shufflesByDefault():
		why = "it has another layout or selection, or the default compressor of an earlier release, which Options.Compressors zstd:3 gives"
	case found.Plan != own.Plan:
		why = "it has another layout or selection"
	case found.Encoder != own.Encoder:
		why = fmt.Sprintf("it was encoded with %s, and this build has %s", found.Encoder, own.Encoder)
	default:
		return nil
	}
	return exists(fmt.Sprintf("the unfinished copy in the destination is a different job: %s; repeat the command that began it, or %v", why, errJournal))
}

// shufflesByDefault reports whether an array gets the compressors that came with version 3 of the journal.
func (p *Plan) shufflesByDefault() bool {
	return slices.ContainsFunc(p.arrays(), func(n *node) bool {
		return n.plan.Mode == rechunk.Values && blueprint.IsShuffledByDefault(n.plan.To.Layout)
	})
}

// marksOf returns the folder of a job's marks. It names the way in which the tasks are
// numbered, which depends on the memory.
func (p *Plan) marksOf(book *journal) string {
	h := sha256.New()
	if book.Replacing != "" {
		fmt.Fprintln(h, book.ID) // what is replaced may have marks of its own
	}
	for _, n := range p.arrays() {
		fmt.Fprintln(h, n.plan.Summary().Numbering)
	}
	return fmt.Sprintf("%s/%.8x", marks, h.Sum(nil))
}

func (p *Plan) mark(ctx context.Context, book *journal, tasks rechunk.Span) error {
	key := fmt.Sprintf("%s/%d-%d", p.marksOf(book), tasks.From, tasks.To)
	return p.folder().Put(ctx, key, bytes.NewReader([]byte("done\n")), store.Condition{})
}

func (p *Plan) marked(ctx context.Context, book *journal) (done []rechunk.Span, err error) {
	for e, err := range store.Sub(p.folder(), p.marksOf(book)).List(ctx, "", store.ListOptions{}) {
		if err != nil {
			return nil, err
		}
		var s rechunk.Span
		if _, err := fmt.Sscanf(e.Key, "%d-%d", &s.From, &s.To); err == nil {
			done = append(done, s)
		}
	}
	return done, nil
}
