package filestore

import (
	"context"
	"errors"
	"io/fs"
	"strconv"
	"time"

	"github.com/zarr/zarr/internal/stores/retry"
	"github.com/zarr/zarr/store"
)

// coarsestTick is the step of FAT's clock.
const coarsestTick = 2 * time.Second

var errNoClock = errors.New("the file system does not keep modification times, so a change could go unnoticed")

// versionOf is unique among this store's writes by the time alone, which stamp
// sees to. The size and the file number notice more of what other programs do.
func versionOf(info fs.FileInfo) store.Version {
	text := make([]byte, 0, 48)
	text = append(strconv.AppendInt(text, info.ModTime().UnixNano(), 36), '-')
	text = append(strconv.AppendInt(text, info.Size(), 36), '-')
	if info.ModTime().Nanosecond() == 0 {
		// An archive may have set this time, and reproducible ones give all files the same. The time
		// of the last change cannot be set. It is not always taken, since chmod and ln move it too.
		text = append(strconv.AppendInt(text, changeTime(info), 36), '-')
	}
	return store.Version(strconv.AppendUint(text, fileNumber(info), 36))
}

// stamp gives a new file a time strictly after that of old, which may be nil.
// Left alone, quick writes would share a tick of the kernel's clock, and file
// numbers are reused at once, so a version could come back.
func (s *Store) stamp(ctx context.Context, held *lockedFile, old fs.FileInfo) error {
	now := time.Now().Round(0)
	if old == nil {
		_ = s.disk.SetModTime(held.file, held.name, now) // any time is later than none
		return nil
	}
	for _, step := range [...]time.Duration{time.Microsecond, 10 * time.Millisecond, time.Second, coarsestTick} {
		t := old.ModTime().Add(step)
		if now.After(t) {
			t = now
		}
		if s.disk.SetModTime(held.file, held.name, t) != nil {
			// Some mounts let nobody set times. Wait for their clock and touch the file.
			if err := retry.Sleep(ctx, min(time.Until(t), step)); err != nil {
				return err
			}
			if info, err := held.file.Stat(); err == nil {
				_ = held.file.Truncate(info.Size())
			}
		}
		kept, err := held.file.Stat()
		if err != nil || kept.ModTime().After(old.ModTime()) {
			return err
		}
	}
	return errNoClock
}

// outlive waits, before a file is deleted, until a coarse clock has passed its
// time. Otherwise a file created next could get the same version.
func outlive(ctx context.Context, old fs.FileInfo) error {
	var tick time.Duration
	switch fraction := time.Duration(old.ModTime().Nanosecond()); {
	case fraction == 0:
		tick = coarsestTick
	case fraction%(10*time.Millisecond) == 0:
		tick = 10 * time.Millisecond
	default:
		return nil
	}
	return retry.Sleep(ctx, min(time.Until(old.ModTime().Add(tick)), 2*tick))
}
