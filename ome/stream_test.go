package ome_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/testkit/hookstore"
	"github.com/zarr/zarr/internal/testkit/proptest"
	"github.com/zarr/zarr/ome"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

// anySpec returns a small image, and the most frames that it takes.
func anySpec(d proptest.Dice) (spec ome.Spec, frames int64) {
	names := []string{"yx", "tyx", "zyx", "cyx", "czyx", "tzyx", "tcyx", "tczyx"}[d.IntN(8)]
	spec, frames = specOf(names, make([]int64, len(names))...), 1
	spec.Format, spec.Levels = 3-d.IntN(2), 1+d.IntN(4)
	for i := range spec.Axes {
		a := &spec.Axes[i]
		a.Length = d.Between(1, map[string]int64{"t": 3, "c": 3, "z": 9, "y": 12, "x": 8}[a.Name])
		switch a.Name {
		case "z":
			a.Spacing = []float64{1, 2, 0.5, 30}[d.IntN(4)]
		case "x":
			a.Length += 8
		}
		if i < len(names)-2 {
			frames *= a.Length
		}
		spec.ChunkShape = append(spec.ChunkShape, d.Between(1, 3)+int64(4*strings.Count("yx", a.Name)))
		spec.ShardShape = append(spec.ShardShape, spec.ChunkShape[i]*d.Between(1, 3))
	}
	if spec.Format == 2 || d.OneIn(3) {
		spec.ShardShape = nil
	}
	if d.OneIn(4) {
		spec.ChunkShape = nil
	}
	if !d.OneIn(4) {
		spec.Compressors = []codec.Config{}
	}
	for i, axis := range d.Perm(len(names) - 2) {
		spec.Order = append(spec.Order, names[axis:axis+1])
		if i == 0 && names[axis] != 'c' && d.OneIn(2) {
			spec.Axes[axis].Length = 0
		}
	}
	return spec, frames
}

// A bucket is a store that is far away, and has no locks.
type bucket struct{ store.Store }

func (b bucket) Capabilities() store.Capabilities {
	c := b.Store.Capabilities()
	c.Local, c.Lock = false, false
	return c
}

func TestEveryLayoutAndOrderGivesTheSameLevels(t *testing.T) {
	proptest.Check(t, 120, func(t *proptest.T) {
		ctx, where := t.Context(), store.Store(memstore.New())
		if t.OneIn(4) {
			where = bucket{where}
		}
		spec, frames := anySpec(t.Dice)
		t.Logf("%+v", spec)
		s := ok(ome.NewStream[uint16](ctx, where, "image", spec))(t)
		defer s.Close(ctx)
		if t.OneIn(2) {
			frames = t.Between(0, frames)
		}
		for range t.IntN(4) {
			write(t, s, spec, t.Between(0, frames-s.Frames()))
			must(t, s.Flush(ctx))
			if s.Safe() != s.Frames() {
				t.Fatalf("%d of %d frames are safe after a flush", s.Safe(), s.Frames())
			}
			checkImage(t, ok(ome.Open(ctx, where, "image"))(t), spec, s.Frames())
		}
		write(t, s, spec, frames-s.Frames())
		must(t, s.Close(ctx))
		m := ok(ome.Open(ctx, where, "image"))(t)
		checkImage(t, m, spec, frames)

		shape := m.Levels[0].Array.Shape()
		planes := int64(nd.Whole(shape[:len(shape)-2]).Len())
		if got, unfinished := m.Unfinished(); unfinished != (planes > frames) || unfinished && got != frames {
			t.Fatalf("Unfinished gives %d, %v for %d frames in the shape %v", got, unfinished, frames, shape)
		}
	})
}

func TestTheLevelsAreThoseOfACopy(t *testing.T) {
	ctx, where, spec := t.Context(), memstore.New(), specOf("tczyx", 0, 2, 7, 37, 50)
	spec.ChunkShape, spec.Axes[2].Spacing, spec.Axes[4].Origin = []int64{1, 1, 2, 8, 8}, 2.5, 7
	s := ok(ome.NewStream[uint16](ctx, where, "stream", spec))(t)
	write(t, s, spec, 17)
	must(t, s.Close(ctx))
	streamed := ok(ome.Open(ctx, where, "stream"))(t)
	must(t, transfer.Copy(ctx, &streamed.Group.Node, where, "copy", transfer.Options{Levels: transfer.AutoLevels}))
	describe := func(m *ome.Image) (levels []any) {
		for _, l := range m.Levels {
			levels = append(levels, l.Array.Shape(), l.Scale, l.Translation, ok(zarr.Read[uint16](ctx, l.Array))(t))
		}
		return levels
	}
	if copied := ok(ome.Open(ctx, where, "copy"))(t); len(streamed.Levels) != 4 || !reflect.DeepEqual(describe(streamed), describe(copied)) {
		t.Errorf("the stream has the levels %v, and the copy %v, or their values differ", streamed.Levels, copied.Levels)
	}
}

