package coordinate

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A Condition picks along one dimension by a coordinate. What its text means depends on that,
// since a colon divides two numbers but is part of a time of day.
type Condition struct {
	Name  string
	items []item
	list  bool
}

// An item is a value or a range.
type item struct {
	text   string
	quoted bool // so it is no range
}

// Parse reads conditions such as "lat=35:70,time=2023-03,level=[500,850]". A name or a
// text with a comma, a bracket or "=" in it needs double quotes.
func Parse(text string) (conditions []Condition, err error) {
	for rest := strings.TrimSpace(text); rest != ""; rest = strings.TrimSpace(strings.TrimPrefix(rest, ",")) {
		var name item
		if name, rest, err = cutItem(rest, "=,"); err != nil {
			return nil, err
		}
		var named bool
		if rest, named = strings.CutPrefix(rest, "="); !named || name.text == "" {
			return nil, fmt.Errorf("%q needs a name and a value, as in lat=52.5", name.text)
		}
		c := Condition{Name: name.text}
		if rest, err = c.cutValues(strings.TrimSpace(rest)); err != nil {
			return nil, fmt.Errorf("%s: %w", c.Name, err)
		}
		conditions = append(conditions, c)
	}
	return conditions, nil
}

// String returns the condition as [Parse] reads it.
func (c Condition) String() string {
	name, values := c.Name, make([]string, len(c.items))
	if strings.ContainsAny(name, `,="`) || name != strings.TrimSpace(name) {
		name = strconv.Quote(name)
	}
	for i, it := range c.items {
		if values[i] = it.text; it.quoted {
			values[i] = strconv.Quote(it.text)
		}
	}
	if c.list {
		return name + "=[" + strings.Join(values, ",") + "]"
	}
	return name + "=" + strings.Join(values, "")
}

// cutValues takes the value or the list that text starts with.
func (c *Condition) cutValues(text string) (rest string, err error) {
	ends := ","
	if rest, c.list = strings.CutPrefix(text, "["); c.list {
		ends = ",]"
	}
	for more := true; more; {
		var value item
		if value, rest, err = cutItem(rest, ends); err != nil {
			return "", err
		} else if value.text == "" && !value.quoted {
			return "", errors.New("a value is empty")
		}
		c.items = append(c.items, value)
		if !c.list {
			return rest, nil
		}
		rest, more = strings.CutPrefix(rest, ",")
	}
	rest, closed := strings.CutPrefix(rest, "]")
	if rest = strings.TrimSpace(rest); !closed || rest != "" && rest[0] != ',' {
		return "", errors.New(`a list has to end with "]"`)
	}
	return rest, nil
}

// cutItem divides text before the first of some characters that is not between quotes.
func cutItem(text, ends string) (it item, rest string, err error) {
	text = strings.TrimSpace(text)
	if !strings.HasPrefix(text, `"`) {
		end := strings.IndexAny(text, ends)
		if end < 0 {
			end = len(text)
		}
		return item{text: strings.TrimSpace(text[:end])}, text[end:], nil
	}
	quoted, err := strconv.QuotedPrefix(text)
	if rest = strings.TrimSpace(text[len(quoted):]); err != nil || rest != "" && !strings.Contains(ends, rest[:1]) {
		return it, "", fmt.Errorf("%s has to end with its quotes", text)
	}
	it.text, err = strconv.Unquote(quoted)
	it.quoted = true
	return it, rest, err
}

// ends returns those of a range. Either may be "", for no end.
func (it item) ends() (from, to string, ok bool) {
	if from, to, ok = strings.Cut(it.text, ".."); !ok && strings.Count(it.text, ":") == 1 {
		from, to, ok = strings.Cut(it.text, ":")
	}
	return strings.TrimSpace(from), strings.TrimSpace(to), ok && !it.quoted
}
