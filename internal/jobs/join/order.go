package join

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/zarr/zarr/internal/base/natural"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
	"github.com/zarr/zarr/internal/format/meta"
)

// A stretch is the span of one source, with its name.
type stretch struct {
	Name string
	span
}

// order puts the sources in the order of the coordinate that is nearest to the root, which any
// others have to agree with. Those without records come last.
func (d *Dataset) order() error {
	if err := d.orderImages(); err != nil {
		return err
	}
	var coordinates []*Member
	for _, m := range d.Members {
		if _, orders := d.sources[0].spans[m.number]; orders {
			coordinates = append(coordinates, m)
		}
	}
	slices.SortStableFunc(coordinates, func(a, b *Member) int { return cmp.Compare(meta.Depth(a.Name), meta.Depth(b.Name)) })
	for i, m := range coordinates {
		stretches := make([]stretch, len(d.sources))
		for j, s := range d.sources {
			stretches[j] = stretch{s.Name, s.spans[m.number]}
		}
		order, err := arrange(m.Name, stretches)
		if err != nil {
			return err
		} else if i == 0 {
			d.sources = permuted(d.sources, order)
			continue
		}
		for j := 1; j < len(order); j++ {
			if order[j] < order[j-1] && !stretches[order[j]].isEmpty() && stretches[order[j]].labels == nil {
				return misfit(d.sources[order[j]], d.sources[order[j-1]], "%s puts it after that, and %s before", m, coordinates[0])
			}
		}
	}
	hasRecords := func(s *source) bool {
		return slices.ContainsFunc(d.Members, func(m *Member) bool { return m.isJoined() && m.length(s) > 0 })
	}
	if i := slices.IndexFunc(d.sources, hasRecords); i > 0 { // which the documents are taken from
		d.sources = slices.Concat(d.sources[i:], d.sources[:i])
	}
	for _, s := range d.sources {
		s.spans = nil
	}
	return nil
}

func permuted(sources []*source, order []int) []*source {
	sorted := make([]*source, len(sources))
	for i, from := range order {
		sorted[i] = sources[from]
	}
	return sorted
}

// arrange returns the numbers of the stretches in the order of their coordinate, which has the given
// name: ascending, unless they run the other way. Empty ones come last. It fails if two overlap.
func arrange(coordinate string, stretches []stretch) (order []int, err error) {
	var empty []int
	var names []string
	var codings []coding.Coding
	for i, s := range stretches {
		if s.isEmpty() {
			empty = append(empty, i)
		} else {
			order, names, codings = append(order, i), append(names, s.Name), append(codings, s.coding)
		}
	}
	if len(order) == 0 {
		return empty, nil
	}
	common, err := commonCoding(coordinate, names, codings)
	if err != nil {
		return nil, err
	} else if stretches[order[0]].labels != nil {
		err = orderTexts(coordinate, stretches, order)
	} else {
		err = orderNumbers(coordinate, stretches, order, common)
	}
	return append(order, empty...), err
}

func orderNumbers(coordinate string, stretches []stretch, order []int, common coding.Coding) error {
	ends := make([][2]number.Value, len(stretches))
	var directed *stretch // the first that has more than one value
	for _, i := range order {
		s, recoded := &stretches[i], element.Make(common.Stored, 2)
		if err := common.Recode(recoded, s.coding, s.ends); err != nil {
			return fmt.Errorf("%s: %s: %w", s.Name, coordinate, err)
		}
		ends[i] = [2]number.Value{common.Number(recoded, 0), common.Number(recoded, 1)}
		if directed == nil && s.direction != 0 {
			directed = s
		} else if s.direction != 0 && s.direction != directed.direction {
			return fmt.Errorf("%s does not go with %s: %s runs %s in the one, and %s in the other", s.Name, directed.Name, coordinate, s.span, directed.span)
		}
	}
	direction := 1
	if directed != nil {
		direction = directed.direction
	}
	slices.SortStableFunc(order, func(i, j int) int { return direction * ends[i][0].Compare(ends[j][0]) })
	for n := 1; n < len(order); n++ {
		if i, j := order[n-1], order[n]; direction*ends[i][1].Compare(ends[j][0]) >= 0 {
			a, b := stretches[i], stretches[j]
			return fmt.Errorf("%s and %s overlap: %s runs %s in the first, and %s in the second", a.Name, b.Name, coordinate, a.span, b.span)
		}
	}
	return nil
}

// orderTexts goes by the first label of each, since names need not be sorted. None may come twice.
func orderTexts(coordinate string, stretches []stretch, order []int) error {
	slices.SortStableFunc(order, func(i, j int) int { return natural.Compare(stretches[i].labels[0], stretches[j].labels[0]) })
	holders := map[string]int{}
	for _, i := range order {
		for _, label := range stretches[i].labels {
			if other, seen := holders[label]; seen && other == i {
				return fmt.Errorf("%s: %s has %.80q twice", stretches[i].Name, coordinate, label)
			} else if seen {
				return fmt.Errorf("%s and %s overlap: %s has %.80q in both", stretches[other].Name, stretches[i].Name, coordinate, label)
			}
			holders[label] = i
		}
	}
	return nil
}

// commonCoding returns one for the arrays of a variable in the named sources, if they hold the same quantity.
func commonCoding(variable string, names []string, all []coding.Coding) (coding.Coding, error) {
	// One without units goes with any, so it cannot be what the others are held to.
	judge := max(slices.IndexFunc(all, func(c coding.Coding) bool { return c.Units != "" }), 0)
	misfit := func(i int, err error) error {
		return fmt.Errorf("%s does not go with %s: %s: %w", names[i], names[judge], variable, err)
	}
	for i, c := range all {
		if err := all[judge].Check(c); err != nil {
			return c, misfit(i, err)
		}
	}
	common, err := coding.Common(all)
	for i := 0; err != nil && i < len(all); i++ {
		if _, err := coding.Common([]coding.Coding{all[judge], all[i]}); err != nil {
			return common, misfit(i, err)
		}
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", variable, err)
	}
	return common, err
}
