// Package location turns a path or URL, as a user would type it, into a store
// and the path of a node in it.
//
//	era5.zarr/temperature          a folder; also file:///data/era5.zarr
//	https://host/era5.zarr?token   a web server
//	s3://bucket/era5.zarr          also gs://bucket and az://container
//	plate.zip/A/1/0                a node in a zip file, on any of these
//	refs.json/sst                  a node in a kerchunk references file, likewise
//	refs.parq/sst                  a node in kerchunk's Parquet references
//	repo/sst                       a node in an Icechunk repository
//	era5.nc/t2m, scan.h5/entry     a node in a netCDF or HDF5 file, likewise
//	cells.ome.tif/0                a level of the image in a TIFF file, likewise
//	era5.zarr/zarr.json            the node that a metadata document describes
//	era5.zarr#mode=zarr,csd        netCDF's fragment, which is ignored
//
// A path means what it does to the system, also where ".." follows a symbolic link.
// One that looks like a mistyped URL, such as s3:/bucket, is refused.
//
// A zip file is named *.zip or *.ozx, or anything on a local disk, and the name of
// its one top folder may be left out. A references file is named *.json. A netCDF,
// HDF5 or TIFF file has a usual ending, such as .nc, .nc4, .h5, .hdf5, .tif or .svs, or any name
// on a local disk. A folder with such a name is still a folder. Parquet references and a repository
// have any name on a local disk and in a zip file. Elsewhere they are named *.parq, *.parquet or
// *.icechunk, or are found by [Search].
//
// This package imports the cloud stores, and with them their SDKs. It does not
// import the root package.
package location

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/base/optional"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/icechunkstore"
	"github.com/zarr/zarr/store/zipstore"
)

// A Location is an opened path or URL.
type Location struct {
	// Store is a [store.Nested] where there are folders above it, unless the
	// location was opened with [FindRoot] or [Root].
	Store store.Store

	// Path leads from the root of Store to the node. It is "" unless the
	// location was opened with [FindRoot] or [Root].
	Path string

	// Resolver finds what the references in Store name: anything below the
	// folder that holds them, or below a prefix given to [Allow].
	Resolver store.Resolver

	// Repository is the Icechunk repository that the location lies in, or nil.
	Repository *icechunkstore.Store

	name    string
	place   place
	opener  *opener
	archive *zipstore.Writer // the one that is being created, or nil

	// A folder that is opened for a pattern need not lie in a repository, and is searched from only if there is a reason.
	toList, searches bool
}

// withoutParents is the store at a root that was named or found. It passes on all but
// [store.Nested], so that no change climbs past that root.
type withoutParents struct {
	store.Store
	optional.Methods
}

// Open opens a location, which need not exist. It makes no request unless it
// has to search, or a name in the path may be that of something to look into.
func Open(ctx context.Context, loc string, opts ...Option) (*Location, error) {
	return new(Location).opened(ctx, loc, opts...)
}

func (l *Location) opened(ctx context.Context, loc string, opts ...Option) (*Location, error) {
	l.name = redact(loc)
	if err := l.open(ctx, loc, opts); err != nil {
		_ = l.Abort()
		return nil, fmt.Errorf("%s: %w", l.name, err)
	}
	return l, nil
}

func (l *Location) open(ctx context.Context, loc string, opts []Option) (err error) {
	if l.place, err = parseNode(loc); err != nil {
		return err
	}
	if l.opener, err = newOpener(opts); err != nil {
		return err
	}
	o, root, node := l.opener, l.place, l.place
	if o.root != "" {
		if root, node, err = o.namedRoot(node); err != nil {
			return err
		}
	}
	if o.create {
		if err := o.checkNewNames(ctx, node); err != nil {
			return err
		}
	}
	in, err := o.enter(ctx, node)
	upwards := search{opener: o, in: in, anyName: o.searches || o.findRoot || o.at != "" || l.searches}
	if err == nil {
		in, err = upwards.run(ctx, node)
	}
	if err == nil && in == nil && o.create {
		in, l.archive, err = o.newArchive(ctx, node)
	}
	if err != nil {
		return err
	}

	if in != nil {
		l.Repository, _ = in.store.(*icechunkstore.Store)
	}
	if l.Repository == nil && o.at != "" && !l.toList {
		return upwards.noRepository()
	}

	findRoot := o.findRoot && o.root == ""
	if in != nil {
		if findRoot || !in.contains(root) {
			root = in.place
		}
		l.Store = store.Sub(in.store, in.key(root))
	} else {
		if findRoot {
			if root, node, err = o.foundRoot(ctx, node); err != nil {
				return err
			}
		}
		if l.Store, err = o.folder(ctx, root); err != nil {
			return err
		}
	}
	if o.findRoot || o.root != "" {
		l.Store = withoutParents{l.Store, optional.Methods{Of: l.Store}}
	}
	l.Path = root.key(node)
	l.Resolver = o.resolver(root, in)
	return nil
}

