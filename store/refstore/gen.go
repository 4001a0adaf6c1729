package refstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/store"
)

// referenceCost is about the most memory that a reference takes besides its texts, which is with a URL of its own.
const referenceCost = 128

// A generator is an item of "gen": a reference for each combination of its variables.
type generator struct {
	fields     []*template // key and url, and perhaps offset and length
	dimensions []dimension
}

// A generated is one of the references of a generator.
type generated struct {
	key, url       string
	whole          bool
	offset, length int64
}

// A dimension is the values of a variable: a list, or else count steps from start.
type dimension struct {
	name               string
	list               []value
	start, step, count int64
}

func (d dimension) at(i int64) value {
	if d.list != nil {
		return d.list[i]
	}
	return d.start + i*d.step
}

// generate emits the references of all items of "gen".
func (e *expander) generate(ctx context.Context, items []jsondoc.Value, emit func(generated) error) error {
	for i, item := range items {
		g, err := parseGenerator(item.Object())
		if err == nil {
			err = e.run(ctx, g, emit)
		}
		if err != nil {
			return fmt.Errorf("gen[%d]: %w", i, err)
		}
	}
	return nil
}

func parseGenerator(item jsondoc.Object) (generator, error) {
	var g generator
	names := []string{"key", "url"}
	if !item.Get("offset").IsNull() || !item.Get("length").IsNull() {
		names = append(names, "offset", "length")
	}
	for _, name := range names {
		v, ok := scalar(item.Get(name))
		if !ok {
			return g, fmt.Errorf("%q has to be a template", name)
		}
		t, err := compile(text(v))
		if err != nil {
			return g, fmt.Errorf("%s: %w", name, err)
		}
		g.fields = append(g.fields, t)
	}
	if !item.Get("dimensions").IsObject() {
		return g, errors.New(`"dimensions" has to be an object`)
	}
	for _, member := range item.Get("dimensions").Object() {
		d, ok := parseDimension(member.Value)
		if !ok {
			return g, fmt.Errorf(`the dimension %.100q is neither a list of integers or strings nor a range with a "stop"`, member.Name)
		}
		d.name = member.Name
		g.dimensions = append(g.dimensions, d)
	}
	return g, nil
}

func parseDimension(v jsondoc.Value) (d dimension, ok bool) {
	if v.IsList() {
		for _, item := range v.List() {
			x, ok := scalar(item)
			if !ok {
				return d, false
			}
			d.list = append(d.list, x)
		}
		d.count = int64(len(d.list))
		return d, true
	}
	bounds := v.Object()
	optional := func(name string, fallback int64) (int64, bool) {
		if bounds.Get(name).IsNull() {
			return fallback, true
		}
		return bounds.Get(name).Int()
	}
	start, hasStart := optional("start", 0)
	step, hasStep := optional("step", 1)
	stop, hasStop := bounds.Get("stop").Int()
	d.start, d.step = start, step
	// Unsigned, the distance between any two integers fits.
	switch {
	case step > 0 && start < stop:
		d.count = int64(min((uint64(stop-start)-1)/uint64(step)+1, math.MaxInt64))
	case step < 0 && start > stop:
		d.count = int64(min((uint64(start-stop)-1)/uint64(-step)+1, math.MaxInt64))
	}
	return d, hasStart && hasStep && hasStop && step != 0
}

// scalar returns the string or integer that v holds.
func scalar(v jsondoc.Value) (value, bool) {
	if s, ok := v.Text(); ok {
		return s, true
	}
	return v.Int()
}

func (e *expander) run(ctx context.Context, g generator, emit func(generated) error) error {
	// Each variable costs a step per reference.
	cost := int64(referenceCost + len(g.dimensions))
	total := int64(1)
	most := e.left / cost
	for _, d := range g.dimensions {
		if d.count == 0 {
			return nil
		}
		if total > most/d.count {
			return e.exhausted()
		}
		total *= d.count
	}
	if err := e.spend(total * cost); err != nil {
		return err
	}
	s := &scope{expander: e, locals: map[string]value{}}
	for n := range total {
		if err := ctx.Err(); err != nil {
			return err
		}
		stride := total
		for _, d := range g.dimensions {
			stride /= d.count
			s.locals[d.name] = d.at(n / stride % d.count)
		}
		ref, err := g.render(s)
		if err == nil {
			err = emit(ref)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (g generator) render(s *scope) (ref generated, err error) {
	var texts [4]string
	for i, field := range g.fields {
		if texts[i], err = field.render(s); err != nil {
			return ref, err
		}
	}
	ref = generated{key: texts[0], url: texts[1], whole: len(g.fields) == 2}
	if !store.ValidKey(ref.key) {
		return ref, fmt.Errorf("%.100q: %w", ref.key, errKey)
	}
	if ref.whole {
		return ref, nil
	}
	offset, badOffset := strconv.ParseInt(strings.TrimSpace(texts[2]), 10, 64)
	length, badLength := strconv.ParseInt(strings.TrimSpace(texts[3]), 10, 64)
	if cmp.Or(badOffset, badLength) != nil {
		return ref, fmt.Errorf("the offset and length of %.100q are not both integers", ref.key)
	}
	ref.offset, ref.length = offset, length
	return ref, nil
}