func isChunk(request string) bool {
	return strings.HasPrefix(request, "put ") && strings.Contains(request, "/c/")
}

// plain is a spec without a compressor, whose pooled state could not leave a test on a fake clock.
func plain(names string, lengths ...int64) ome.Spec {
	spec := specOf(names, lengths...)
	spec.Compressors, spec.Levels = []codec.Config{}, 2
	return spec
}

// The tests on a fake clock also fail if a goroutine is left.

func TestEachShardIsStoredOnceAsItFills(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		var puts []string
		where := hookstore.Wrap(memstore.New(), func(request string, do func() error) error {
			if isChunk(request) {
				mu.Lock()
				puts = append(puts, strings.TrimPrefix(request, "put "))
				mu.Unlock()
			}
			return do()
		})
		spec := plain("tczyx", 0, 2, 6, 8, 8)
		spec.ChunkShape, spec.ShardShape = []int64{1, 1, 1, 4, 4}, []int64{1, 1, 4, 8, 8}
		s := ok(ome.NewStream[uint16](t.Context(), where, "", spec))(t)
		for _, step := range []struct {
			frames, safe int64
			puts         string
		}{
			{3, 0, ""},
			{1, 4, "0/c/0/0/0/0/0 1/c/0/0/0/0/0"},
			{3, 6, "0/c/0/0/1/0/0 1/c/0/0/1/0/0"},
			{6, 12, "0/c/0/1/0/0/0 0/c/0/1/1/0/0 1/c/0/1/0/0/0 1/c/0/1/1/0/0"},
		} {
			write(t, s, spec, step.frames)
			time.Sleep(3 * time.Second)
			mu.Lock()
			slices.Sort(puts)
			if got := strings.Join(puts, " "); got != step.puts || s.Safe() != step.safe {
				t.Errorf("after %d frames, %d are safe and %q is stored; want %d and %q", s.Frames(), s.Safe(), got, step.safe, step.puts)
			}
			puts = nil
			mu.Unlock()
		}
		// A time point that has no safe frame does not show.
		checkImage(t, ok(ome.Open(t.Context(), where, ""))(t), spec, 12)
		must(t, s.Close(t.Context()))
		checkImage(t, ok(ome.Open(t.Context(), where, ""))(t), spec, 13)
	})
}

func TestDefaultLayouts(t *testing.T) {
	channelsFirst := specOf("tczyx", 0, 4, 100, 512, 512)
	channelsFirst.Order = []string{"t", "z", "c"}
	for _, c := range []struct {
		spec ome.Spec
		want string
	}{
		{specOf("tczyx", 0, 2, 16, 2048, 2048), "3 levels, chunks [1 1 1 512 512], shards [1 1 1 2048 2048]"},
		{specOf("tzyx", 0, 100, 1000, 1000), "2 levels, chunks [1 1 512 512], shards [1 4 1024 1024]"},
		{channelsFirst, "1 levels, chunks [1 1 1 512 512], shards [1 1 4 512 512]"},
		{specOf("tyx", 0, 1024, 1024), "2 levels, chunks [1 512 512], shards [1 1024 1024]"},
		{specOf("tyx", 0, 64, 64), "1 levels, chunks [1 64 64], shards [64 64 64]"},
	} {
		where := memstore.New()
		must(t, ok(ome.NewStream[uint16](t.Context(), where, "", c.spec))(t).Close(t.Context()))
		m := ok(ome.Open(t.Context(), where, ""))(t)
		in := m.Levels[0].Array.Inspect()
		if got := fmt.Sprintf("%d levels, chunks %v, shards %v", len(m.Levels), in.ChunkShape, in.ShardShape); got != c.want {
			t.Errorf("%v: %s, want %s", c.spec.Axes, got, c.want)
		}
	}
}

func TestASlowStoreHoldsTheCameraBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const memory, frameBytes = 4 << 20, 2 * 256 * 256
		open := make(chan struct{})
		where := hookstore.Wrap(memstore.New(), func(request string, do func() error) error {
			if isChunk(request) {
				<-open
			}
			return do()
		})
		spec := plain("tyx", 0, 256, 256)
		s := ok(ome.NewStream[uint16](t.Context(), where, "", spec, zarr.WithMemory(memory)))(t)
		impatient, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		var err error
		for err == nil && s.Frames()*frameBytes <= memory {
			err = s.Write(impatient, frameOf(spec, s.Frames()))
		}
		if !errors.Is(err, context.DeadlineExceeded) || s.Frames() < 4 || s.Safe() != 0 {
			t.Errorf("%d frames are accepted and %d safe, with the error %v", s.Frames(), s.Safe(), err)
		}
		if err := s.Flush(impatient); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("Flush gives %v", err)
		}
		close(open)
		write(t, s, spec, 40-s.Frames())
		must(t, s.Close(t.Context()))
		checkImage(t, ok(ome.Open(t.Context(), where, ""))(t), spec, 40)
	})
}

