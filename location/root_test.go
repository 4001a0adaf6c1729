package location

import (
	"io"
	"path"
	"strings"
	"testing"

	"github.com/zarr/zarr/store"
)

func hierarchies(t *testing.T) string {
	return files{
		"v3/zarr.json": group, "v3/g/zarr.json": group, "v3/g/in.zarr/zarr.json": group,
		"v2/.zgroup": "{}", "v2/g/.zgroup": "{}", "v2/plain/g/.zgroup": "{}",
		"named.zarr/plain/README": "",
		"both/zarr.json":          `{"node_type": "array"}`, "both/.zgroup": "{}",
		"damaged/zarr.json": "{",
	}.write(t)
}

func TestFindRoot(t *testing.T) {
	folder := hierarchies(t)
	for loc, want := range map[string]string{
		"v3":                 "",
		"v3/g/a":             "g/a",
		"v3/new/newer/a":     "new/newer/a",
		"v3/g/in.zarr/a":     "g/in.zarr/a",
		"v2/g/a":             "g/a",
		"v2/plain/a":         "",
		"v2/plain/g/a":       "a",
		"named.zarr/plain/a": "plain/a",
		"new.zarr/g/a":       "g/a",
		"new/g/a":            "",
		"both/a":             "",
	} {
		if l := open(t, folder+"/"+loc, FindRoot()); l.Path != want {
			t.Errorf("%s has the path %q, want %q", loc, l.Path, want)
		}
	}
	wantValue(t, open(t, folder+"/v3/g", FindRoot()), "in.zarr/zarr.json", group)
	if l := open(t, serve(t, folder, "")+"/v3/g/a", FindRoot()); l.Path != "g/a" {
		t.Errorf("on a web server the path is %q", l.Path)
	}
	_, err := Open(t.Context(), folder+"/damaged/a", FindRoot())
	wantError(t, "a damaged group", err, "location.Root")
	_, err = Open(t.Context(), folder+"/v3/a", FindRoot(), MaxDocument(10))
	wantError(t, "a large group", err, "limit of 10")
}

func TestFindRootGoesOnFromTheTargetOfALink(t *testing.T) {
	folder := hierarchies(t)
	link(t, "v3/g", folder+"/inner.zarr")
	link(t, "v3", folder+"/outer")
	for loc, want := range map[string]string{"inner.zarr": "g", "inner.zarr/a": "g/a", "outer": "", "outer/g/a": "g/a"} {
		l := open(t, folder+"/"+loc, FindRoot())
		if found, err := exists(t.Context(), l.Store, "g/in.zarr/zarr.json"); !found || l.Path != want {
			t.Errorf("%s has the path %q, want %q; it is rooted at v3: %v, %v", loc, l.Path, want, found, err)
		}
	}
}

func TestNamedRoot(t *testing.T) {
	folder := hierarchies(t)
	for _, root := range []string{"", "v3", "v3/g", "v3/g/in.zarr"} {
		l := open(t, folder+"/v3/g/in.zarr", FindRoot(), Root(folder+"/"+root))
		wantValue(t, l, "zarr.json", group)
		if path.Join(root, l.Path) != "v3/g/in.zarr" {
			t.Errorf("below %q the path is %q", root, l.Path)
		}
	}
	_, err := Open(t.Context(), folder+"/v3", Root(strings.TrimSuffix(folder+"/v3", "3")))
	wantError(t, "a root beside the node", err, "not below the root")

	link(t, "v3", folder+"/link")
	if l := open(t, folder+"/link/g", Root(folder+"/v3")); l.Path != "g" {
		t.Errorf("through a link the path is %q", l.Path)
	}
}

// height returns how many folders lie above s, as far as a change may follow them.
func height(s store.Store) int {
	if nested, ok := s.(store.Nested); ok {
		for _, p := range nested.Parents() {
			return 1 + height(p.Store)
		}
	}
	return 0
}

func TestARootBoundsAChange(t *testing.T) {
	folder := files{"g/zarr.json": group, "a.zip": files{"v/w/k": ""}.zipped(t), "refs.json": `{"v/w/k": ""}`}.write(t)
	for _, trace := range []Option{Trace(nil), Trace(io.Discard)} {
		for loc, want := range map[string]int{"g/a": strings.Count(folder, "/") + 2, "a.zip": 0, "a.zip/v/w": 2, "refs.json/v": 1} {
			loc = folder + "/" + loc
			if got := height(open(t, loc, trace).Store); got != want {
				t.Errorf("%s has %d folders above it, want %d", loc, got, want)
			}
			for _, bound := range []Option{FindRoot(), Root(loc)} {
				if got := height(open(t, loc, trace, bound).Store); got != 0 {
					t.Errorf("the root of %s has %d folders above it", loc, got)
				}
			}
		}
	}
}

func TestARootKeepsWhatItsStoreCanDo(t *testing.T) {
	var log strings.Builder
	folder := files{"k": "value"}.write(t)
	ctx, s := t.Context(), open(t, folder, Root(folder), Trace(&log)).Store
	unlock, err := s.(store.Locker).Lock(ctx, "k")
	must(t, err)
	unlock()
	release, err := s.(store.Sharer).Share(ctx, "k")
	must(t, err)
	release()
	must(t, s.(store.Sharer).Drain(ctx, "k"))
	must(t, s.(store.Mover).Move(ctx, "k", "a/k"))
	if want := "lock k: ok\nshare k: ok\ndrain k: ok\nmove k to a/k: ok\n"; log.String() != want {
		t.Errorf("the requests are\n%swant\n%s", &log, want)
	}
}
