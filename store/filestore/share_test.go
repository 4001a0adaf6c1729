package filestore

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func wantHeld(t *testing.T, s *Store, key string) {
	t.Helper()
	brief, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if err := s.Drain(brief, key); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("Drain of a key that is held gives %v", err)
	}
}

func TestDrainWaitsForOtherProcesses(t *testing.T) {
	s := open(t, t.TempDir())
	killed, polite := spawn(t, s, "share", "a/k"), spawn(t, s, "share", "a/k")
	wantHeld(t, open(t, s.root+"/a"), "k")
	must(t, polite.stdin.Close())
	must(t, polite.Wait())
	wantHeld(t, s, "a/k")

	drained := make(chan error)
	go func() { drained <- s.Drain(t.Context(), "a/k") }()
	killed.kill(t)
	must(t, <-drained)
	wantFiles(t, s, "")
}

func TestShareClearsWhatAKilledHolderLeft(t *testing.T) {
	s := open(t, t.TempDir())
	spawn(t, s, "share", "a/k").kill(t)
	release, err := s.Share(t.Context(), "a/k")
	must(t, err)
	wantFiles(t, s, "a a/"+sharePrefix+"0.k")
	release()
	wantFiles(t, s, "")
}

func TestSharesLeaveNoFolder(t *testing.T) {
	top := open(t, t.TempDir())
	s, key := open(t, top.root+"/not/yet"), "a/"+strings.Repeat("n", maxName)
	must(t, s.Drain(t.Context(), key))
	wantFiles(t, top, "")
	release, err := s.Share(t.Context(), key)
	must(t, err)
	wantHeld(t, s, key)
	release()
	release()
	wantFiles(t, top, "")
}

func TestSharingTakesFewSteps(t *testing.T) {
	s := open(t, t.TempDir())
	put(t, s, "a/k", "x")
	other, err := s.Share(t.Context(), "a/k")
	must(t, err)
	defer other()
	var steps []string
	release, err := watch(s, func(op string) error { steps = append(steps, op); return nil }).Share(t.Context(), "a/k")
	must(t, err)
	release()
	if got := strings.Join(steps, " "); got != "open lstat lstat remove lstat" {
		t.Errorf("the steps are %q", got)
	}
}

// The holders follow the protocol of writers: join, and then look whether the way is barred.
func TestNoHolderOutlastsADrain(t *testing.T) {
	root := t.TempDir()
	var barred, done atomic.Bool
	var inside atomic.Int32
	var all sync.WaitGroup
	for range 4 {
		s := open(t, root, NoSync())
		all.Go(func() {
			for !done.Load() {
				release, err := s.Share(t.Context(), "a/k")
				if err != nil {
					t.Error(err)
					return
				}
				if !barred.Load() {
					inside.Add(1)
					time.Sleep(200 * time.Microsecond)
					inside.Add(-1)
				}
				release()
			}
		})
	}
	s := open(t, root)
	for range 100 {
		time.Sleep(300 * time.Microsecond)
		barred.Store(true)
		if err := s.Drain(t.Context(), "a/k"); err != nil || inside.Load() > 0 {
			t.Errorf("Drain gives %v, with %d holders at work", err, inside.Load())
		}
		barred.Store(false)
	}
	done.Store(true)
	all.Wait()
	wantFiles(t, s, "")
}
