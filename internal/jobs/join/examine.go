package join

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/foreign"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/scan"
)

// A source has what is kept of one for as long as the job lasts.
type source struct {
	Source
	address string
	records []record     // by the numbers of the members
	spans   map[int]span // of the coordinates of the dimension, likewise
	weight  int64        // its memory while it is open
	// unversioned has the arrays whose listings show no change. They stay open, since only their pins know what has been read.
	unversioned map[int]*openArray

	mu   sync.Mutex // for the fields below, and held while they are being made
	root *core.Node // nil unless it is open
	open map[int]*openArray
}

func (s *source) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", s.Name, err)
}

// A record is what is kept of one node of a source.
type record struct {
	documents uint64 // a hash

	image *imageRecord // of a group, if that is an image whose levels are joined

	// Of an array.
	form    *form
	coding  *coding.Coding
	summary scan.Summary
}

// A form is how an array is stored. Sources share those that are the same.
type form struct {
	tiling   *scan.Tiling
	fill     dtype.Values
	nullFill bool
	encoding uint64 // from hashEncoding
}

// An examination is the one pass through all sources. It holds each to the first by name.
type examination struct {
	*Dataset
	first     *source
	reference *contents
	job       *scan.Job
	reading   *budget.Budget
	forms     sync.Map             // by a hash of the main document
	held      map[int]dtype.Values // the reference's small static arrays
	remarks   remarks
}

func (d *Dataset) examineAll(ctx context.Context) (err error) {
	e := &examination{Dataset: d, first: d.sources[0], job: scan.NewJob(max(d.opts.Memory/4, 1<<20), nil)}
	if e.reference, err = d.load(ctx, e.first); err != nil {
		return err
	}
	d.limitOpening(e.reference)
	e.reading = budget.New(int(d.budget.Requests.Size()), 0, d.opts.Memory/4)
	if err := d.findMembers(e.reference); err != nil {
		return e.first.blame(err)
	}
	if err := e.holdStatic(ctx); err != nil {
		return e.first.blame(err)
	}
	if err := e.examine(ctx, e.first, e.reference); err != nil {
		return err
	}
	err = d.each(ctx, d.sources[1:], func(s *source) error {
		c, err := d.load(ctx, s)
		if err != nil {
			return err
		}
		return e.examine(ctx, s, c)
	})
	if err != nil {
		return err
	}
	e.remarks.noteFiles(d.Members[0])
	return d.checkDistinct()
}

// each calls do for several sources at once. Its error is that of the first among them that fails.
func (d *Dataset) each(ctx context.Context, sources []*source, do func(*source) error) error {
	failures := make([]error, len(sources))
	var failed atomic.Int64 // the number of one that has, plus one
	// They are begun in order, so all before one that fails are finished too.
	err := budget.NewPool(int(d.opening.Size())).Each(ctx, len(sources), func(i int) error {
		if after := failed.Load(); after == 0 || int64(i) < after {
			if failures[i] = do(sources[i]); failures[i] != nil {
				failed.Store(int64(i) + 1)
			}
		}
		return nil
	})
	return cmp.Or(err, cmp.Or(failures...))
}

func (d *Dataset) checkDistinct() error {
	seen := map[string]*source{}
	for i, s := range d.sources {
		if i > 0 && s.Name == d.sources[i-1].Name {
			return fmt.Errorf("%s is given twice", s.Name)
		} else if other := seen[s.address]; other != nil && s.address != "" {
			return fmt.Errorf("%s and %s are the same source, or files of one image, which each of them opens whole", other.Name, s.Name)
		}
		seen[s.address] = s
	}
	return nil
}

