package rivals

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/testserver"
	"github.com/zarr/zarr/location"
	"github.com/zarr/zarr/store"
)

// The tests of this file start the test binary again, as a writer with a job.
const (
	jobVariable     = "ZARR_TEST_JOB"
	noFlockVariable = "ZARR_TEST_NO_FLOCK" // lists the writers, by digit, for which flock fails
)

const cell = 16 // elements that one write sets to one value

func TestMain(m *testing.M) {
	if job := os.Getenv(jobVariable); job == "" {
		m.Run()
	} else if err := work(context.Background(), job); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func work(ctx context.Context, job string) error {
	var kind, where string
	var first, step, end int64
	if _, err := fmt.Sscanf(job, "%s %q %d %d %d", &kind, &where, &first, &step, &end); err != nil {
		return err
	}
	loc, err := location.Open(ctx, where)
	if err != nil {
		return err
	}
	a, err := zarr.OpenArray(ctx, loc.Store, "a")
	for i := first; i < end && err == nil; i += step {
		values := slices.Repeat([]int64{i + 1}, cell)
		switch kind {
		case "cells":
			err = zarr.Write(ctx, a, values, zarr.At(i))
		case "attributes":
			err = a.UpdateAttributes(ctx, map[string]any{fmt.Sprint(i): i})
		case "append":
			for _, err = zarr.Append(ctx, a, 0, values); errors.Is(err, zarr.ErrClash) && underLeases(loc.Store); {
				time.Sleep(20 * time.Millisecond)
				_, err = zarr.Append(ctx, a, 0, values)
			}
		case "overwrite":
			err = zarr.Write(ctx, a, slices.Repeat(values, int(a.Shape()[0])))
			fmt.Println(i)
		}
	}
	return err
}

// underLeases reports whether any of the writers has no locks, so that they do not take turns.
func underLeases(s store.Store) bool {
	return !s.Capabilities().Lock || os.Getenv(noFlockVariable) != ""
}

func writer(t *testing.T, kind, where string, first, step, end int) *exec.Cmd {
	args := []string{os.Args[0]}
	if strings.Contains(os.Getenv(noFlockVariable), strconv.Itoa(first)) {
		args = []string{"strace", "-f", "-qq", "--seccomp-bpf", "-o", os.DevNull, "-e", "trace=flock", "-e", "inject=flock:error=ENOSYS", os.Args[0]}
	}
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Env, cmd.Stderr = append(os.Environ(), fmt.Sprintf("%s=%s %q %d %d %d", jobVariable, kind, where, first, step, end)), os.Stderr
	return cmd
}

// race shares jobs among processes, and calls watch until they are done.
func race(t *testing.T, kind, where string, processes, jobs int, watch func()) {
	var writers errgroup.Group
	for p := range processes {
		writers.Go(writer(t, kind, where, p, processes, jobs).Run)
	}
	done := make(chan error, 1)
	go func() { done <- writers.Wait() }()
	for {
		select {
		case err := <-done:
			check(t, err)
			return
		case <-time.After(10 * time.Millisecond):
			watch()
		}
	}
}

// shared creates a consolidated group with the array "a" of the given rows.
func shared(t *testing.T, where string, spec zarr.ArraySpec, rows int) (store.Store, *zarr.Array) {
	s := ok(location.Open(t.Context(), where))(t).Store
	spec.Shape, spec.ChunkShape, spec.DataType = []int64{int64(rows), cell}, []int64{1, cell}, dtype.Int64
	a := ok(zarr.CreateArray(t.Context(), s, "a", spec))(t)
	check(t, ok(zarr.OpenGroup(t.Context(), s, ""))(t).Consolidate(t.Context()))
	return s, a
}

// rows returns the one value of each row, and fails if a row is torn.
func rows(t *testing.T, a *zarr.Array, where ...zarr.Index) (values []int32) {
	for row := range slices.Chunk(ok(zarr.Read[int64](t.Context(), a, where...))(t), cell) {
		equal(t, row, slices.Repeat(row[:1], cell))
		values = append(values, int32(row[0]))
	}
	return values
}

func TestRivalProcessesLoseNothing(t *testing.T) {
	t.Run("files", func(t *testing.T) { rivals(t, t.TempDir(), 8, 2000, 48) })
	for name, writers := range map[string]string{"files without flock": "01234567", "files with flock for some": "0246"} {
		t.Run(name, func(t *testing.T) {
			if _, err := exec.LookPath("strace"); err != nil {
				testkit.Missing(t, "strace is not installed")
			}
			t.Setenv(noFlockVariable, writers)
			rivals(t, t.TempDir(), 8, 400, 48)
		})
	}
	t.Run("ETags without quotes", func(t *testing.T) {
		server := testserver.MockS3(t, testserver.Quirks{UnquotedETags: true})
		server.Setenv(t)
		rivals(t, server.URL, 8, 160, 16)
	})
	for name, start := range map[string]func(testing.TB) *testserver.Server{"S3": testserver.S3, "GCS": testserver.GCS, "Azure": testserver.Azure} {
		t.Run(name, func(t *testing.T) {
			server := start(t)
			server.Setenv(t)
			rivals(t, server.URL, 4, 80, 12)
		})
	}
}

func TestRivalsAreRefusedWhereConditionsAreIgnored(t *testing.T) {
	server := testserver.MockS3(t, testserver.Quirks{IgnoresIfMatch: true, IgnoresIfNone: true})
	server.Setenv(t)
	shared(t, server.URL, zarr.ArraySpec{ShardShape: []int64{8, cell}}, 8)
	before := server.Objects()
	var writers sync.WaitGroup
	for p := range 8 {
		cmd := writer(t, "cells", server.URL, p, 8, 8)
		cmd.Stderr = nil
		writers.Go(func() {
			if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), "WithUnsafeWrites") {
				t.Errorf("a writer ends with %v and %q", err, out)
			}
		})
	}
	writers.Wait()
	if !maps.Equal(server.Objects(), before) {
		t.Error("the bucket has changed")
	}
}

