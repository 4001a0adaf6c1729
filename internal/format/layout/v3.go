package layout

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/store"
)

func (l *Layout) parseV3() {
	doc := l.Node.Doc
	if !l.names(doc.Get("dimension_names")) {
		l.ok(fmt.Errorf("dimension_names has to be a list of %d strings or nulls", len(l.Shape)))
	}
	var err error
	l.Type, err = element.ParseV3(doc.Get("data_type"))
	if l.ok(at("/data_type", err)) {
		if doc.Get("fill_value") == nil {
			l.ok(errors.New("fill_value is missing"))
		} else if fill, err := element.ParseFill(l.Type, doc.Get("fill_value"), 3, element.Order{}); l.ok(err) {
			l.Fill = fill
		}
	}
	l.ok(l.parseGrid())
	if l.ok(l.parseKeys()) {
		l.ok(l.transform())
	}
}

// at gives an error its place in the document.
func at(pointer string, err error) error {
	var unknown *fault.Unsupported
	if errors.As(err, &unknown) {
		placed := *unknown
		placed.Pointer = pointer
		return &placed
	} else if err != nil {
		return fmt.Errorf("%s: %w", pointer[1:], err)
	}
	return nil
}

func (l *Layout) parseKeys() error {
	const pointer = "/chunk_key_encoding"
	e, err := chain.ParseEntry(l.Node.Doc.Get(pointer[1:]), pointer)
	if err != nil {
		return err
	}
	if e.Name != "default" && e.Name != "v2" {
		return &fault.Unsupported{Kind: "chunk key encoding", Name: e.Name, Pointer: pointer}
	}
	l.Keys, err = KeysOf(e, len(l.Shape))
	return at(pointer, err)
}

// transform stacks the storage transformers. The first is nearest the array.
func (l *Layout) transform() error {
	list := l.Node.Doc.Get("storage_transformers")
	if list.IsNull() {
		return nil
	}
	entries, err := chain.ParseList(list, "/storage_transformers")
	if err != nil {
		return err
	}
	array := store.Array{
		Folder: l.Store, Key: l.Keys.Key, Coords: l.Keys.Coords, MaxDocument: l.env.MaxDocument,
		Resolve: func(ctx context.Context, ref string) (store.Store, string, error) {
			return l.env.Resolver(ctx, l.path, ref)
		},
	}
	for _, e := range slices.Backward(entries) {
		transformer := l.env.Transformers[e.Name]
		if transformer == nil {
			unknown := chain.Unknown("storage transformer", e)
			if !e.Optional {
				return unknown
			}
			l.Skipped = append(l.Skipped, unknown)
			l.Unwritable = append(l.Unwritable, unknown)
			continue
		}
		wrapped, err := transformer(e.Config, l.Store, array)
		if err != nil {
			return fmt.Errorf("storage transformer %q at %s: %w", e.Name, e.Pointer, err)
		}
		if l.Store.Capabilities().Write && !wrapped.Capabilities().Write {
			l.Unwritable = append(l.Unwritable, fault.Refusal(fmt.Sprintf("storage transformer %q at %s is read-only", e.Name, e.Pointer)))
		}
		l.Store = wrapped
	}
	return nil
}
