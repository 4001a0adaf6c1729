package location

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/base/natural"
	"github.com/zarr/zarr/internal/foreign/netcdf"
	"github.com/zarr/zarr/store"
)

// An Opener opens any number of locations for reading. They share its clients and
// connections, and need no closing of their own. It is safe for concurrent use.
type Opener struct{ shared *opener }

// NewOpener returns an opener whose locations all have the same options.
func NewOpener(opts ...Option) (*Opener, error) {
	shared, err := newOpener(opts)
	if err != nil {
		return nil, err
	}
	return &Opener{shared}, nil
}

// Close lets go of idle connections.
func (o *Opener) Close() { o.shared.client.CloseIdleConnections() }

// Open is like the function [Open].
func (o *Opener) Open(ctx context.Context, loc string) (*Location, error) {
	return Open(ctx, loc, o.option)
}

// OpenObject is like the function [OpenObject].
func (o *Opener) OpenObject(ctx context.Context, loc string) (store.Store, string, error) {
	return OpenObject(ctx, loc, o.option)
}

func (o *Opener) option(into *options) {
	into.shared = o.shared
}

// Name returns a location as it is the same from any working folder, and without its secrets.
func Name(loc string) (string, error) {
	p, err := parseNode(loc)
	if err != nil {
		return "", fmt.Errorf("%s: %w", redact(loc), err)
	}
	return p.String(), nil
}

const wildcards = "*?["

// IsPattern reports whether a location has wildcards. On a web server, which cannot list, none has.
func IsPattern(loc string) bool {
	lower := strings.ToLower(loc)
	return strings.ContainsAny(loc, wildcards) && !strings.HasPrefix(lower, "http://") && !strings.HasPrefix(lower, "https://")
}

// Expand returns the locations that a pattern matches, on a disk or in a bucket, in the natural
// order of their names: z2 before z10. It fails with [fs.ErrNotExist] if there are none. A
// location that is no pattern is returned as it is.
//
// Each name between slashes is matched as in [path.Match], with [!a-z] for [^a-z] too, and only one
// that starts with a dot matches a hidden file. A name that exists as it is spelled stands for itself.
func (o *Opener) Expand(ctx context.Context, pattern string) ([]string, error) {
	if !IsPattern(pattern) {
		return []string{pattern}, nil
	}
	found, err := o.expand(ctx, pattern)
	if err == nil && len(found) == 0 {
		err = noMatch{}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", redactPattern(pattern), err)
	}
	slices.SortFunc(found, natural.Compare)
	return found, nil
}

type noMatch struct{}

func (noMatch) Error() string        { return "nothing matches the pattern" }
func (noMatch) Is(target error) bool { return target == fs.ErrNotExist }

// redactPattern keeps what follows a "?" unless that looks like a query.
func redactPattern(pattern string) string {
	if strings.ContainsAny(pattern, "=@") {
		return redact(pattern)
	}
	return pattern
}

func (o *Opener) expand(ctx context.Context, pattern string) ([]string, error) {
	if file, local, err := localPath(pattern); err != nil {
		return nil, err
	} else if local {
		if _, err := os.Lstat(file); err == nil {
			return []string{pattern}, nil
		}
		pattern = filepath.ToSlash(file)
	}
	start := strings.LastIndexByte(pattern[:max(strings.IndexAny(pattern, wildcards), 0)], '/') + 1
	if strings.HasSuffix(pattern[:start], "://") {
		return nil, errors.New("the name of a bucket cannot have wildcards")
	}
	return o.below(ctx, pattern[:start], strings.FieldsFunc(pattern[start:], func(r rune) bool { return r == '/' }))
}

// below returns what the names match in a folder, which is "" or ends in a slash.
func (o *Opener) below(ctx context.Context, folder string, names []string) (found []string, err error) {
	entries, err := o.matching(ctx, folder, names[0])
	if err != nil {
		return nil, err
	}
	rest := strings.Join(names[1:], "/")
	for _, e := range entries {
		// A dataset that lacks the rest must not be passed over: opening it says what is wrong.
		isDataset := strings.EqualFold(path.Ext(e.Key), ".zarr") || !e.Folder && (isZipName(e.Key) || isReferencesName(e.Key) || netcdf.HasName(e.Key))
		switch {
		case rest == "":
			found = append(found, folder+e.Key)
		case isDataset && !strings.ContainsAny(rest, wildcards):
			found = append(found, folder+e.Key+"/"+rest)
		case isDataset || e.Folder:
			more, err := o.below(ctx, folder+e.Key+"/", names[1:])
			if err != nil {
				return nil, err
			}
			found = append(found, more...)
		}
	}
	return found, nil
}

// matching returns the entries of a folder that one name of a pattern matches.
func (o *Opener) matching(ctx context.Context, folder, name string) (entries []store.Entry, err error) {
	if name == "." || name == ".." {
		return []store.Entry{{Key: name, Folder: true}}, nil
	} else if folder == "" {
		folder = "."
	}
	all, err := o.list(ctx, folder, false)
	if err == nil && (len(all) == 0 || slices.ContainsFunc(all, func(e store.Entry) bool { return e.Folder && e.Key == "snapshots" })) {
		all, err = o.list(ctx, folder, true) // it may be in a repository, or be one
	}
	if err != nil {
		return nil, err
	}
	glob := strings.ReplaceAll(name, "[!", "[^")
	for _, e := range all {
		if e.Key == name {
			return []store.Entry{e}, nil
		}
		if matches, _ := path.Match(glob, e.Key); matches && (name[0] == '.' || e.Key[0] != '.') {
			entries = append(entries, e)
		}
	}
	if _, err := path.Match(glob, ""); err != nil {
		return nil, fmt.Errorf("%q: %w", name, err)
	}
	return entries, nil
}

func (o *Opener) list(ctx context.Context, folder string, search bool) (entries []store.Entry, err error) {
	l, err := (&Location{toList: true, searches: search}).opened(ctx, folder, o.option)
	if err != nil {
		return nil, err
	}
	for e, err := range store.Sub(l.Store, l.Path).List(ctx, "", store.ListOptions{}) {
		if err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	return entries, nil
}
