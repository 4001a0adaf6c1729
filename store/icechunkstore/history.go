package icechunkstore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"time"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/stores/reference"
)

// A Ref is a branch or a tag.
type Ref struct {
	Name     string
	Tag      bool
	Snapshot string // its ID
}

// A Commit describes a snapshot.
type Commit struct {
	Snapshot string // its ID
	Parent   string // the ID of the one before, or "" for the first
	Time     time.Time
	Message  string
}

// A history is a repository's names and commits, which each version of the format keeps in its own way.
type history interface {
	version() int
	// lookUp returns the snapshot of a branch or a tag, or an error that matches fs.ErrNotExist.
	lookUp(ctx context.Context, name string, tag bool) (id, error)
	refs(ctx context.Context) ([]Ref, error)
	commit(ctx context.Context, snapshot id) (Commit, error)
	// container returns the start of the URLs that a virtual chunk's "vcc://name/" stands for.
	container(name string) (string, error)
}

const (
	mainBranch    = "main"
	firstSnapshot = "snapshots/1CECHNKREP0F1RSTCMT0" // of every repository that was made in version 2
)

// ErrNoRepository is matched by the error for a store in which no repository is seen. That
// error also matches [fs.ErrNotExist], or says how the store has refused to be asked.
var ErrNoRepository = errors.New("found no Icechunk repository")

// openHistory takes version 2 where both are there, as after a migration that was not finished.
func openHistory(ctx context.Context, f files) (history, error) {
	unseen := func(err error) bool {
		return isAbsent(err) || errors.Is(err, fault.ErrBadRequest) || errors.Is(err, errNoMagic) || errors.Is(err, errPage)
	}
	info, err := openRepoInfo(ctx, f)
	if !unseen(err) {
		return info, err
	}
	old, oldErr := openRefFiles(ctx, f)
	if !unseen(oldErr) {
		return old, oldErr
	}
	if errors.Is(err, errNoMagic) {
		// Any file may be named so, but not beside a snapshot.
		if _, failure := f.load(ctx, firstSnapshot, snapshotFile); failure == nil {
			return nil, err
		}
	}
	if !errors.Is(err, fs.ErrPermission) {
		err = fs.ErrNotExist // also where a web server sends a page for any path
	}
	return nil, fmt.Errorf("%w: %w", ErrNoRepository, err)
}

// isAbsent also takes the answer of a bucket that denies listing for "not found".
func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)
}

// resolve returns the snapshot that a name stands for.
func resolve(ctx context.Context, h history, name string) (id, error) {
	if name == "" {
		at, err := h.lookUp(ctx, mainBranch, false)
		if err != nil {
			return id{}, fmt.Errorf("the branch %s: %w", mainBranch, reference.Required(err))
		}
		return at, nil
	}
	// An ID comes first, so that no name can stand in the way of a snapshot.
	if at, ok := parseID(name); ok {
		if _, err := h.commit(ctx, at); !isAbsent(err) {
			return at, err
		}
	}
	branch, branchErr := h.lookUp(ctx, name, false)
	tag, tagErr := h.lookUp(ctx, name, true)
	for _, err := range []error{branchErr, tagErr} {
		if err != nil && !isAbsent(err) {
			return id{}, err
		}
	}
	switch {
	case branchErr == nil && tagErr == nil && branch != tag:
		return id{}, fmt.Errorf("%q is both a branch, at the snapshot %s, and a tag, at %s: give one of those", name, branch, tag)
	case branchErr == nil:
		return branch, nil
	case tagErr == nil:
		return tag, nil
	}
	return id{}, fmt.Errorf("the repository has no branch, tag or snapshot %q", name)
}

func ancestry(ctx context.Context, h history, at id) iter.Seq2[Commit, error] {
	return func(yield func(Commit, error) bool) {
		seen := map[id]bool{}
		for next, more := at, true; more; {
			c, err := h.commit(ctx, next)
			if err == nil && seen[next] {
				err = fmt.Errorf("the history is damaged: the snapshot %s comes before itself", next)
			}
			if err != nil {
				yield(Commit{}, reference.Required(err))
				return
			} else if !yield(c, nil) {
				return
			}
			seen[next] = true
			next, more = parseID(c.Parent)
		}
	}
}

func timeOf(microseconds uint64) time.Time { return time.UnixMicro(int64(microseconds)).UTC() }
