package join

import (
	"context"
	"reflect"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/internal/scan"
)

// View returns picked elements of an array, in its coding. Its Confirm goes with [Dataset.Confirm].
func (m *Member) View(picks index.Picks) scan.View { return m.joint.View(m.inJoint(picks)) }

// inJoint returns picks for the joint, in which a static array is the one position of a new axis.
func (m *Member) inJoint(picks index.Picks) index.Picks {
	if m.Axis != Static {
		return picks
	}
	picks = slices.Concat(index.Picks{{Axis: -1, Step: 1, Count: 1, Dropped: true}}, picks)
	for i := range picks {
		picks[i].Axis++
	}
	return picks
}

// Survey returns that of a view, in the given memory. It makes no request.
func (m *Member) Survey(picks index.Picks, memory int64) *scan.Survey {
	summaries := make([]scan.Summary, len(m.Parts))
	for i, p := range m.Parts {
		r := p.record()
		summaries[i] = r.summary
		if fill, ok := recodeFill(r.form.fill, *r.coding, m.Coding); p.Length > 0 && (!ok || !reflect.DeepEqual(fill, m.staged.Fill) || m.staged.NullFill && !r.form.nullFill) {
			summaries[i] = r.summary.Dense()
		}
	}
	return m.joint.Survey(m.inJoint(picks), memory, summaries, func(ctx context.Context, i int) (*scan.Survey, error) {
		a, err := m.dataset.array(ctx, m.Parts[i].source, m)
		if err != nil {
			return nil, m.Parts[i].source.blame(err)
		}
		return a.survey, nil
	})
}

// LinesUp reports whether each stored object of the parts is one of the whole, as it is.
func (m *Member) LinesUp() bool {
	own := hashEncoding(m.Node)
	return m.Axis != NewAxis && !m.staged.Rectilinear() && !slices.ContainsFunc(m.Parts, func(p Part) bool {
		r := p.record()
		return p.Length > 0 && (r.form.encoding != own || !m.Coding.Equal(*r.coding) || m.Axis >= 0 && p.Start%m.staged.ShardShape()[m.Axis] != 0)
	})
}

// Tracked reports whether Confirm can speak for all that has been read of an array.
func (m *Member) Tracked() bool {
	return !slices.ContainsFunc(m.unversioned(), func(s *source) bool { return !s.unversioned[m.number].Tracked() })
}

// unversioned returns the sources in which the listing of an array shows no change.
func (m *Member) unversioned() (sources []*source) {
	for _, p := range m.Parts {
		if p.source.unversioned[m.number] != nil {
			sources = append(sources, p.source)
		}
	}
	return sources
}

// Open returns the array of a part, in the state in which it was examined.
func (m *Member) Open(ctx context.Context, p Part) (*core.Array, error) {
	a, err := m.dataset.array(ctx, p.source, m)
	if err != nil {
		return nil, p.source.blame(err)
	}
	return a.Core, nil
}

// parts implements [scan.Parts].
type parts struct{ *Member }

func (p parts) Len() int                  { return len(p.Parts) }
func (p parts) Name(i int) string         { return p.Parts[i].Source() }
func (p parts) Tiling(i int) *scan.Tiling { return p.Parts[i].record().form.tiling }

func (p parts) Select(ctx context.Context, i int, picks index.Picks) (scan.View, scan.ConvertFunc, error) {
	a, err := p.dataset.array(ctx, p.Parts[i].source, p.Member)
	if err != nil {
		return nil, nil, err
	}
	from := p.Parts[i].record().coding
	if p.Coding.Equal(*from) {
		return a.Narrow(picks), nil, nil
	}
	return a.Narrow(picks), func(t scan.Tile, src dtype.Values) error { return p.Coding.Recode(t.Values, *from, src) }, nil
}

func (p parts) Confirm(ctx context.Context) error {
	return p.dataset.each(ctx, p.unversioned(), func(s *source) error { return s.blame(s.unversioned[p.number].Confirm(ctx)) })
}
