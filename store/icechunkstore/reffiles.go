package icechunkstore

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/store"
)

// refFiles is the history of version 1: a file for each name, and in each snapshot its parent.
type refFiles struct {
	files
	main id
}

var errPage = errors.New("it is a web page, such as some servers send for any path")

func openRefFiles(ctx context.Context, f files) (*refFiles, error) {
	r := &refFiles{files: f}
	main, err := r.read(ctx, refKey(mainBranch, false))
	r.main = main
	return r, err
}

func refKey(name string, tag bool) string {
	if tag {
		return "refs/tag." + name + "/ref.json"
	}
	return "refs/branch." + name + "/ref.json"
}

func (r *refFiles) read(ctx context.Context, key string) (id, error) {
	obj, err := r.store.Get(ctx, key, store.GetOptions{})
	if err != nil {
		return id{}, err
	}
	defer obj.Body.Close()
	data, err := io.ReadAll(io.LimitReader(obj.Body, 4096))
	if err != nil {
		return id{}, fmt.Errorf("%s: %w", key, err)
	} else if bytes.HasPrefix(bytes.TrimLeft(data, "\ufeff \t\r\n"), []byte("<")) {
		return id{}, &fault.Corrupt{Key: key, Err: errPage}
	}
	var ref struct{ Snapshot string }
	err = json.Unmarshal(data, &ref)
	at, ok := parseID(ref.Snapshot)
	if err != nil || !ok {
		return id{}, &fault.Corrupt{Key: key, Err: cmp.Or(err, errors.New("it names no snapshot"))}
	}
	return at, nil
}

func (*refFiles) version() int { return 1 }

func (r *refFiles) lookUp(ctx context.Context, name string, tag bool) (id, error) {
	if name == mainBranch && !tag {
		return r.main, nil
	}
	for _, spelled := range slices.Compact([]string{name, escapeName(name)}) {
		key := refKey(spelled, tag)
		if strings.Contains(spelled, "/") || !store.ValidKey(key) {
			continue
		}
		at, err := r.read(ctx, key)
		if isAbsent(err) || errors.Is(err, errPage) {
			continue
		} else if err != nil || !tag {
			return at, err
		}
		// The file of a tag that was deleted stays, with an empty one beside it.
		switch _, err := r.read(ctx, key+".deleted"); {
		case isAbsent(err), errors.Is(err, errPage):
			return at, nil
		case err != nil && !errors.As(err, new(*fault.Corrupt)):
			return id{}, err
		}
	}
	return id{}, fs.ErrNotExist
}

// escapeName spells a name as Icechunk does everywhere but on S3.
func escapeName(name string) string {
	var b strings.Builder
	for _, c := range []byte(name) {
		if c < ' ' || c > '~' || strings.IndexByte("\\{^}%`]\">[~<#|*?", c) >= 0 {
			fmt.Fprintf(&b, "%%%02X", c)
		} else {
			b.WriteByte(c)
		}
	}
	return b.String()
}

func (r *refFiles) refs(ctx context.Context) ([]Ref, error) {
	var found []Ref
	for e, err := range r.store.List(ctx, "refs", store.ListOptions{}) {
		if err != nil {
			return nil, fmt.Errorf("the branches and tags of version 1 take a listing: %w", err)
		}
		kind, name, _ := strings.Cut(strings.TrimPrefix(e.Key, "refs/"), ".")
		if e.Folder && (kind == "branch" || kind == "tag") {
			found = append(found, Ref{Name: unescapeName(name), Tag: kind == "tag"})
		}
	}
	err := budget.NewPool(16).Each(ctx, len(found), func(i int) error {
		at, err := r.lookUp(ctx, found[i].Name, found[i].Tag)
		if err == nil {
			found[i].Snapshot = at.String()
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	found = slices.DeleteFunc(found, func(ref Ref) bool { return ref.Snapshot == "" })
	slices.SortFunc(found, func(a, b Ref) int { return strings.Compare(refKey("", a.Tag)+a.Name, refKey("", b.Tag)+b.Name) })
	return found, nil
}

// unescapeName undoes escapeName, and leaves a name that it cannot have made.
func unescapeName(spelled string) string {
	if name, err := url.PathUnescape(spelled); err == nil && escapeName(name) == spelled {
		return name
	}
	return spelled
}

func (r *refFiles) commit(ctx context.Context, snapshot id) (c Commit, err error) {
	key := snapshotKey(snapshot)
	buffer, err := r.load(ctx, key, snapshotFile)
	if err != nil {
		return c, err
	}
	err = parse(key, func() error {
		root := rootOf(buffer)
		c = Commit{Snapshot: snapshot.String(), Time: timeOf(root.uint64(snapshotTime)), Message: string(root.bytes(snapshotMessage))}
		if root.has(snapshotParent) {
			c.Parent = root.id(snapshotParent).String()
		}
		return nil
	})
	return c, err
}

func (*refFiles) container(string) (string, error) {
	return "", fault.Refusal("vcc:// is read only in a repository of version 2, to which Icechunk can upgrade this one")
}