// OpenObject opens the location of a single file, such as a .npy, as a store
// and a key in it. It makes no request, and does not look inside archives.
func OpenObject(ctx context.Context, loc string, opts ...Option) (s store.Store, key string, err error) {
	defer func() {
		if err != nil {
			s, key, err = nil, "", fmt.Errorf("%s: %w", redact(loc), err)
		}
	}()
	p, err := parse(loc)
	if err != nil {
		return nil, "", err
	}
	if len(p.names) == 0 {
		return nil, "", errors.New("it names no file")
	}
	o, err := newOpener(opts)
	if err != nil {
		return nil, "", err
	}
	s, err = o.folder(ctx, p.parent())
	return s, p.name(), err
}

// Close publishes an archive that [Create] began, and lets go of idle connections.
func (l *Location) Close() error { return l.end((*zipstore.Writer).Close) }

// Abort is like Close, but discards such an archive. After Close it does
// nothing, so it can be deferred.
func (l *Location) Abort() error { return l.end((*zipstore.Writer).Abort) }

func (l *Location) end(finish func(*zipstore.Writer) error) error {
	if l.opener != nil {
		l.opener.client.CloseIdleConnections()
	}
	archive := l.archive
	if archive == nil {
		return nil
	}
	l.archive = nil
	return finish(archive)
}

// String returns the location as it was given, without a query, password or fragment.
func (l *Location) String() string { return l.name }

// Overlaps reports whether the two locations are the same, or one lies below
// the other. It sees through symbolic links and other spellings of a folder, but
// cannot know that two URLs lead to one server.
func (l *Location) Overlaps(other *Location) bool {
	return address.Overlap(l.place.address(), other.place.address())
}

// parseNode is parse for the location of a node.
func parseNode(loc string) (place, error) {
	p, err := parse(cutModes(loc))
	if err != nil {
		return place{}, err
	}
	switch p.name() {
	case "zarr.json", ".zarray", ".zgroup", ".zattrs", ".zmetadata":
		p = p.parent()
	}
	return p, nil
}

// cutModes takes off a fragment such as "#mode=zarr,file&log". Any other "#" may be part of a name.
// No mode matters here: consolidated metadata is used by default, with a fallback, as netCDF's word asks.
func cutModes(loc string) string {
	i := strings.LastIndexByte(loc, '#')
	if i < 0 {
		return loc
	}
	for pair := range strings.SplitSeq(strings.ToLower(loc[i+1:]), "&") {
		if words, ok := strings.CutPrefix(pair, "mode="); ok && !strings.ContainsAny(words, `/\`) {
			return loc[:i]
		}
	}
	return loc
}

// redact returns a location without what may be secret, even if it does not parse.
func redact(loc string) string {
	loc = withHost(cutModes(loc))
	if start := address.Mistyped(loc); start != "" && strings.ContainsAny(loc, "@?#") {
		return start + "..."
	}
	match := schemeAnywhere.FindStringIndex(loc)
	if match == nil {
		return loc
	}
	scheme := loc[:match[1]]
	rest, _, _ := strings.Cut(loc[len(scheme):], "?")
	switch p, err := parse(loc); {
	case err != nil:
		// A password with a slash or "?" in it may be why it does not parse.
		if i := strings.LastIndexByte(loc, '@'); i >= len(scheme)+len(rest) {
			return scheme + "..."
		}
		rest, _, _ = strings.Cut(rest[strings.LastIndexByte(rest, '@')+1:], "#")
	case p.isFile():
		return loc
	case p.isWeb():
		rest, _, _ = strings.Cut(rest, "#")
		host, _, _ := strings.Cut(rest, "/")
		rest = rest[strings.LastIndexByte(host, '@')+1:]
	}
	return scheme + rest
}
