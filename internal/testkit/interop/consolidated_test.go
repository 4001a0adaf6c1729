package interop

import (
	"errors"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
)

func TestZarrPythonSeesOurChangesInTheCopy(t *testing.T) {
	t.Parallel()
	ctx, args := t.Context(), []string{"members"}
	spec := zarr.ArraySpec{Shape: []int64{2}, DataType: dtype.Int16}
	for _, format := range []int{2, 3} {
		dir := t.TempDir()
		args = append(args, dir, filepath.Join(dir, "a"))
		s := folder(t, dir)
		root := need(zarr.CreateGroup(ctx, s, "", zarr.GroupSpec{Format: format})).in(t)
		// By name, "a-b" and "a.b" fall between "a" and its members.
		for _, path := range []string{"a/b/c/x", "a/y", "a-b/x", "a.b/x", "A/x", "gone/x", "é/x"} {
			create(t, s, path, spec, []int16{1, 2})
		}
		ok(t, need(root.OpenGroup(ctx, "a")).in(t).Consolidate(ctx))
		ok(t, root.Consolidate(ctx))

		ok(t, zarr.Delete(ctx, s, "gone"))
		need(zarr.CreateGroup(ctx, s, "a/empty", zarr.GroupSpec{})).in(t)
		create(t, s, "a/new/z", spec, []int16{1, 2})
		ok(t, need(root.OpenArray(ctx, "a/b/c/x")).in(t).Resize(ctx, 5))
		ok(t, need(root.OpenNode(ctx, "a/b")).in(t).UpdateAttributes(ctx, map[string]any{"n": 1}))
		ok(t, need(root.OpenNode(ctx, "a/y")).in(t).UpdateAttributes(ctx, map[string]any{"n": 2}))
	}
	const group, array = "[] {}", "[2] {}"
	inner := map[string]string{
		"b": `[] {"n": 1}`, "b/c": group, "b/c/x": "[5] {}", "y": `[2] {"n": 2}`, "empty": group, "new": group, "new/z": array,
	}
	outer := map[string]string{"a": group}
	for _, name := range []string{"a-b", "a.b", "A", "é"} {
		outer[name], outer[name+"/x"] = group, array
	}
	for path, description := range inner {
		outer["a/"+path] = description
	}
	for i, got := range ask[[]map[string]string](t, args...) {
		equal(t, fmt.Sprint("the members in v", 2+i/2), got, []map[string]string{outer, inner}[i%2])
	}
}

func TestACopyThatZarrPythonLeavesStale(t *testing.T) {
	t.Parallel()
	dirs := map[int]string{2: t.TempDir(), 3: t.TempDir()}
	for format, dir := range dirs {
		for _, name := range []string{"deleted", "rechunked", "shrunk", "grown", "annotated"} {
			spec := zarr.ArraySpec{Shape: []int64{8}, ChunkShape: []int64{2}, DataType: dtype.Int16, Fill: -1, Format: format}
			create(t, folder(t, dir), name, spec, ramp[int16](0, 6), zarr.Span(0, 6))
		}
	}
	ask[any](t, "outdate", dirs[2], dirs[3])
	eachFormat(t, func(t *testing.T, format int) {
		ctx := t.Context()
		g := need(zarr.OpenGroup(ctx, folder(t, dirs[format]), "")).in(t)
		for _, name := range []string{"deleted", "rechunked", "shrunk"} {
			values, err := zarr.Read[int16](ctx, need(g.OpenArray(ctx, name)).in(t))
			if !errors.Is(err, zarr.ErrStale) {
				t.Errorf("%s: got %v and %v, want ErrStale", name, values, err)
			}
		}
		for _, name := range []string{"grown", "annotated"} {
			equal(t, name, read[int16](t, g, name), []int16{0, 1, 2, 3, 4, 5, -1, -1})
		}
		equal(t, "an array that the copy lacks", read[int16](t, g, "added"), []int16{0, 1})

		// A write goes by the real document.
		ok(t, zarr.Write(ctx, need(g.OpenArray(ctx, "rechunked")).in(t), []int16{30}, zarr.At(3)))
		ok(t, g.Consolidate(ctx))
		equal(t, "the nodes", tree(t, g), []string{"added", "annotated", "grown", "rechunked", "shrunk"})
		equal(t, "rechunked", read[int16](t, g, "rechunked"), []int16{0, 1, 2, 30, 4, 5, 6, 7})
		equal(t, "grown", read[int16](t, g, "grown"), []int16{0, 1, 2, 3, 4, 5, -1, -1, 8, 9})
	})
}
