// Package references writes kerchunk references: a JSON file that has the documents of a Zarr v2
// hierarchy, and says for each chunk which bytes of which other file hold it.
package references

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/scan"
)

// The limits of a file of references, which every reader holds in memory whole.
const (
	maxChunks      = 1 << 22
	maxArrayInline = 16 << 20
	maxInline      = 64 << 20
)

// An Array is one of the result's, and where it comes from.
type Array struct {
	Path string
	// Spec describes it in v2. Its chunks, shards and codecs do not count.
	Spec blueprint.Spec
	// View has its values, for when they are stored inline.
	View scan.View

	// Parts lie end to end along Axis, which may be [scan.NewAxis]. One part is all of the array, unless the axis is new.
	Parts []Part
	Axis  int
	At    int // the number of a new axis in the result

	// Data says that it is no coordinate, nor anything else that says where or when values are.
	Data bool
	// Coding is that of Spec and View. It and those of the parts may be zero if nothing is joined.
	Coding coding.Coding
}

// A Part is an array of one source.
type Part struct {
	Name   string // of the source
	Shape  []int64
	Coding coding.Coding
	Open   func(context.Context) (*core.Array, error)
}

// A Summary says what has become of an array.
type Summary struct {
	// Node is its documents.
	Node *meta.Node
	// Referred counts the chunks that lie in other files, and Inline those that the file holds, in InlineBytes.
	Referred, Inline, InlineBytes int64
	// Note, unless it is "", says why a variable's values are inline.
	Note string
}

// A misfit is the reason why an array cannot be referred to as it is.
type misfit struct {
	error
	ofSources bool // it is that they differ, and not a trait of any one
}

func (m misfit) Unwrap() error { return m.error }

func differ(format string, args ...any) error { return misfit{fmt.Errorf(format, args...), true} }

// errBetterInline stops the references to an array that is too small to be worth them.
var errBetterInline = errors.New("its chunks are too small to be worth references")

// Add writes the chunks of an array. Its documents are left to [File.AddDocuments].
func (f *File) Add(ctx context.Context, a Array) (Summary, error) {
	a.Spec.Shards, a.Spec.KeyEncoding, a.Spec.Separator = nil, "", ""
	if a.Parts = slices.DeleteFunc(slices.Clone(a.Parts), func(p Part) bool { return nd.Whole(p.Shape).Empty() }); len(a.Parts) == 0 {
		return f.inline(ctx, a)
	}
	if err := a.checkCodings(); err != nil {
		return f.inlineInstead(ctx, a, err, !a.Data || a.Coding.Clock != nil)
	}
	first, err := open(ctx, a.Parts[0])
	if err != nil {
		return Summary{}, err
	}
	start, r := f.position, &referrer{File: f, Array: a, model: first}
	summary, err := r.run(ctx)
	for again := (startOver{}); errors.As(err, &again); {
		r.model = again.model
		f.rewind(start)
		summary, err = r.run(ctx)
	}
	var why misfit
	switch {
	case errors.Is(err, errBetterInline):
		return f.inline(ctx, a)
	case !errors.As(err, &why):
		return summary, err
	}
	f.rewind(start)
	return f.inlineInstead(ctx, a, err, !a.Data || a.isSeries() || !why.ofSources && blueprint.IsSmall(a.Spec.Shape, a.Spec.Type))
}

// checkCodings fails unless the stored numbers of all parts mean the same.
func (a *Array) checkCodings() error {
	for _, p := range a.Parts {
		first := a.Parts[0]
		switch own, other := p.Coding, first.Coding; {
		case own.Equal(other):
		case own.Scale != other.Scale || own.Offset != other.Offset:
			return fmt.Errorf("its packing is a scale of %g and an offset of %g in %s, but %g and %g in %s",
				other.Scale, other.Offset, first.Name, own.Scale, own.Offset, p.Name)
		case own.Numbers != other.Numbers:
			return fmt.Errorf("its type is %s in %s, but %s in %s", other.Numbers, first.Name, own.Numbers, p.Name)
		case own.Clock != nil && own.Units != other.Units:
			return fmt.Errorf("it is counted in %q in %s, but in %q in %s", other.Units, first.Name, own.Units, p.Name)
		default:
			return fmt.Errorf("its packing or missing values in %s are not those in %s", p.Name, first.Name)
		}
	}
	if !a.Coding.Equal(a.Parts[0].Coding) {
		return errors.New("it has to be counted in the units that its coordinate or its bounds need")
	}
	return nil
}

// isSeries reports whether the array has one number for each step, or is text. The chunks of
// those are hardly ever chosen by anyone, and seldom line up.
func (a *Array) isSeries() bool {
	return len(a.Spec.Shape) <= 1 || element.IsText(a.Spec.Type)
}

// inlineInstead stores the values of an array that cannot be referred to, if it may. Otherwise it fails with the reason.
func (f *File) inlineInstead(ctx context.Context, a Array, reason error, may bool) (Summary, error) {
	if !may {
		return Summary{}, fmt.Errorf("%w; references change no byte, so copy to Zarr, or leave it out with Options.Variables", reason)
	}
	summary, err := f.inline(ctx, a)
	if errors.Is(err, errTooLarge) {
		return Summary{}, fmt.Errorf("%w, and %w", reason, err)
	}
	if a.Data && (!a.isSeries() || !blueprint.IsSmall(a.Spec.Shape, a.Spec.Type)) {
		summary.Note = fmt.Sprintf("is stored inline, since %v", reason)
	}
	return summary, err
}

// bind returns what the documents of an array mean, or why it could not be read.
func (f *File) bind(docs *meta.Node) (*layout.Layout, error) {
	l := f.env.Bind("", docs)
	return l, l.ReadError()
}
