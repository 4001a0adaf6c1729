package coordinate

import (
	"fmt"
	"slices"
	"strings"
)

// texts is a coordinate of names.
type texts struct {
	*Coordinate
	positions map[string][]int64 // of the texts that a condition has
}

func newTexts(c *Coordinate, cond Condition) (texts, error) {
	t := texts{c, map[string][]int64{}}
	if c.Len() == 0 {
		return t, errNoValues
	}
	for _, it := range cond.items {
		from, to, _ := it.ends()
		t.positions[it.text], t.positions[from], t.positions[to] = nil, nil, nil
	}
	for i := range c.Len() {
		text := c.Text(i)
		if found, wanted := t.positions[text]; wanted && !c.Coding.IsMissing(c.Values, i) {
			t.positions[text] = append(found, int64(i))
		}
	}
	return t, nil
}

// match takes a range as all that stands from one text to the other.
func (t texts) match(it item) (m match, err error) {
	if found := t.positions[it.text]; found != nil {
		return match{positions: found, single: len(found) == 1}, nil
	}
	from, to, isRange := it.ends()
	first, last := t.positions[from], t.positions[to]
	if from == "" {
		first = []int64{0}
	}
	if to == "" {
		last = []int64{int64(t.Len() - 1)}
	}
	if !isRange || first == nil || last == nil {
		return m, t.outside()
	}
	ends := slices.Concat(first, last)
	for at, end := slices.Min(ends), slices.Max(ends); at <= end; at++ {
		m.positions = append(m.positions, at)
	}
	return m, nil
}

func (t texts) outside() error {
	const shown = 8
	var some []string
	for i := 0; i < t.Len() && len(some) <= shown; i++ {
		if text := fmt.Sprintf("%.40q", t.Text(i)); !slices.Contains(some, text) {
			some = append(some, text)
		}
	}
	if len(some) > shown {
		some[shown] = "and more"
	}
	return fmt.Errorf("there is no such text among %s", strings.Join(some, ", "))
}