func rivals(t *testing.T, root string, processes, writes, edits int) {
	ctx := t.Context()
	copied := func(s store.Store) *zarr.Array {
		return ok(zarr.OpenArray(ctx, s, "a", zarr.WithConsolidated(zarr.ConsolidatedRequire)))(t)
	}

	_, a := shared(t, root+"/cells", zarr.ArraySpec{ShardShape: []int64{int64(writes), cell}}, writes)
	race(t, "cells", root+"/cells", processes, writes, func() {
		for i, v := range rows(t, a, zarr.Slice(0, zarr.None, 37)) {
			if v != 0 && v != int32(37*i+1) {
				t.Fatalf("row %d holds %d", 37*i, v)
			}
		}
	})
	equal(t, rows(t, a), count(writes))

	for _, format := range []int{2, 3} {
		where := fmt.Sprint(root, "/attributes", format)
		s, a := shared(t, where, zarr.ArraySpec{Format: format}, 1)
		race(t, "attributes", where, processes, edits, func() { check(t, a.Refresh(ctx)) })
		check(t, a.Refresh(ctx))
		equal(t, []int{len(a.Attributes()), len(copied(s).Attributes())}, []int{edits, edits})
	}

	s, a := shared(t, root+"/append", zarr.ArraySpec{ShardShape: []int64{5, cell}}, 0)
	race(t, "append", root+"/append", processes, edits, func() {
		check(t, a.Refresh(ctx))
		if slices.Contains(rows(t, a), 0) {
			t.Fatal("the shape appeared before the values")
		}
	})
	equal(t, slices.Sorted(slices.Values(rows(t, copied(s)))), count(edits))
}

func TestAKilledWriterLeavesEachObjectOldOrNew(t *testing.T) {
	dir := t.TempDir()
	s, a := shared(t, dir, zarr.ArraySpec{ShardShape: []int64{100, cell}}, 800)
	for attempt := range 10 {
		cmd := writer(t, "overwrite", dir, 0, 1, 1<<30)
		out := ok(cmd.StdoutPipe())(t)
		check(t, cmd.Start())
		ok(bufio.NewReader(out).ReadString('\n'))(t) // it has written everything once
		time.Sleep(time.Duration(attempt) * 700 * time.Microsecond)
		check(t, cmd.Process.Kill())
		_ = cmd.Wait() // it reports the kill
		for shard := range slices.Chunk(rows(t, a), 100) {
			equal(t, shard, slices.Repeat([]int32{max(shard[0], 1)}, 100))
		}
		objects := 0
		for _, err := range s.List(t.Context(), "", store.ListOptions{Recursive: true}) {
			check(t, err)
			objects++
		}
		equal(t, []int{objects}, []int{2 + 8})
	}
	check(t, zarr.Write(t.Context(), a, slices.Repeat([]int64{-1}, 800*cell)))
	equal(t, ok(filepath.Glob(filepath.Join(dir, "a/c/*/.*")))(t), nil)
}
