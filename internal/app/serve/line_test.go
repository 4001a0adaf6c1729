package serve

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
)

// yearOfMaps returns a store with an array of that size, whose chunks are not stored.
func yearOfMaps(t *testing.T) *spy {
	st := &spy{Store: memstore.New()}
	create[float32](t, st, "", zarr.ArraySpec{Shape: []int64{365, 721, 1440}, ChunkShape: []int64{1, 721, 1440}, DataType: dtype.Float32, Fill: 7})
	return st
}

const (
	firstMap = "start=0,0,0&count=1,10,10&step=1,1,1"
	restFrom = "piece?start=%d,300,700&count=%d,1,1&step=1,1,1"
)

func TestLineComesInPiecesAndLeavesTheCacheAlone(t *testing.T) {
	st := yearOfMaps(t)
	s := start(t, st, Config{})
	s.numbers(firstMap)
	chunks := func() []string {
		return slices.DeleteFunc(st.take(), func(get string) bool { return !strings.HasPrefix(get, "c/") })
	}
	chunks()
	for day := int64(0); day < 365; {
		f, values := s.frame(fmt.Sprintf(restFrom, day, 365-day))
		count := min(8, 365-day) // that many maps are 32 MiB
		if gets := chunks(); f.Start[0] != day || int64(len(gets)) != count || int64(strings.Count(values, "7")) != count {
			t.Fatalf("the piece from day %d is %s from %v, after %d requests", day, values, f.Start, len(gets))
		}
		day += count
	}
	if s.numbers(firstMap); len(chunks()) > 0 {
		t.Error("the line has pushed the map out of the cache")
	}
}

func TestMapDoesNotWaitForALine(t *testing.T) {
	st, stuck := yearOfMaps(t), make(chan struct{}, 365)
	st.instead = func(ctx context.Context, key string) (*store.Object, error) {
		if strings.HasPrefix(key, "c/") && key != "c/0/0/0" {
			stuck <- struct{}{}
			<-ctx.Done()
		}
		return nil, ctx.Err()
	}
	s := start(t, st, Config{Options: []zarr.Option{zarr.WithConcurrency(2)}})
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	go func() { _, _ = s.try(ctx, "GET", "/api/"+fmt.Sprintf(restFrom, 1, 364)) }()
	<-stuck
	<-stuck
	if _, got := s.numbers(firstMap); strings.Count(got, "7") != 100 {
		t.Errorf("the map is %s", got)
	}
}
