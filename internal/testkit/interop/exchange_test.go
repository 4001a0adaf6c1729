package interop

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/testkit/peers"
	"github.com/zarr/zarr/store"
)

// A peerSet says which implementations support a sample.
type peerSet int

const (
	python peerSet = 1 << iota
	tensorstore
	both = python | tensorstore
)

// A sample is one kind of array, given by a document or by a spec.
type sample struct {
	name     string
	peers    peerSet
	format   int
	document string
	spec     zarr.ArraySpec

	smooth   bool // its numbers are small and compress well, not random bits
	lossy    bool // only the peer can say what a write leaves
	defaults bool // the peer chooses the whole layout of its array
}

// A job and its result are what testdata/arrays.py takes and gives.
type job struct {
	Path, Kind string
	Rank       int
	Fields     []string
	Create     json.RawMessage
	Defaults   bool
	Write      *patch
}

type result struct {
	Error, Type   string
	Names         []string
	Attributes    map[string]any
	Before, After wire
}

// An exchange is two arrays of one sample. We create ours and write the first patch, and
// the peer adds the second. With theirs it is the other way round.
type exchange struct {
	sample
	ours          *zarr.Array
	first, second *patch
	want          [2]dtype.Values // of theirs, after each patch
	failed        bool
}

func (e *exchange) job(side string) job {
	j := job{Path: fmt.Sprintf("v%d/%s %s", e.format, side, e.name), Rank: len(e.ours.Shape()), Kind: e.ours.DataType().String()}
	for _, f := range e.ours.DataType().Fields() {
		j.Fields = append(j.Fields, f.Name)
	}
	return j
}

// TestArraysGoBothWays also passes every array through zarr-python's consolidated
// metadata, which respells it, and then through ours.
func TestArraysGoBothWays(t *testing.T) {
	t.Parallel()
	samples := slices.Concat(typeSamples(), fillSamples(), codecSamples(), layoutSamples(), specSamples(t))
	for name, peer := range map[string]peerSet{"zarr-python": python, "tensorstore": tensorstore} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := meeting{name: name, python: peers.Zarr(t), root: t.TempDir(), groups: map[int]*zarr.Group{}}
			if peer == tensorstore {
				m.python = peers.Tensorstore(t)
			}
			for _, s := range samples {
				if s.peers&peer != 0 {
					m.exchanges = append(m.exchanges, &exchange{sample: s})
				}
			}
			m.run(t)
		})
	}
}

// A meeting is all exchanges with one peer, in two of its processes.
type meeting struct {
	name, python, root string
	exchanges          []*exchange
	groups             map[int]*zarr.Group
	jobs               []job
	results            map[string]result
}

func (m *meeting) run(t *testing.T) {
	for _, format := range []int{2, 3} {
		need(zarr.CreateGroup(t.Context(), m.store(t, format), "", zarr.GroupSpec{Format: format})).in(t)
	}
	m.each(t, "create", m.create)
	m.ask(t, "consolidate")
	for _, format := range []int{2, 3} {
		m.groups[format] = need(zarr.OpenGroup(t.Context(), m.store(t, format), "")).in(t)
	}
	m.each(t, "ours", m.checkOurs)
	m.each(t, "theirs", m.updateTheirs)
	for _, g := range m.groups {
		ok(t, g.Consolidate(t.Context()))
	}
	m.ask(t, "consolidated")
	m.each(t, "updated", func(t *testing.T, e *exchange) {
		same(t, "the peer's read of its array after our update", e.ours, m.result(t, e, "theirs").Before.values(), e.want[1])
	})
	t.Logf("%d kinds of array", len(m.exchanges))
}

func (m *meeting) store(t *testing.T, format int) store.Store {
	return folder(t, m.root, fmt.Sprint("v", format))
}

func (m *meeting) each(t *testing.T, stage string, step func(*testing.T, *exchange)) {
	for _, e := range m.exchanges {
		if !e.failed {
			e.failed = true // also if -run leaves it out
			t.Run(fmt.Sprintf("v%d %s, %s", e.format, e.name, stage), func(t *testing.T) {
				step(t, e)
				e.failed = t.Failed()
			})
		}
	}
}

