package blueprint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/chain"
)

// CheckSettings fails on what we would read in a bound chain, but other readers refuse:
// a setting that a codec does not have, or a loose spelling of one that it has.
func CheckSettings(r chain.Registry, codecs []chain.Entry, format int) error {
	for _, e := range codecs {
		facts := r.Facts(e, dtype.Type{}, format)
		if facts.Draft {
			return fmt.Errorf("codec %q: a new array has to call it %q", e.Name, facts.V3.Name)
		}
		for _, m := range e.Config.Object() {
			s, known := facts.Setting(m.Name)
			if !known && m.Name != "id" {
				return fmt.Errorf("codec %q has no setting %q", e.Name, m.Name)
			}
			if want := respelling(s, m.Value); want != "" {
				return fmt.Errorf("codec %q: %q is %.80s: in a new array it has to be %s", e.Name, m.Name, m.Value.Compact(), want)
			}
			inner, _ := e.Inner(s)
			if err := CheckSettings(r, inner, format); err != nil && facts.Described {
				return err
			}
		}
	}
	return nil
}

// respelling returns what a setting has to be, or "" if it is that.
func respelling(s codec.Setting, v jsondoc.Value) string {
	text, isText := v.Text()
	switch last := len(s.Choices) - 1; {
	case last >= 0 && !slices.Contains(s.Choices, text):
		return strings.TrimPrefix(strings.Join(s.Choices[:last], ", ")+" or "+s.Choices[last], " or ")
	case isText && s.Kind == codec.Axes:
		return "a list of axes"
	case isText && s.Kind == codec.ChecksumSwitch:
		return "true or false"
	case isText && (s.Kind == codec.Integer || s.Kind == codec.ElementSize):
		return "a number"
	}
	return ""
}