func (e *examination) examine(ctx context.Context, s *source, c *contents) error {
	if e.opts.Check != nil {
		if err := e.opts.Check(ctx, c.root, c.chosen); err != nil {
			return s.blame(err)
		}
	}
	if err := cmp.Or(e.compareImages(c), e.compareStructure(c)); err != nil {
		return e.misfit(s, err)
	}
	if err := e.checkLengths(c); err != nil {
		return s.blame(err)
	}
	s.address = cmp.Or(foreign.Identity(c.root.Env().Tree.Store, c.root.Entry().Path), address.Resolved(c.root.Address()))
	s.records = make([]record, len(e.Members))
	open := map[int]*openArray{}
	for _, m := range e.Members {
		n, r := c.nodes[m.Name], &s.records[m.number]
		r.documents = hashDocuments(n.Entry().Node)
		e.remarks.compareAttributes(m, n, e.reference.nodes[m.Name])
		if !m.Node.Array {
			e.remarks.listGroup(ctx, s, m.Name, c)
			var err error
			if r.image, err = e.recordImage(m, c); err != nil {
				return s.blame(err)
			}
			continue
		}
		a, err := e.pin(ctx, n)
		if err == nil {
			open[m.number] = a
			err = e.record(ctx, s, m, c, a)
		}
		if err != nil {
			return s.blame(fmt.Errorf("%s: %w", m, err))
		}
		if m.Axis == Static && s != e.first {
			if err := e.compareStatic(ctx, m, s, a); err != nil {
				return e.misfit(s, err)
			}
		}
	}
	e.keep(s, c, open)
	return nil
}

// misfit returns the error for a source that differs from the reference. Where nothing has the name
// of the dimension, it is likely the wrong one: time for valid_time.
func (e *examination) misfit(s *source, err error) error {
	var names []string
	for _, n := range e.reference.nodes {
		if n.Entry().Array {
			names = append(names, n.Layout().DimensionNames...)
		}
	}
	if names != nil && len(e.reference.images) == 0 && !e.reference.hasDimension && !slices.ContainsFunc(e.reference.names, e.isNamed) {
		slices.Sort(names)
		err = fmt.Errorf("%w; %s would be a new axis, since their dimensions are %q", err, e.opts.Dimension, slices.Compact(names))
	}
	return misfit(s, e.first, "%w", err)
}

func (e *examination) record(ctx context.Context, s *source, m *Member, c *contents, a *openArray) error {
	own, err := c.coding(ctx, m.Name)
	if err != nil {
		return err
	}
	r := &s.records[m.number]
	if r.coding = e.first.records[m.number].coding; r.coding == nil || !reflect.DeepEqual(*r.coding, own) {
		r.coding = &own
	}
	l := a.Core.Layout
	shared, _ := e.forms.LoadOrStore(xxhash.Sum64(l.Node.Doc.Without("attributes").Value()), &form{a.Tiling().Detached(), l.Fill, l.NullFill, hashEncoding(l.Node)})
	r.form, r.summary = shared.(*form), a.survey.Summary()
	for _, other := range a.survey.Others {
		if !l.Transformed() { // behind which they hold the chunks
			e.remarks.addFile(s, meta.Join(m.Name, other.Key))
		}
	}
	if !e.orders(m, l) {
		return nil
	}
	if s.spans == nil {
		s.spans = map[int]span{}
	}
	s.spans[m.number], err = readSpan(ctx, e.job, a.Within(e.reading), own, element.IsCharacter(l.Type) && len(l.Shape) > m.Axis+1)
	return err
}

func hashDocuments(n *meta.Node) uint64 {
	h := xxhash.New()
	_, _ = h.Write(n.Doc.Value().Compact())
	_, _ = h.Write(n.Attributes().Value().Compact())
	return h.Sum64()
}

// hashEncoding is equal for arrays whose stored objects mean the same.
func hashEncoding(n *meta.Node) uint64 {
	return xxhash.Sum64(n.Doc.Without("attributes").Without("shape").Without("storage_transformers").Value().Compact())
}

// Identify writes what tells this set of sources from any other, and their state from any other.
// Journals hold hashes of both, so neither may change its form.
func (d *Dataset) Identify(state, versions io.Writer) {
	for _, s := range d.sources {
		fmt.Fprintf(state, "%q\n", s.Name)
		for _, r := range s.records {
			_ = binary.Write(state, binary.BigEndian, []uint64{r.documents, r.summary.Fingerprint})
			_ = binary.Write(versions, binary.BigEndian, r.summary.Versions)
		}
	}
}