func (m *meeting) ask(t *testing.T, mode string) {
	jobs := writeFile(t, []byte(text(append([]job{}, m.jobs...))), t.TempDir(), "jobs.json")
	m.jobs, m.results = nil, nil
	ok(t, json.Unmarshal(peers.Run(t, m.python, "testdata/arrays.py", m.name, m.root, jobs, mode), &m.results))
}

func (m *meeting) result(t *testing.T, e *exchange, side string) result {
	t.Helper()
	r := m.results[e.job(side).Path]
	if r.Error != "" {
		t.Fatalf("%s failed on %s: %s", m.name, side, r.Error)
	}
	return r
}

func (m *meeting) create(t *testing.T, e *exchange) {
	s, name := m.store(t, e.format), "ours "+e.name
	if e.document == "" {
		e.ours = need(zarr.CreateArray(t.Context(), s, name, e.spec)).in(t)
		e.document = string(e.ours.Document())
	} else {
		e.ours = need(need(zarr.CreateNode(t.Context(), s, name, []byte(e.document))).in(t).AsArray()).in(t)
	}
	e.first, e.second = patches(e.ours, e.smooth)
	ok(t, e.ours.WriteValues(t.Context(), e.first.Values.values(), e.first.where()...))

	ours, theirs := e.job("ours"), e.job("theirs")
	ours.Write = e.second
	theirs.Write, theirs.Create, theirs.Defaults = e.first, json.RawMessage(e.document), e.defaults
	m.jobs = append(m.jobs, ours, theirs)
}

// open goes through the group, and so through the consolidated metadata if there is any.
func (m *meeting) open(t *testing.T, e *exchange, side string) *zarr.Array {
	t.Helper()
	return need(m.groups[e.format].OpenArray(t.Context(), path.Base(e.job(side).Path))).in(t)
}

// expected returns the contents of an array after each patch.
func (m *meeting) expected(t *testing.T, e *exchange, a *zarr.Array) [2]dtype.Values {
	if e.lossy {
		return [2]dtype.Values{m.result(t, e, "theirs").After.values(), m.result(t, e, "ours").After.values()}
	}
	return [2]dtype.Values{model(t, a, e.first), model(t, a, e.first, e.second)}
}

func (m *meeting) checkOurs(t *testing.T, e *exchange) {
	r, want := m.result(t, e, "ours"), m.expected(t, e, e.ours)
	same(t, "the peer's read of our array", e.ours, r.Before.values(), want[0])
	readsAs(t, "our array after the peer's update", e.ours, want[1])
	if copied := m.open(t, e, "ours"); strings.Contains(e.document, `"0x`) {
		need(copied.ReadValues(t.Context())).in(t) // the copy has lost the payload of a NaN, but is not stale
	} else {
		readsAs(t, "our array through its group", copied, want[1])
	}

	if code, isNumPy := element.NumPyCode(e.ours.DataType()); isNumPy && r.Type != "" {
		equal(t, "the peer's data type", r.Type, code)
	}
	if names := e.spec.DimensionNames; names != nil && (e.format == 3 || m.name == "zarr-python") {
		equal(t, "the peer's dimension names", r.Names, names)
	}
	if e.spec.Attributes != nil && m.name == "zarr-python" {
		maps.DeleteFunc(r.Attributes, func(name string, _ any) bool { return name == layout.V2Dimensions })
		equal(t, "the peer's attributes", text(r.Attributes), text(e.spec.Attributes))
	}
}

func (m *meeting) updateTheirs(t *testing.T, e *exchange) {
	m.result(t, e, "theirs")
	a := m.open(t, e, "theirs")
	equal(t, "the data type", a.DataType(), e.ours.DataType())
	e.want = m.expected(t, e, a)
	readsAs(t, "the peer's array", a, e.want[0])
	ok(t, a.WriteValues(t.Context(), e.second.Values.values(), e.second.where()...))
	m.jobs = append(m.jobs, e.job("theirs"))
}
