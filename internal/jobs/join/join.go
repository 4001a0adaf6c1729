// Package join works out what several sources are as one: their order along a dimension, and for
// each array its documents and its parts. It refuses sources that do not fit together.
//
// There may be many thousands of sources. So each is examined once, a few numbers are kept of each
// of its arrays, and it is opened again whenever it is read, unless there is room to keep it.
package join

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/base/natural"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/convention/multiscale"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/foreign"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/scan"
)

// A Source is an array or a group. Open may be called any number of times, and at once.
type Source struct {
	Name string
	Open func(context.Context) (*core.Node, error)
}

// Options says what is joined.
type Options struct {
	// Dimension is a name or, for sources that are arrays, may be the number of an axis.
	Dimension string
	// Format is the version of Zarr that the whole is going to be stored in, or 0 for the first source's.
	Format int
	// Memory is that of the whole job, of which the sources that stay open take an eighth.
	Memory int64

	// Choose, unless it is nil, returns those of a source's nodes that are wanted.
	Choose func([]core.Found) ([]core.Found, error)
	// Along, unless it is nil, says which other arrays get a new axis, beside the data variables.
	Along func(name string) bool
	// Check, unless it is nil, may refuse a source. It is given the root and the wanted nodes.
	Check func(context.Context, *core.Node, []core.Found) error
}

// A Dataset is sources that have been joined. It is safe for concurrent use.
type Dataset struct {
	// Members has each group before its members. Where the sources are arrays, that with the
	// name "" comes first, and the others are its coordinates.
	Members []*Member
	// Kind is the format of the first source.
	Kind foreign.Kind

	opts    Options
	byName  map[string]*Member
	sources []*source // in the order of their names, and in the end in that of the join
	budget  *budget.Budget
	options core.Options // of the first source

	opening       budget.Limit // counts sources
	roots, arrays shelf        // of the sources that are open
}

// A Member is an array or a group of the whole.
type Member struct {
	Name string     // its path from the root
	Node *meta.Node // its documents, in the version of the first source
	// Consolidated says that a group has consolidated metadata in the first source.
	Consolidated bool
	Notes        []string
	// Image has the axes and levels of a group that is one. Its shapes and channels are the first source's.
	Image *multiscale.Image

	// Of an array. Axis is that of its parts along which they are joined, or NewAxis, or Static.
	Axis int
	// At is the number that a new axis has in the whole, which is 0 except in an image.
	At int
	// Dimensions has a name, or "", for each axis of the parts.
	Dimensions []string
	Coding     coding.Coding
	// Parts has one for each source, in order. A static array has only the first source's.
	Parts []Part
	// LeftOut is a read-only codec of the first source, if Node has the default codecs in its place.
	LeftOut *chain.ReadOnlyError

	dataset  *Dataset
	number   int             // among the members, of the whole and of each source
	data     bool            // it is no coordinate, nor anything else that describes others
	owner    *Member         // the coordinate whose bounds it holds, or nil
	disputed map[string]bool // the attributes in which sources differ
	joint    *scan.Joint
	staged   *core.Array // what Node means
}

const (
	// NewAxis is the Axis of an array whose parts each take one position on a new axis.
	NewAxis = scan.NewAxis
	// Static is the Axis of an array that is the same in all sources, and comes once.
	Static = -2
)

// A Part is what one source has of an array.
type Part struct {
	Start, Length int64 // along the joined axis

	source *source
	number int // that of its member
}

// Source returns the name of the part's source.
func (p Part) Source() string { return p.source.Name }

// Coding returns how the part's numbers stand for values.
func (p Part) Coding() coding.Coding { return *p.record().coding }

func (p Part) record() *record { return &p.source.records[p.number] }

// New examines the sources, which may be given in any order. It reads their coordinates and their
// static arrays, and lists the others.
func New(ctx context.Context, sources []Source, opts Options) (*Dataset, error) {
	switch {
	case len(sources) == 0:
		return nil, errors.New("there are no sources to join")
	case opts.Dimension == "":
		return nil, errors.New("Options.Concat has to name the dimension to join along")
	}
	d := &Dataset{opts: opts, roots: shelf{room: opts.Memory / 12}, arrays: shelf{room: opts.Memory / 24}}
	for _, s := range sources {
		d.sources = append(d.sources, &source{Source: s})
	}
	slices.SortFunc(d.sources, func(a, b *source) int { return natural.Compare(a.Name, b.Name) })
	if err := d.examineAll(ctx); err != nil {
		return nil, err
	}
	if err := d.order(); err != nil {
		return nil, err
	}
	if err := d.describe(ctx); err != nil {
		return nil, err
	}
	return d, nil
}

// Member returns the member at a path from the root, or nil.
func (d *Dataset) Member(name string) *Member { return d.byName[name] }

// String names the sources in a few words.
func (d *Dataset) String() string {
	if len(d.sources) == 1 {
		return d.sources[0].Name
	}
	return fmt.Sprintf("%d sources, from %s to %s", len(d.sources), d.sources[0].Name, d.sources[len(d.sources)-1].Name)
}

func (m *Member) isJoined() bool { return m.Node.Array && m.Axis != Static }

// String names the member in a message.
func (m *Member) String() string { return cmp.Or(m.Name, "the array") }

func (m *Member) notef(format string, args ...any) {
	m.Notes = append(m.Notes, fmt.Sprintf(format, args...))
}

// misfit returns the error for a source that does not go with another.
func misfit(s, other *source, format string, args ...any) error {
	return fmt.Errorf("%s does not go with %s: %w", s.Name, other.Name, fmt.Errorf(format, args...))
}
