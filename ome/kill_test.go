package ome_test

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/testkit/hookstore"
	"github.com/zarr/zarr/ome"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/filestore"
	"github.com/zarr/zarr/store/memstore"
)

// killedSpec has three levels that halve z, odd lengths, and shards that take several frames of each channel.
func killedSpec(format int) ome.Spec {
	spec := specOf("tczyx", 0, 2, 5, 21, 18)
	spec.Format, spec.Levels, spec.Order, spec.ChunkShape = format, 3, []string{"t", "z", "c"}, []int64{1, 1, 1, 16, 16}
	if format == 3 {
		spec.ShardShape = []int64{1, 1, 4, 32, 32}
	}
	return spec
}

// checkSurvivor fails unless what a kill has left is an image with the frames that were safe.
func checkSurvivor(t testing.TB, m *ome.Image, spec ome.Spec, safe int64) error {
	recorded, unfinished := m.Unfinished()
	if unfinished && recorded < safe {
		return fmt.Errorf("the image says that %d frames are safe, and the stream said %d", recorded, safe)
	}
	return cmp.Or(checkShapes(m), checkFrames(t, m, spec, max(safe, recorded), false))
}

func TestEveryChangeLeavesAnImageWithTheSafeFrames(t *testing.T) {
	for _, format := range []int{2, 3} {
		ctx, below, spec := t.Context(), memstore.New(), killedSpec(format)
		must(t, ok(zarr.CreateGroup(ctx, below, "", zarr.GroupSpec{Format: format}))(t).Consolidate(ctx))
		var stream atomic.Pointer[ome.Stream[uint16]]
		var mu sync.Mutex
		var checks int
		where := hookstore.Wrap(below, func(request string, do func() error) error {
			s := stream.Load()
			if s == nil || !strings.HasPrefix(request, "put ") && !strings.HasPrefix(request, "delete ") {
				return do()
			}
			mu.Lock()
			defer mu.Unlock()
			checks++
			for _, from := range [][2]string{{"", "well/image"}, {"well/image", ""}} {
				g, err := zarr.OpenGroup(ctx, store.Sub(below, from[0]), "")
				var m *ome.Image
				if err == nil {
					m, err = ome.OpenIn(ctx, g, from[1])
				}
				if err == nil {
					err = checkSurvivor(t, m, spec, s.Safe())
				}
				if err != nil {
					t.Errorf("v%d, opened at %q before %s: %v", format, from[0], request, err)
				}
			}
			return do()
		})
		s := ok(ome.NewStream[uint16](ctx, where, "well/image", spec))(t)
		stream.Store(s)
		for _, count := range []int64{3, 8} {
			write(t, s, spec, count)
			must(t, s.Flush(ctx))
		}
		must(t, s.Close(ctx))
		if checks < 30 {
			t.Errorf("only %d changes were seen", checks)
		}
	}
}

// TestMain makes the test binary a microscope, which says how many frames are safe until it is killed.
func TestMain(m *testing.M) {
	if os.Getenv("OME_TEST_MICROSCOPE") == "" {
		os.Exit(m.Run())
	}
	format, _ := strconv.Atoi(os.Args[2])
	fmt.Fprintln(os.Stderr, acquire(os.Args[1], killedSpec(format), os.Args[3]))
	os.Exit(1)
}

// acquire says "now" and stalls, once frames are safe, before a request that starts with stallAt.
func acquire(folder string, spec ome.Spec, stallAt string) error {
	files, err := filestore.Open(folder)
	if err != nil {
		return err
	}
	var armed atomic.Bool
	ctx, where := context.Background(), hookstore.Wrap(files, func(request string, do func() error) error {
		if armed.Load() && strings.HasPrefix(request, stallAt) {
			fmt.Println("now")
			time.Sleep(time.Hour)
		}
		return do()
	})
	s, err := ome.NewStream[uint16](ctx, where, "", spec, zarr.WithMemory(4<<20))
	for ; err == nil; time.Sleep(5 * time.Millisecond) {
		safe := s.Safe() // it grows in the background, and only a number that was printed may arm the stall
		if _, err := fmt.Println(safe); err != nil {
			return err
		}
		armed.Store(safe > 0)
		err = s.Write(ctx, frameOf(spec, s.Frames()))
	}
	return err
}

// killed returns the folder of an acquisition that was killed at a request, and the frames that it called safe.
func killed(t *testing.T, format int, at string) (folder string, safe int64) {
	folder = t.TempDir()
	cmd := exec.CommandContext(t.Context(), ok(os.Executable())(t), folder, strconv.Itoa(format), at)
	cmd.Env, cmd.Stderr = append(os.Environ(), "OME_TEST_MICROSCOPE=1"), os.Stderr
	lines := bufio.NewScanner(ok(cmd.StdoutPipe())(t))
	must(t, cmd.Start())
	var sent bool
	for lines.Scan() {
		if n, err := strconv.ParseInt(lines.Text(), 10, 64); err == nil {
			safe = n
		}
		if !sent && (lines.Text() == "now" || at == "anywhere" && safe > 25) {
			must(t, cmd.Process.Kill())
			sent = true
		}
	}
	if err := cmd.Wait(); !sent || safe == 0 {
		t.Fatalf("v%d: the microscope was to be killed at %q, and ended with %d safe frames: %v", format, at, safe, err)
	}
	return folder, safe
}

func TestAKilledProcessLeavesWhatItCalledSafe(t *testing.T) {
	t.Parallel()
	var folders []string
	var safe []int64
	for format, points := range map[int][]string{
		3: {"anywhere", "put 0/c/", "put 2/zarr.json", "put 0/zarr.json", "put zarr.json", "delete .gozarr-append.json"},
		2: {"anywhere", "put 0/.zarray", "put .zmetadata", "put .zattrs"},
	} {
		for _, at := range points {
			folder, frames := killed(t, format, at)
			folders, safe = append(folders, folder), append(safe, frames)
		}
	}
	spec := killedSpec(3)
	t.Run("Python", func(t *testing.T) {
		for i, m := range inPython(t, folders...) {
			must(t, checkValues(m.Finest, []int64{int64(len(m.Finest)) / (2 * 5 * 21 * 18), 2, 5, 21, 18}, spec, safe[i], false))
			if n := m.Shapes[0][0]; !reflect.DeepEqual(m.Shapes, [][]int64{{n, 2, 5, 21, 18}, {n, 2, 3, 11, 9}, {n, 2, 2, 6, 5}}) {
				t.Errorf("the levels have the shapes %v", m.Shapes)
			}
		}
	})
	for i, folder := range folders {
		ctx, where := t.Context(), ok(filestore.Open(folder))(t)
		m := ok(ome.Open(ctx, where, ""))(t)
		must(t, checkSurvivor(t, m, spec, safe[i]))
		if _, unfinished := m.Unfinished(); !unfinished {
			t.Error("the image passes for finished")
		}
		// Consolidating finishes or undoes a step in the levels' own documents.
		must(t, m.Group.Consolidate(ctx))
		must(t, checkSurvivor(t, ok(ome.Open(ctx, where, "", zarr.WithConsolidated(zarr.ConsolidatedIgnore)))(t), spec, safe[i]))
	}
}
