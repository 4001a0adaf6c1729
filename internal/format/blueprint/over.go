package blueprint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/codecs/vlen"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
)

// Over returns the documents of a v2 array whose chunks are those of l, byte for byte: the codecs
// of l take the place of its own. It fails unless zarr-python can decode them.
func (a Spec) Over(l *layout.Layout) (*meta.Node, error) {
	s := stagesOf(l)
	a.Codecs = s.list()
	n, err := a.Node()
	if l.Node.Format == 2 && (s.misfit != nil || err != nil) {
		return a.withV2Codecs(l)
	} else if s.misfit != nil {
		return nil, s.misfit
	} else if err != nil {
		return nil, err
	}
	return n, a.checkPortable(s)
}

// withV2Codecs takes the codecs as a v2 document spells them, where they have no names in v3.
func (a Spec) withV2Codecs(l *layout.Layout) (*meta.Node, error) {
	a.Codecs = []chain.Entry{Serializer(a.Type)}
	n, err := a.Node()
	if err != nil {
		return nil, err
	}
	own := Conservative(l.Registry(), l.Node).Doc
	for _, name := range []string{"dtype", "fill_value", "order", "filters", "compressor"} {
		n = n.With(name, own.Get(name))
	}
	return n, nil
}

// checkPortable fails for the codecs that a copy would replace or move.
func (a Spec) checkPortable(s stages) error {
	c := a.catalog()
	var stored []string
	for i, e := range s.list() {
		if c.transposes(e) && s.serializer.ID() != vlen.JSONID {
			continue // it has become the order, which only json2 ignores
		}
		known, ok := c.portable(e)
		if !ok {
			return fmt.Errorf("zarr-python lacks its codec %q in v2", e.Name)
		} else if i > len(s.filters) {
			stored = append(stored, known.ID())
		}
	}
	portable, _ := c.portableCompressors(s.compressors, (&planner{spec: a}).serializedUnit(c, s))
	if !slices.EqualFunc(portable, stored, func(e chain.Entry, id string) bool { return e.ID() == id }) {
		return fmt.Errorf("zarr-python cannot undo its codecs in the order %s", strings.Join(stored, " > "))
	}
	return nil
}