var errFull = errors.New("the disk is full")

func TestAFailureInTheBackgroundShowsAtTheNextCallAndLosesNothing(t *testing.T) {
	for _, failing := range []string{"put 1/c/", "put 0/zarr.json", "put zarr.json"} {
		synctest.Test(t, func(t *testing.T) {
			var full atomic.Bool
			ctx, where := t.Context(), hookstore.Wrap(memstore.New(), func(request string, do func() error) error {
				if full.Load() && strings.HasPrefix(request, failing) {
					return errFull
				}
				return do()
			})
			spec := plain("tyx", 0, 6, 6)
			spec.ShardShape = []int64{1, 6, 6}
			s := ok(ome.NewStream[uint16](ctx, where, "", spec))(t)
			write(t, s, spec, 2)
			time.Sleep(3 * time.Second)
			full.Store(true)
			write(t, s, spec, 1)
			time.Sleep(3 * time.Second)
			for _, err := range []error{s.Write(ctx, frameOf(spec, 3)), s.Flush(ctx), s.Close(ctx)} {
				if !errors.Is(err, errFull) || !strings.HasPrefix(err.Error(), "2 of 3 frames are safe: ") {
					t.Errorf("%s: the error is %v", failing, err)
				}
			}
			full.Store(false)
			write(t, s, spec, 2)
			must(t, s.Close(ctx))
			checkImage(t, ok(ome.Open(ctx, where, ""))(t), spec, 5)
		})
	}
}

// stalling is a store whose puts of chunks wait for the end of their context.
type stalling struct {
	store.Store
	stalls atomic.Bool
}

func (s *stalling) Put(ctx context.Context, key string, value store.Value, cond store.Condition) error {
	if s.stalls.Load() && isChunk("put "+key) {
		<-ctx.Done()
		return ctx.Err()
	}
	return s.Store.Put(ctx, key, value, cond)
}

func TestCloseEndsTheBackgroundWithItsContextAndKeepsTheFrames(t *testing.T) {
	for _, again := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			where, spec := &stalling{Store: memstore.New()}, plain("zyx", 0, 6, 6)
			where.stalls.Store(true)
			spec.ChunkShape, spec.ShardShape = []int64{1, 3, 3}, []int64{2, 6, 6}
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			s := ok(ome.NewStream[uint16](ctx, where, "", spec))(t)
			write(t, s, spec, 5)
			if err := s.Close(ctx); !errors.Is(err, context.DeadlineExceeded) || !strings.HasPrefix(err.Error(), "0 of 5 frames are safe") {
				t.Errorf("Close gives %v", err)
			}
			if !again {
				return
			}
			where.stalls.Store(false)
			must(t, s.Close(t.Context()))
			must(t, s.Close(t.Context()))
			checkImage(t, ok(ome.Open(t.Context(), where, ""))(t), spec, 5)
			if err := s.Write(t.Context(), frameOf(spec, 5)); err == nil {
				t.Error("a closed stream takes a frame")
			}
		})
	}
}

func TestAStreamStopsWhenItsImageIsReplaced(t *testing.T) {
	ctx, where, spec := t.Context(), memstore.New(), specOf("tyx", 0, 4, 4)
	s := ok(ome.NewStream[uint16](ctx, where, "a", spec))(t)
	write(t, s, spec, 2)
	must(t, s.Flush(ctx))
	must(t, zarr.Delete(ctx, where, "a"))
	write(t, s, spec, 1)
	if err := s.Flush(ctx); !errors.Is(err, zarr.ErrStale) {
		t.Errorf("after a delete, Flush gives %v", err)
	}
	other := ok(ome.NewStream[uint16](ctx, where, "a", spec))(t)
	if err := s.Flush(ctx); !errors.Is(err, zarr.ErrClash) {
		t.Errorf("in another image, Flush gives %v", err)
	}
	write(t, other, spec, 2)
	must(t, other.Close(ctx))
	must(t, s.Write(ctx, make([]uint16, 16)))
	if err := s.Close(ctx); !errors.Is(err, zarr.ErrClash) {
		t.Errorf("Close gives %v", err)
	}
	checkImage(t, ok(ome.Open(ctx, where, "a"))(t), spec, 2)
}

