// Package sources turns the locations and patterns that a user gives into the sources of a job
// that takes many, in the same way for the command and for Beam.
package sources

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/stores/reference"
	"github.com/zarr/zarr/location"
	"github.com/zarr/zarr/store/icechunkstore"
	"github.com/zarr/zarr/transfer"
)

// Options says how sources are opened.
type Options struct {
	Location []location.Option
	Node     []zarr.Option
	Warn     func(error) // may be nil

	// Except is a location that no pattern matches. An unfinished copy may lie among its own sources.
	Except string
}

// A Set is sources that share their connections. None is opened until it is asked for.
type Set struct {
	Sources []transfer.Source
	// Locations has that of each source, with any secrets.
	Locations []string

	opts           Options
	opener, rooted *location.Opener
}

// Find returns the sources that the locations name or match. The caller closes the set.
func Find(ctx context.Context, locations []string, opts Options) (_ *Set, err error) {
	s := &Set{opts: opts}
	if s.opener, err = location.NewOpener(opts.Location...); err != nil {
		return nil, err
	}
	if s.rooted, err = location.NewOpener(append(slices.Clone(opts.Location), location.FindRoot())...); err != nil {
		return nil, err
	}
	if err := s.add(ctx, locations); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Set) add(ctx context.Context, patterns []string) error {
	except, _ := location.Name(s.opts.Except) // what has no name matches nothing
	for _, pattern := range patterns {
		matches, err := s.opener.Expand(ctx, pattern)
		if err != nil {
			return err
		}
		for _, loc := range matches {
			name, err := location.Name(loc)
			if err != nil {
				return err
			} else if name == except && loc != pattern {
				continue
			}
			s.Locations = append(s.Locations, loc)
			s.Sources = append(s.Sources, transfer.Source{Name: name, Open: func(ctx context.Context) (*zarr.Node, error) { return s.open(ctx, loc, name) }})
		}
	}
	return nil
}

// String names the one source, or counts them.
func (s *Set) String() string {
	if len(s.Sources) == 1 {
		return s.Sources[0].Name
	}
	return fmt.Sprintf("%d sources", len(s.Sources))
}

// Close lets go of idle connections.
func (s *Set) Close() {
	s.opener.Close()
	s.rooted.Close()
}

// IsNPY reports whether a location is that of a .npy file.
func IsNPY(loc string) bool {
	if strings.Contains(loc, "://") {
		loc, _, _ = strings.Cut(loc, "?")
	}
	if !strings.EqualFold(path.Ext(loc), ".npy") {
		return false
	}
	info, err := os.Stat(loc)
	return err != nil || !info.IsDir()
}

// MayLieAbove reports whether a node that has failed to open may be found from a folder above it:
// in consolidated metadata, a repository or Parquet references.
func MayLieAbove(err error) bool {
	absent := errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || hierarchy.IsUnopened(err)
	return absent && !errors.As(err, new(fault.Found)) && !errors.Is(err, icechunkstore.ErrNoRepository)
}

// Marked returns the failure to open a node as a [fault.Found], if its location lies in either of those two.
func Marked(l *location.Location, failure error) error {
	if reference.IsParted(l.Store) {
		return fault.Found{Err: failure}
	}
	return failure
}

func (s *Set) open(ctx context.Context, loc, name string) (*zarr.Node, error) {
	blame := func(err error) error { return fmt.Errorf("%s: %w", name, err) }
	opts := slices.Clone(s.opts.Node)
	if s.opts.Warn != nil {
		opts = append(opts, zarr.WithWarnings(func(err error) { s.opts.Warn(blame(err)) }))
	}
	if IsNPY(loc) {
		folder, key, err := s.opener.OpenObject(ctx, loc)
		if err != nil {
			return nil, err
		}
		return transfer.OpenNPY(ctx, folder, key, opts...)
	}
	open := func(with *location.Opener) (*zarr.Node, error) {
		l, err := with.Open(ctx, loc)
		if err != nil {
			return nil, err
		}
		n, err := zarr.OpenNode(ctx, l.Store, l.Path, append(opts, zarr.WithResolver(l.Resolver))...)
		if err != nil {
			return nil, Marked(l, blame(err))
		}
		return n, nil
	}
	n, err := open(s.opener)
	if err == nil || !MayLieAbove(err) {
		return n, err
	}
	if n, failure := open(s.rooted); failure == nil || errors.As(failure, new(fault.Found)) {
		return n, failure
	}
	if files := strings.TrimSuffix(name, "/") + "/*.nc"; location.IsPattern(files) {
		if _, failure := s.opener.Expand(ctx, files); failure == nil {
			err = fmt.Errorf("%w; for the files in a folder, give a pattern such as %q", err, files)
		}
	}
	return nil, err
}
