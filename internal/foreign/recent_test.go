package foreign

import (
	"bytes"
	"context"
	"errors"
	"testing"

	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/hookstore"
)

func TestSmallChunksOfFarFilesShareBoundedMemory(t *testing.T) {
	const files, chunk = 12, 20_000
	content := testkit.Noise(3 << 20)
	holder := withGap{testkit.Holding(t, map[string]string{"f": string(content)}), 1 << 20}
	testkit.Must(t, budget.NewPool(4).Each(t.Context(), files, func(int) error {
		f, _, err := OpenFile(t.Context(), holder, "f")
		if err != nil {
			return err
		}
		return budget.NewPool(4).Each(t.Context(), len(content)/chunk, func(i int) error {
			got := make([]byte, chunk)
			if err := f.ReadChunk(t.Context(), got, int64(i*chunk)); err != nil || bytes.Equal(got, content[i*chunk:][:chunk]) {
				return err
			}
			return errors.New("a chunk has other bytes")
		})
	}))
	var held int64
	for _, e := range recent.list {
		held += e.span.Length
	}
	if held == 0 || held > recentBytes {
		t.Errorf("%d bytes are held", held)
	}
}

func TestAFailedRequestIsNotKept(t *testing.T) {
	var failure error
	holder := hookstore.Wrap(testkit.Holding(t, map[string]string{"f": string(make([]byte, 2<<20))}), func(_ string, do func() error) error {
		if failure != nil {
			return failure
		}
		return do()
	})
	f, _, err := OpenFile(t.Context(), withGap{holder, 1 << 20}, "f")
	testkit.Must(t, err)
	for _, failure = range []error{context.Canceled, nil} {
		if err := f.ReadChunk(t.Context(), make([]byte, 8), 3<<19); !errors.Is(err, failure) {
			t.Errorf("got the error %v, want %v", err, failure)
		}
	}
}