func TestAnExistingNodeStays(t *testing.T) {
	ctx, where, spec := t.Context(), memstore.New(), specOf("tyx", 0, 4, 4)
	s := ok(ome.NewStream[uint16](ctx, where, "a", spec))(t)
	write(t, s, spec, 2)
	must(t, s.Close(ctx))
	for _, path := range []string{"", "a", "a/0"} {
		if _, err := ome.NewStream[uint16](ctx, where, path, spec); !errors.Is(err, fs.ErrExist) {
			t.Errorf("at %q the error is %v", path, err)
		}
	}
	checkImage(t, ok(ome.Open(ctx, where, "a"))(t), spec, 2)
}

func TestABadSpecIsRefusedBeforeAnythingIsStored(t *testing.T) {
	for want, change := range map[string]func(*ome.Spec){
		"integers or floats":          func(s *ome.Spec) { s.DataType = dtype.String },
		"cannot write the Go type":    func(s *ome.Spec) { s.DataType = dtype.Uint8 },
		"axes [] are not OME-Zarr's":  func(s *ome.Spec) { s.Axes = nil },
		"are not OME-Zarr's":          func(s *ome.Spec) { s.Axes[0].Name, s.Axes[1].Name = "c", "t" },
		"a name of its own":           func(s *ome.Spec) { s.Axes[2].Name = "y" },
		`"z" needs a length`:          func(s *ome.Spec) { s.Axes[2].Length = 0 },
		`"t" needs a length`:          func(s *ome.Spec) { s.Order = []string{"z", "t", "c"} },
		`"x" needs a length`:          func(s *ome.Spec) { s.Axes[4].Length = -1 },
		"too many positions":          func(s *ome.Spec) { s.Axes[2].Length = 1 << 39 },
		"finite, positive spacing":    func(s *ome.Spec) { s.Axes[3].Spacing = math.NaN() },
		"each of the axes":            func(s *ome.Spec) { s.Order = []string{"t", "z"} },
		"1 channels are described":    func(s *ome.Spec) { s.Channels = []ome.Channel{{}} },
		"RRGGBB":                      func(s *ome.Spec) { s.Channels = []ome.Channel{{}, {Color: "red"}} },
		"window of channel 0":         func(s *ome.Spec) { s.Channels = []ome.Channel{{White: math.Inf(1)}, {}} },
		"level 11 is one pixel":       func(s *ome.Spec) { s.Levels = math.MaxInt },
		"cannot have -1 levels":       func(s *ome.Spec) { s.Levels = -1 },
		"the chunk shape [512 512]":   func(s *ome.Spec) { s.ChunkShape = []int64{512, 512} },
		"divide":                      func(s *ome.Spec) { s.ChunkShape, s.ShardShape = []int64{1, 1, 2, 64, 64}, []int64{1, 1, 3, 64, 64} },
		"v2 cannot express shards":    func(s *ome.Spec) { s.Format, s.ShardShape = 2, []int64{1, 1, 1, 2048, 2048} },
		"has to be 2 or 3":            func(s *ome.Spec) { s.Format = 4 },
		"no-such-codec":               func(s *ome.Spec) { s.Compressors = []codec.Config{{Name: "no-such-codec"}} },
		"256.0 MiB: let those span":   func(s *ome.Spec) { s.ShardShape = []int64{2, 1, 1, 2048, 2048} },
		"of 256.0 MiB: raise it with": func(s *ome.Spec) { s.Axes[3].Length, s.Axes[4].Length = 1<<40, 1<<40 },
	} {
		where, spec := memstore.New(), specOf("tczyx", 0, 2, 16, 2048, 2048)
		change(&spec)
		if _, err := ome.NewStream[uint16](t.Context(), where, "a/b", spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
		for entry, err := range where.List(t.Context(), "", store.ListOptions{Recursive: true}) {
			t.Errorf("%s: the store has %q, %v", want, entry.Key, err)
		}
	}
}

func TestFramesOfOtherGoTypes(t *testing.T) {
	ctx, where, spec := t.Context(), memstore.New(), specOf("tyx", 2, 1, 2)
	s := ok(ome.NewStream[byte](ctx, where, "", spec))(t)
	if err := s.Write(ctx, []byte{1, 0, 2, 0}); err == nil || !strings.Contains(err.Error(), "1 by 2 pixels") {
		t.Errorf("raw bytes taken as pixels give %v", err)
	}
	must(t, s.Write(ctx, []byte{1, 2}))
	must(t, s.WriteBytes(ctx, []byte{3, 0, 0, 1}))
	if err := s.Write(ctx, []byte{5, 6}); err == nil || !strings.Contains(err.Error(), "all its 2 frames") {
		t.Errorf("a frame too many gives %v", err)
	}
	must(t, s.Close(ctx))
	if got := ok(zarr.Read[uint16](ctx, ok(zarr.OpenArray(ctx, where, "0"))(t)))(t); !slices.Equal(got, []uint16{1, 2, 3, 256}) {
		t.Errorf("the values are %v", got)
	}
}
