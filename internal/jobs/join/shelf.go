package join

import (
	"sync"

	"github.com/zarr/zarr/internal/base/budget"
)

// About what stays in memory of an open source, of each node and chunk in its file, and of an array that is ready to be read.
const sourceBytes, nodeBytes, chunkBytes, arrayBytes = 24 << 10, 3 << 10, 48, 16 << 10

// A shelf keeps what has been opened last, within a weight.
type shelf struct {
	mu     sync.Mutex
	room   int64
	weight int64
	items  []shelved // the latest last
}

type shelved struct {
	weight int64
	drop   func()
}

// leastShelved are kept whatever they weigh, since a read that crosses a seam needs both sides.
const leastShelved = 2

// add drops the earliest items to make room. The caller holds no lock of a source.
func (s *shelf) add(weight int64, drop func()) {
	s.mu.Lock()
	s.items, s.weight = append(s.items, shelved{weight, drop}), s.weight+weight
	var dropped []shelved
	for s.weight > s.room && len(s.items) > leastShelved {
		dropped, s.weight = append(dropped, s.items[0]), s.weight-s.items[0].weight
		s.items = s.items[1:]
	}
	s.mu.Unlock()
	for _, item := range dropped {
		item.drop()
	}
}

// shelveSource lets an open source be closed when others need the room.
func (d *Dataset) shelveSource(s *source) {
	d.roots.add(s.weight, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.root, s.open = nil, nil
	})
}

// shelveArray does the same for one of its arrays.
func (d *Dataset) shelveArray(s *source, number int) {
	d.arrays.add(arrayBytes, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.open, number)
	})
}

// keep leaves a source open that has just been examined.
func (d *Dataset) keep(s *source, c *contents, open map[int]*openArray) {
	s.root, s.open, s.weight = c.root, map[int]*openArray{}, sourceBytes+nodeBytes*int64(len(c.nodes)+len(c.leftOut))
	var versioned []int
	for number, a := range open {
		s.weight += a.survey.Objects*chunkBytes + int64(len(a.Core.Node.Attributes().Value()))
		if a.survey.Versioned {
			s.open[number], versioned = a, append(versioned, number)
			continue
		} else if s.unversioned == nil {
			s.unversioned = map[int]*openArray{}
		}
		s.unversioned[number] = a
	}
	for _, number := range versioned {
		d.shelveArray(s, number)
	}
	d.shelveSource(s)
}

// limitOpening bounds the sources that are being opened at once, by the size of one.
func (d *Dataset) limitOpening(c *contents) {
	const most = 16
	fitting := d.opts.Memory / 8 / (sourceBytes + arrayBytes*int64(len(c.nodes)+len(c.leftOut)))
	d.opening = budget.NewLimit(min(max(fitting, 2), most, d.budget.Requests.Size()))
}

// Rounds returns how many stretches of the sources to copy one after another, each for all
// arrays. Where not all sources can stay open, that saves opening each once for every array.
func (d *Dataset) Rounds() int {
	const few = 4
	var weight int64
	for _, s := range d.sources {
		weight += s.weight
	}
	if weight <= d.roots.room || len(d.Members) <= few {
		return 1
	}
	return int(min(2*weight/max(d.roots.room, 1)+1, int64(len(d.sources))))
}
