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
	name, images, err := findImages(ctx, f, head)
	if err == nil {
		root, err = rootOf(ctx, images)
	}
	if err == nil {
		return foreign.Present(foreign.Kind{Name: name}, f, root), nil
	} else if !errors.As(err, new(*fault.Corrupt)) && !strings.HasPrefix(err.Error(), key) {
		err = fmt.Errorf("%s: %w", key, err)
	}
	return nil, err
}

// findImages returns what kind of file it is, for people, and at least one image.
func findImages(ctx context.Context, bytes *foreign.File, head []byte) (kind string, _ []foreign.Lazy[*image], err error) {
	const ome = "an OME-TIFF file"
	if isCompanionName(bytes.Key()) {
		images, err := describedBy(ctx, bytes, head, false)
		return ome, images, err
	}
	f, err := openFile(ctx, bytes, head)
	if err != nil {
		return "", nil, err
	}
	first, description, err := f.firstPage(ctx)
	if err != nil {
		return "", nil, err
	}
	if isOME(description) {
		if images, err := omeImages(ctx, first, description); !errors.Is(err, errStale) {
			return ome, images, err
		}
	}
	images, err := chainImages(ctx, first, description)
	return "a TIFF file", images, err
}

// rootOf returns the group of the first image, which also leads to all others.
func rootOf(ctx context.Context, images []foreign.Lazy[*image]) (*foreign.Node, error) {
	first, err := images[0](ctx)
	if err != nil {
		return nil, err
	} else if len(images) == 1 {
		return first.group(ctx)
	}
	all := make([]foreign.Member, len(images))
	for i, lazy := range images {
		// A copy would store the first twice if it were listed.
		all[i] = foreign.Member{Name: strconv.Itoa(i), Unlisted: i == 0, Node: foreign.Once(func(ctx context.Context) (*foreign.Node, error) {
			m, err := lazy(ctx)
			if err != nil {
				return nil, err
			}
			return m.group(ctx)
		})}
	}
	return first.group(ctx, foreign.Member{Name: "series", Node: foreign.Known(foreign.Group(nil, foreign.Known(all, nil)), nil)})
}

func damaged(f *foreign.File, format string, args ...any) error {
	return &fault.Corrupt{Key: f.Key(), Err: fmt.Errorf(format, args...)}
}
