package location

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/icechunkstore"
	"github.com/zarr/zarr/store/refstore"
	"github.com/zarr/zarr/store/zipstore"
)

// An Icechunk repository and Parquet references are containers too, but folders, which may have
// any name. They are known by what they hold, and hold no document of a node.

func isFolderContainerName(name string) bool {
	return slices.Contains([]string{".icechunk", ".parq", ".parquet"}, strings.ToLower(path.Ext(name)))
}

// A search looks for such a folder on the way up from a place.
type search struct {
	*opener
	in      *container // the zip that the place lies in, or nil
	anyName bool

	// failure is the last answer that was neither an object nor "not found".
	failure error
}

// run returns the nearest such folder at or above p, or else the file that p leads into, or nil.
func (s *search) run(ctx context.Context, p place) (*container, error) {
	top := 0
	if s.in != nil {
		if _, isZip := s.in.store.(*zipstore.Store); !isZip {
			return s.in, nil
		}
		top = len(s.in.names)
	} else if len(p.names) > 0 && (p.query != "" || p.user != nil) && s.at == "" {
		top = 1 // a host's other top folders may be those of strangers
	}
	for n := len(p.names); n >= top; n-- {
		at := p.head(n)
		if !s.anyName && s.in == nil && !p.isFile() && !isFolderContainerName(at.name()) {
			continue
		}
		found, ends, err := s.examine(ctx, at)
		if err != nil || found != nil {
			return &container{at, found}, err
		} else if ends {
			break
		}
	}
	return s.in, nil
}

// examine opens a folder if it is a container. The search also ends at a node of Zarr's, and where the store fails.
func (s *search) examine(ctx context.Context, at place) (_ store.Store, ends bool, err error) {
	// On a disk, a look at the names keeps the search out of traces, and away from pipes.
	onDisk := s.in == nil && at.isFile()
	mayHave := func(key string) bool {
		if !onDisk {
			return true
		}
		info, err := os.Stat(at.join(key).String())
		return err == nil && info.Mode().IsRegular()
	}
	documents := []string{meta.V3, meta.V2Group, meta.V2Array}
	if onDisk && slices.ContainsFunc(documents, mayHave) {
		return nil, true, nil
	}
	mayBeRepository := mayHave("repo") || mayHave("refs/branch.main/ref.json")
	if !mayBeRepository && !mayHave(meta.V2Consolidated) {
		return nil, false, nil
	}
	folder, err := s.within(ctx, at)
	if err != nil {
		return nil, true, err
	}
	if !onDisk && slices.ContainsFunc(documents, func(key string) bool { return startsObject(s.peek(ctx, folder, key, 256)) || s.hasFailed() }) {
		return nil, true, ctx.Err()
	}
	if mayBeRepository {
		repository, err := icechunkstore.Open(ctx, folder, icechunkstore.At(s.at),
			icechunkstore.Resolver(s.resolver(at, s.in)), icechunkstore.MaxDocument(s.maxDocument))
		if err == nil {
			return repository, true, nil
		} else if !errors.Is(err, icechunkstore.ErrNoRepository) {
			return nil, true, fault.Found{Err: err}
		}
	}
	if !mayHave(meta.V2Consolidated) {
		return nil, false, nil
	}
	doc, _ := jsondoc.Parse(s.peek(ctx, folder, meta.V2Consolidated, s.maxDocument), s.maxJSONDepth)
	if !meta.IsParquetReferences(doc) {
		return nil, doc.IsObject() || s.hasFailed(), ctx.Err()
	}
	references, err := s.openParquet(ctx, at)
	if err != nil {
		return nil, true, fault.Found{Err: err}
	}
	return references, true, nil
}

// hasFailed passes over the answers that some servers give for what they lack.
func (s *search) hasFailed() bool {
	return s.failure != nil && !errors.Is(s.failure, fs.ErrPermission) && !errors.Is(s.failure, fault.ErrBadRequest)
}

// within returns the store at a place on the way.
func (s *search) within(ctx context.Context, at place) (store.Store, error) {
	if s.in != nil {
		return store.Sub(s.in.store, s.in.key(at)), nil
	}
	return s.elsewhere(ctx, at, s.confined)
}

// startsObject tells a document from the page that a web server may send for any path.
func startsObject(text []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(text, "\ufeff \t\r\n"), []byte("{"))
}

// peek returns the first bytes of an object, or as many as it gets.
func (s *search) peek(ctx context.Context, folder store.Store, key string, most int64) (data []byte) {
	obj, err := folder.Get(ctx, key, store.GetOptions{})
	if err == nil {
		defer obj.Body.Close()
		data, err = io.ReadAll(io.LimitReader(obj.Body, most))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.failure = err
	}
	return data
}

// openParquet takes paths from the folder above, as those of a file of references are.
func (s *search) openParquet(ctx context.Context, at place) (*refstore.Store, error) {
	above := at.parent()
	if s.in != nil && !s.in.contains(above) {
		above = at
	}
	holder, err := s.within(ctx, above)
	if err != nil {
		return nil, err
	}
	return refstore.OpenParquet(ctx, holder, above.key(at), refstore.Resolver(s.resolver(above, s.in)),
		refstore.MaxDocument(s.maxDocument), refstore.MaxJSONDepth(s.maxJSONDepth))
}

// noRepository is the error for a name to open at, where the search has found nothing.
func (s *search) noRepository() error {
	err := fmt.Errorf("%w to open at %q", icechunkstore.ErrNoRepository, s.at)
	if s.failure != nil {
		return fmt.Errorf("%w: %w", err, s.failure)
	}
	return err
}
