package filestore

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/zarr/zarr/store"
)

const (
	writers = 8
	rounds  = 250
)

// TestMain lets the test binary act as another process that uses a store.
func TestMain(m *testing.M) {
	root := os.Getenv("FILESTORE_CHILD")
	if root == "" {
		os.Exit(m.Run())
	}
	if err := child(context.Background(), root, os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func child(ctx context.Context, root, role, argument string) error {
	s, err := Open(root)
	if err != nil {
		return err
	}
	n, _ := strconv.Atoi(argument)
	s.tested.Store(role != "count") // the other roles count the steps of a change
	switch os.Getenv("FILESTORE_NO_LOCKS") {
	case "true":
		s.noLocks.Store(true)
	case "some":
		if n%2 == 0 {
			withoutLocks(s)
		}
	}
	wait := func() {
		fmt.Println("waiting")
		_, _ = io.Copy(io.Discard, os.Stdin)
	}
	switch role {
	case "count":
		s.noSync = true
		wait()
		return count(ctx, s, n)
	case "lock", "share":
		take := s.Lock
		if role == "share" {
			take = s.Share
		}
		unlock, err := take(ctx, argument)
		if err == nil {
			wait()
			unlock()
		}
		return err
	}
	for _, c := range changes() {
		if c.name == role {
			err = c.apply(ctx, watch(s, func(string) error {
				n--
				if n == 0 {
					wait()
				}
				return nil
			}))
		}
	}
	return err
}

type process struct {
	*exec.Cmd
	stdin io.Closer
}

// spawn returns a child once it waits for its input to close, or nil if it ends first.
func spawn(t *testing.T, s *Store, role string, argument any) *process {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), self, role, fmt.Sprint(argument))
	cmd.Env, cmd.Stderr = append(os.Environ(), "FILESTORE_CHILD="+s.root, "GORACE=atexit_sleep_ms=0"), os.Stderr
	stdin, err := cmd.StdinPipe()
	must(t, err)
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	if !bufio.NewScanner(stdout).Scan() {
		must(t, cmd.Wait())
		return nil
	}
	return &process{cmd, stdin}
}

func (p *process) kill(t *testing.T) {
	t.Helper()
	must(t, p.Process.Kill())
	if p.Wait() == nil {
		t.Fatal("the process ended by itself")
	}
}

// counters returns a counter for each writer. The file repeats them, so that a mixture shows.
func counters(ctx context.Context, s *Store) ([]byte, store.Condition, error) {
	o, err := s.Get(ctx, "a/shard", store.GetOptions{})
	if errors.Is(err, fs.ErrNotExist) {
		return make([]byte, writers), store.Condition{Absent: true}, nil
	} else if err != nil {
		return nil, store.Condition{}, err
	}
	defer o.Body.Close()
	data, err := io.ReadAll(o.Body)
	if err != nil || len(data) < writers || string(data) != strings.Repeat(string(data[:writers]), 1000) {
		return nil, store.Condition{}, errors.Join(err, errors.New("the object is torn"))
	}
	return data[:writers], store.Condition{Version: o.Version}, nil
}

func count(ctx context.Context, s *Store, writer int) error {
	for done := 0; done < rounds; {
		cells, cond, err := counters(ctx, s)
		if err != nil {
			return err
		}
		cells[writer]++
		if err = s.Put(ctx, "a/shard", strings.NewReader(strings.Repeat(string(cells), 1000)), cond); err == nil {
			done++
		} else if !errors.Is(err, store.ErrChanged) {
			return err
		}
	}
	return nil
}

func TestProcessesLoseNoUpdate(t *testing.T) {
	for _, noLocks := range []string{"false", "true", "some"} {
		t.Run("no locks="+noLocks, func(t *testing.T) {
			t.Setenv("FILESTORE_NO_LOCKS", noLocks)
			raceProcesses(t)
		})
	}
}

func raceProcesses(t *testing.T) {
	s := open(t, t.TempDir())
	var children []*process
	for writer := range writers {
		children = append(children, spawn(t, s, "count", writer))
	}
	ended := make(chan error, writers)
	for _, p := range children {
		must(t, p.stdin.Close())
		go func() { ended <- p.Wait() }()
	}
	for running := writers; running > 0; {
		select {
		case err := <-ended:
			must(t, err)
			running--
		case <-time.After(100 * time.Microsecond):
			_, _, err := counters(t.Context(), s)
			must(t, err)
		}
	}
	cells, _, err := counters(t.Context(), s)
	must(t, err)
	for writer, n := range cells {
		if n != rounds {
			t.Errorf("writer %d has %d of its %d updates", writer, n, rounds)
		}
	}
	wantFiles(t, s, "a a/shard")
}

func TestAWriterIsKilledAtEachStep(t *testing.T) {
	for _, c := range changes() {
		t.Run(c.name, func(t *testing.T) {
			outcomes := map[string]bool{}
			for step, killed := 1, true; killed; step++ {
				s := c.prepare(t)
				p := spawn(t, s, c.name, step)
				killed = p != nil
				if killed {
					p.kill(t)
				}
				outcomes[c.check(t, s, fmt.Sprint("step ", step))] = true
			}
			if len(outcomes) != 2 {
				t.Errorf("the outcomes are %v, want both old and new", outcomes)
			}
		})
	}
}

func TestDeleteRemovesWhatAKilledWriterLeft(t *testing.T) {
	s := open(t, t.TempDir())
	must(t, os.MkdirAll(s.root+"/a/b", 0o777))
	spawn(t, s, "create", 2).kill(t)
	wantFiles(t, s, "a a/b a/b/"+putPrefix+"k")
	must(t, s.Delete(t.Context(), "a/b/k", store.Condition{}))
	wantFiles(t, s, "")
}

func TestALockDiesWithItsProcess(t *testing.T) {
	s := open(t, t.TempDir())
	holder := spawn(t, s, "lock", "a/k")

	// A store that is opened further down meets the same lock.
	brief, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := open(t, s.root+"/a").Lock(brief, "k"); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("Lock of a lock that is held gives %v", err)
	}

	holder.kill(t)
	if listed := keys(t, s, false) + keys(t, s, true); listed != "" {
		t.Errorf("the listings show %q", listed)
	}
	unlock, err := s.Lock(t.Context(), "a/k")
	must(t, err)
	unlock()
	wantFiles(t, s, "")
}
