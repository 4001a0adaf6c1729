// Package tiff presents a TIFF file as a store that holds an OME-Zarr image.
//
// A file is a chain of pages, each of which is stored in pieces: strips or tiles. The description
// of the first page, in OME-XML or in the form of ImageJ or tifffile, says which pages make an image.
// A piece is a chunk where one of Zarr's codecs reads it. Otherwise the store decodes it.
package tiff

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/foreign"
	"github.com/zarr/zarr/store"
)

// ErrOtherFormat is matched when a file does not start as TIFF does.
var ErrOtherFormat = errors.New("it is not TIFF")

const (
	maxPages       = 1 << 22 // of a file, and the planes of an image
	maxImages      = 1 << 17
	maxDescription = 128 << 20
)

var endings = []string{".tif", ".tiff", ".btf", ".tf2", ".tf8", ".gtiff", ".ptif", ".ptiff", ".qptiff", ".svs"}

// HasName reports whether a name has one of the usual endings of such files.
func HasName(name string) bool {
	return slices.Contains(endings, strings.ToLower(path.Ext(name))) || isCompanionName(name)
}

// isCompanionName reports whether a name is that of OME-XML which describes TIFF files beside it.
func isCompanionName(name string) bool {
	return strings.HasSuffix(strings.ToLower(name), ".companion.ome")
}

// Open presents the file at key, whatever its name, as a v3 group. The error
// matches [io/fs.ErrNotExist] only if there is no such object.
func Open(ctx context.Context, s store.Store, key string) (store.Store, error) {
	f, head, err := foreign.OpenFile(ctx, s, key)
	if err != nil {
		return nil, err
	}
	var root *foreign.Node
	name, found, err := findImages(ctx, f, head)
	if err == nil {
		root, err = found.root(ctx)
	}
	if err == nil {
		return foreign.Present(foreign.Kind{Name: name, Set: found.set}, f, root), nil
	} else if !errors.As(err, new(*fault.Corrupt)) && !strings.HasPrefix(err.Error(), key) {
		err = fmt.Errorf("%s: %w", key, err)
	}
	return nil, err
}

// contents is the images of a file.
type contents struct {
	images []foreign.Lazy[*image] // at least one
	main   int                    // the one that is the root
	set    string                 // as in foreign.Kind
	// more, if set, looks for further ones. That reads every page's directory, which the others may not need.
	more foreign.Lazy[[]foreign.Lazy[*image]]
}

// findImages also returns what kind of file it is, for people.
func findImages(ctx context.Context, bytes *foreign.File, head []byte) (kind string, c contents, err error) {
	const ome = "an OME-TIFF file"
	if isCompanionName(bytes.Key()) {
		c, err = describedBy(ctx, bytes, head, "")
		return ome, c, err
	}
	f, err := openFile(ctx, bytes, head)
	if err != nil {
		return "", c, err
	}
	first, description, err := f.firstPage(ctx)
	if err != nil {
		return "", c, err
	}
	if isOME(description) {
		if c, err := omeImages(ctx, first, description); !errors.Is(err, errStale) {
			return ome, c, err
		}
	}
	c.images, err = chainImages(ctx, first, description)
	return "a TIFF file", c, err
}

// root returns the group of the main image, which also leads to all others.
func (c contents) root(ctx context.Context) (*foreign.Node, error) {
	m, err := c.images[c.main](ctx)
	if err != nil {
		return nil, err
	} else if len(c.images) == 1 && c.more == nil {
		return m.group(ctx)
	}
	return m.group(ctx, foreign.Member{Name: "series", Node: foreign.Once(c.series)})
}

// series returns the group of all images, or nil if there is only one.
func (c contents) series(ctx context.Context) (*foreign.Node, error) {
	if c.more != nil {
		more, err := c.more(ctx)
		if c.images = slices.Concat(c.images, more); err != nil || len(c.images) == 1 {
			return nil, err
		}
	}
	all := make([]foreign.Member, len(c.images))
	for i, lazy := range c.images {
		// A copy would store the root twice if it were listed.
		all[i] = foreign.Member{Name: strconv.Itoa(i), Unlisted: i == c.main, Node: foreign.Once(func(ctx context.Context) (*foreign.Node, error) {
			m, err := lazy(ctx)
			if err != nil {
				return nil, err
			}
			return m.group(ctx)
		})}
	}
	return foreign.Group(nil, foreign.Known(all, nil)), nil
}

func damaged(f *foreign.File, format string, args ...any) error {
	return &fault.Corrupt{Key: f.Key(), Err: fmt.Errorf(format, args...)}
}
