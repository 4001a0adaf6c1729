package index

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Parse reads a selection as NumPy has it between brackets, such as "0,100:200,::2",
// "...,-1" or "[3,7,9],:". A term may start with the name of a dimension, as in "time=0:24";
// a name with a comma or "=" in it needs double quotes. Empty text selects everything.
func Parse(text string) ([]Term, error) {
	var terms []Term
	for rest := strings.TrimSpace(text); rest != ""; rest = strings.TrimSpace(rest) {
		name, named, body, err := cutName(rest)
		if err != nil {
			return nil, err
		}
		body, rest = cutTerm(body)
		t, err := parseTerm(strings.TrimSpace(body))
		if err != nil {
			return nil, err
		} else if named && t.Kind == Rest {
			return nil, errors.New(`"..." cannot have a name`)
		}
		t.Name, t.Named = name, named
		terms = append(terms, t)
	}
	return terms, nil
}

// cutName takes off the "name=" that text may start with.
func cutName(text string) (name string, named bool, rest string, err error) {
	if quoted, err := strconv.QuotedPrefix(text); err == nil && text[0] == '"' {
		if rest, named = strings.CutPrefix(strings.TrimSpace(text[len(quoted):]), "="); !named {
			return "", false, "", fmt.Errorf(`the name %s needs "=" after it`, quoted)
		}
		name, err = strconv.Unquote(quoted)
		return name, true, rest, err
	}
	i := strings.IndexAny(text, ",=")
	if i < 0 || text[i] == ',' {
		return "", false, text, nil
	}
	name = strings.TrimSpace(text[:i])
	if name == "" {
		return "", false, "", errors.New(`"=" needs the name of a dimension before it`)
	}
	return name, true, text[i+1:], nil
}

// cutTerm divides text at the first comma outside a list.
func cutTerm(text string) (term, rest string) {
	from := 0
	if strings.HasPrefix(strings.TrimSpace(text), "[") {
		from = strings.IndexByte(text, ']')
		if from < 0 {
			return text, ""
		}
	}
	term, rest, _ = strings.Cut(text[from:], ",")
	return text[:from+len(term)], rest
}

func parseTerm(text string) (Term, error) {
	switch {
	case text == "":
		return Term{}, errors.New(`a term is empty: ":" selects a whole axis`)
	case text == "...":
		return Term{Kind: Rest}, nil
	case text[0] == '[':
		return parseList(text)
	case strings.Contains(text, ":"):
		return parseSlice(text)
	}
	at, err := parsePosition(text)
	return Term{Kind: At, Start: at}, err
}

func parsePosition(text string) (int64, error) {
	n, err := strconv.ParseInt(text, 10, 64)
	if errors.Is(err, strconv.ErrRange) {
		return 0, fmt.Errorf("the index %s is out of range", text)
	} else if err != nil {
		return 0, fmt.Errorf("%q is not a whole number", text)
	}
	return n, nil
}

func parseSlice(text string) (Term, error) {
	t := All()
	parts := strings.Split(text, ":")
	if len(parts) > 3 {
		return t, fmt.Errorf("%q has more parts than start:stop:step", text)
	}
	for i, field := range []*int64{&t.Start, &t.Stop, &t.Step}[:len(parts)] {
		part := strings.TrimSpace(parts[i])
		if part == "" {
			continue
		}
		// A slice is clipped to its axis, so any number past int64 means the same as the last one.
		n, err := strconv.ParseInt(part, 10, 64)
		if err != nil && (!errors.Is(err, strconv.ErrRange) || strings.Trim(part[1:], "0123456789") != "") {
			return t, fmt.Errorf("%q in %q is not a whole number", part, text)
		}
		*field = max(n, -math.MaxInt64)
	}
	if t.Step == 0 {
		return t, fmt.Errorf("the step of %q cannot be 0", text)
	}
	return t, nil
}

// parseList reads a list of positions, or a mask of True and False.
func parseList(text string) (Term, error) {
	inner, ok := strings.CutSuffix(text[1:], "]")
	if !ok {
		return Term{}, fmt.Errorf(`the list %q has to end with "]"`, text)
	}
	positions := []int64{}
	var mask []bool
	for rest := strings.TrimSpace(inner); rest != ""; rest = strings.TrimSpace(rest) {
		var item string
		item, rest, _ = strings.Cut(rest, ",")
		item = strings.TrimSpace(item)
		if truth := strings.EqualFold(item, "true"); truth || strings.EqualFold(item, "false") {
			mask = append(mask, truth)
			continue
		}
		at, err := parsePosition(item)
		if err != nil {
			return Term{}, fmt.Errorf("in a list, %w", err)
		}
		positions = append(positions, at)
	}
	switch {
	case mask == nil:
		return Term{Kind: Points, Coords: [][]int64{positions}}, nil
	case len(positions) > 0:
		return Term{}, errors.New("a list holds either positions or True and False")
	}
	return Term{Kind: Mask, Mask: mask, MaskShape: []int64{int64(len(mask))}}, nil
}
