package location

import (
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// follow reads what a reference in folder of the location names.
func follow(t *testing.T, l *Location, folder, ref string) (string, error) {
	s, key, err := l.Resolver(t.Context(), folder, ref)
	if err != nil {
		return "", err
	}
	return read(t, s, key)
}

func wantTarget(t *testing.T, l *Location, folder, ref, want string) {
	t.Helper()
	if got, err := follow(t, l, folder, ref); got != want || err != nil {
		t.Errorf("%s: %q gives %q and %v, want %q", l, ref, got, err, want)
	}
}

func wantRefusal(t *testing.T, l *Location, folder, ref string) {
	t.Helper()
	_, err := follow(t, l, folder, ref)
	wantError(t, ref, err, "location.Allow")
	if !errors.Is(err, fs.ErrPermission) {
		t.Errorf("%s: %q gives %v, want a denial", l, ref, err)
	}
}

func targets() files {
	return files{"d/v/a.nc": "inside", "d/v2/a.nc": "beside", "data/a.nc": "allowed", "data2/a.nc": "private"}
}

func TestReferencesStayBelowTheirFolder(t *testing.T) {
	folder := targets().write(t)
	for _, base := range []string{folder, serve(t, folder, "")} {
		l, widened := open(t, base+"/d"), open(t, base+"/d", Allow(base+"/data"))
		for _, ref := range []string{"a.nc", "./x/../a.nc", "../v/a.nc", base + "/d/v/a.nc"} {
			wantTarget(t, l, "v", ref, "inside")
		}
		for _, ref := range []string{"../../data/a.nc", base + "/data/a.nc"} {
			wantRefusal(t, l, "v", ref)
			wantTarget(t, widened, "v", ref, "allowed")
		}
		for _, ref := range []string{"../v2/a.nc", base + "/data2/a.nc", base + "/data/../data2/a.nc", folder + "/data2/a.nc"} {
			wantRefusal(t, widened, "v", ref)
		}
		wantTarget(t, open(t, base+"/d", Allow(base+"/data/a.nc")), "v", base+"/data/a.nc", "allowed")
		if _, err := follow(t, l, "..", "data/a.nc"); !errors.Is(err, fs.ErrInvalid) {
			t.Errorf("a folder outside the store gives %v", err)
		}
	}
}

func TestReferencesThroughLinks(t *testing.T) {
	folder := targets().write(t)
	link(t, "../../data", folder+"/d/v/out")
	link(t, "a.nc", folder+"/d/v/alias.nc")
	link(t, "d", folder+"/link")
	l := open(t, folder+"/link")
	wantTarget(t, l, "v", "alias.nc", "inside")
	wantTarget(t, l, "v", folder+"/d/v/a.nc", "inside")
	wantRefusal(t, l, "v", "out/a.nc")
	wantTarget(t, open(t, folder+"/link", Allow(folder+"/data")), "v", "out/a.nc", "allowed")
}

func TestReferencesInAnArchive(t *testing.T) {
	folder := files{"a.zip": files{"top/zarr.json": group, "top/v/a.nc": "inside", "top/b.nc": "beside"}.zipped(t), "c.nc": "outside"}.write(t)
	l := open(t, folder+"/a.zip/v")
	wantTarget(t, l, "", "a.nc", "inside")
	wantRefusal(t, l, "", "../b.nc")
	l = open(t, folder+"/a.zip/v", Allow(folder))
	wantTarget(t, l, "", "../b.nc", "beside")
	wantTarget(t, l, "", folder+"/c.nc", "outside")
}

func TestARefusedReferenceMakesNoRequest(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("a request for %s", r.URL) }))
	defer server.Close()
	l := open(t, server.URL+"/d?SECRET")
	for _, ref := range []string{
		strings.Replace(server.URL, "://", "://u:SECRET@", 1) + "/other/a.nc?SECRET",
		server.URL + "/d/%2e%2e/a.nc", server.URL + "/d/..%2Fa.nc", "%2e%2e/a.nc", "%25zz%2f..%2fa.nc", `..\a.nc`, "..;/a.nc",
	} {
		wantRefusal(t, l, "", ref)
	}
	_, err := follow(t, l, "", "cache::"+server.URL+"/d/a.nc?SECRET")
	wantError(t, "a chained URL", err, "chained")
}

func TestATokenStaysWithItsServer(t *testing.T) {
	folder := targets().write(t)
	first, plain, signed := serve(t, folder, "SECRET"), serve(t, folder, ""), serve(t, folder, "own")
	l := open(t, first+"/d?SECRET", Allow(plain, signed+"/data?own", signed+"/d"))
	wantTarget(t, l, "v", "a.nc", "inside")
	wantTarget(t, l, "v", plain+"/data/a.nc", "allowed")
	wantTarget(t, l, "v", signed+"/data/a.nc", "allowed")
	wantTarget(t, l, "v", signed+"/d/v2/a.nc?own", "beside")
}

func TestAReferencesFileIsConfined(t *testing.T) {
	folder := files{"in/refs.json": `{"k": ["../a.nc"]}`, "a.nc": "value"}.write(t)
	_, err := read(t, open(t, folder+"/in/refs.json").Store, "k")
	wantError(t, "a reference that climbs", err, "location.Allow")
	wantValue(t, open(t, folder+"/in/refs.json", Allow(folder)), "k", "value")
}
