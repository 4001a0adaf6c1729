package filestore

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/zarr/zarr/store"
)

// spliced is a value that writes itself by copying each of its pieces.
type spliced struct {
	*bytes.Reader
	pieces []io.Reader
}

func (v spliced) WriteTo(w io.Writer) (int64, error) {
	var written int64
	for _, piece := range v.pieces {
		n, err := io.Copy(w, piece)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}

func openBody(t *testing.T, s *Store, key string) io.ReaderAt {
	t.Helper()
	got, err := s.Get(t.Context(), key, store.GetOptions{})
	must(t, err)
	t.Cleanup(func() { got.Body.Close() })
	return got.Body.(io.ReaderAt)
}

func TestPutTakesRangesOfTheObjectThatItReplaces(t *testing.T) {
	old := make([]byte, 2*longSection)
	_, _ = rand.NewChaCha8([32]byte{}).Read(old)
	for _, opts := range [][]Option{nil, {Confined()}} {
		s := open(t, t.TempDir(), opts...)
		put(t, s, "k", string(old))
		body := openBody(t, s, "k")
		var want []byte
		var pieces []io.Reader
		for i, n := range []int{0, 1, gatherSize - 1, 7, largePiece - 1, largePiece, gatherSize, 2*gatherSize + 1, longSection, longSection + 5, 3} {
			want = append(append(want, old[i:][:n]...), old[2*i:][:n]...)
			pieces = append(pieces, io.NewSectionReader(body, int64(i), int64(n)), bytes.NewReader(old[2*i:][:n]))
		}
		must(t, s.Put(t.Context(), "k", spliced{bytes.NewReader(want), pieces}, store.Condition{}))
		if content(t, s, "k") != string(want) {
			t.Error("the new object is not its pieces")
		}
	}
}

func TestPutRefusesARangeThatEndsEarly(t *testing.T) {
	s := open(t, t.TempDir())
	put(t, s, "k", "old")
	for _, n := range []int64{4, longSection} {
		value := spliced{bytes.NewReader(make([]byte, n)), []io.Reader{io.NewSectionReader(openBody(t, s, "k"), 0, n)}}
		if err := s.Put(t.Context(), "k", value, store.Condition{}); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("got %v", err)
		}
	}
	if got := content(t, s, "k"); got != "old" {
		t.Errorf("the object is now %q", got)
	}
}
