package copyjob

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"

	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/meta"
	"github.com/zarr/zarr/internal/rechunk"
	"github.com/zarr/zarr/internal/zstdframe"
	"github.com/zarr/zarr/store"
)

// A journal says whose objects lie in the folder of an unfinished copy. Which tasks are
// done is told by the objects themselves, since each appears whole or not at all.
type journal struct {
	Version int    `json:"version"`
	ID      string `json:"id"` // names the intermediate space

	// Clearing says that what was there before has not been removed yet.
	Clearing bool `json:"clearing,omitzero"`

	Source string `json:"source"`
	State  string `json:"source_state"` // a hash of its metadata, and of its objects' keys and sizes
	Plan   string `json:"plan"`         // a hash of the selection and of the copy's metadata

	// Encoder names the build's zstd encoder, if anything is encoded with it.
	Encoder string `json:"encoder,omitzero"`
}

const (
	journalVersion = 1

	// marks is the folder in which a run that left out objects of fill values records its tasks.
	marks = hierarchy.Journal + ".done"
)

// folder returns the destination's folder.
func (j *Job) folder() store.Store { return store.Sub(j.env.Tree.Store, j.path) }

// newJournal leaves out the memory, which changes no byte of the copy.
func (j *Job) newJournal() *journal {
	state, plan := sha256.New(), sha256.New()
	book := &journal{Version: journalVersion, ID: rand.Text(), Source: j.Source}
	for _, n := range j.nodes {
		e := n.source.Entry()
		fmt.Fprintf(state, "%q %s %s\n", n.name, e.Doc.Value().Compact(), e.Attributes().Value().Compact())
		fmt.Fprintf(plan, "%q %s %s %v\n", n.name, n.Doc.Value().Compact(), n.Attributes().Value().Compact(), n.Consolidated)
		if n.plan == nil {
			continue
		}
		fmt.Fprintln(state, n.plan.From.Fingerprint)
		fmt.Fprintf(plan, "%v %d %s\n", n.picks, n.plan.Mode, n.plan.To.Node.Doc.Value().Compact())
		if n.plan.Mode == rechunk.Values && bytes.Contains(n.plan.To.FirstChain(true).Describe(), []byte("zstd")) {
			book.Encoder = zstdframe.Encoder
		}
	}
	book.State, book.Plan = fmt.Sprintf("%x", state.Sum(nil)), fmt.Sprintf("%x", plan.Sum(nil))
	return book
}

var validID = regexp.MustCompile(`^[A-Z0-9]{1,64}$`)

// errJournal is matched by the error for a journal that cannot be understood.
var errJournal = errors.New("start again with --overwrite")

// readJournal returns nil if there is none.
func (j *Job) readJournal(ctx context.Context) (*journal, error) {
	got, err := j.folder().Get(ctx, hierarchy.Journal, store.GetOptions{})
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
	book, key := new(journal), meta.Join(j.path, hierarchy.Journal)
	switch err := json.Unmarshal(data, book); {
	case book.Version > journalVersion:
		return nil, fmt.Errorf("the journal %s has version %d: finish the copy with the program that began it, or %w", key, book.Version, errJournal)
	case err != nil || book.Version != journalVersion || !validID.MatchString(book.ID):
		return nil, fmt.Errorf("the journal %s is damaged: %w", key, errJournal)
	}
	return book, nil
}

func (j *Job) writeJournal(ctx context.Context, book *journal, cond store.Condition) error {
	data, err := json.MarshalIndent(book, "", "  ")
	if err != nil {
		return err
	}
	if !j.env.Tree.Store.Capabilities().ConditionalPut {
		cond = store.Condition{}
	}
	return j.folder().Put(ctx, hierarchy.Journal, bytes.NewReader(append(data, '\n')), cond)
}

// match fails if a journal is that of another job.
func (j *Job) match(found *journal) error {
	var why string
	switch own := j.newJournal(); {
	case found.Clearing:
		return exists("an --overwrite of the destination was interrupted: run that again")
	case found.Source != own.Source:
		why = fmt.Sprintf("its source is %q", found.Source)
	case found.State != own.State:
		why = "its source had other metadata or chunks"
	case found.Plan != own.Plan:
		why = "it has another layout or selection"
	case found.Encoder != own.Encoder:
		why = fmt.Sprintf("it was encoded with %s, and this build has %s", found.Encoder, own.Encoder)
	default:
		return nil
	}
	return exists(fmt.Sprintf("the unfinished copy in the destination is a different job: %s; repeat the command that began it, or %v", why, errJournal))
}

// numbering names the way in which the tasks are numbered, which depends on the memory.
func (j *Job) numbering() string {
	h := sha256.New()
	for _, n := range j.arrays() {
		fmt.Fprintln(h, n.plan.Summary().Numbering)
	}
	return fmt.Sprintf("%s/%.8x", marks, h.Sum(nil))
}

func (j *Job) mark(ctx context.Context, tasks rechunk.Span) error {
	key := fmt.Sprintf("%s/%d-%d", j.numbering(), tasks.From, tasks.To)
	return j.folder().Put(ctx, key, bytes.NewReader([]byte("done\n")), store.Condition{})
}

func (j *Job) marked(ctx context.Context) (done []rechunk.Span, err error) {
	for e, err := range store.Sub(j.folder(), j.numbering()).List(ctx, "", store.ListOptions{}) {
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
