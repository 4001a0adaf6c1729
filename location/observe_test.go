package location

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr/store"
)

func TestObserveSeesEveryStoreAndNoSecret(t *testing.T) {
	data := serve(t, files{"era5/a.nc": "0123456789"}.write(t), "token=SECRET")
	refs := fmt.Sprintf(`{"k": ["%s/era5/a.nc?token=SECRET", 2, 3], "denied": ["%[1]s/era5/a.nc?wrong=SECRET"]}`, data)
	web := serve(t, files{"refs.json": refs}.write(t), "key=SECRET")

	var seen []string
	var others int
	var log strings.Builder
	l := open(t, strings.Replace(web, "://", "://u:SECRET@", 1)+"/refs.json?key=SECRET", Allow(data), Trace(&log),
		Observe(nil), Observe(func(store.Request) { others++ }), Observe(func(r store.Request) {
			if text := fmt.Sprintf("%+v", r); strings.Contains(text, "SECRET") {
				t.Errorf("a request shows a secret: %s", text)
			}
			seen = append(seen, fmt.Sprint(r.Op, " ", r.Address, "/", r.Key, " ", r.Range, " ", r.Bytes, " ", r.Err != nil))
		}))
	wantValue(t, l, "k", "234")
	_, err := read(t, l.Store, "denied")
	wantError(t, "a wrong token", err, "403")

	want := []string{
		fmt.Sprintf("get %s/refs.json 0- %d false", web, len(refs)),
		"get " + data + "/era5/a.nc 2-4 3 false",
		"get " + data + "/era5/a.nc 0- 0 true",
	}
	if !slices.Equal(seen, want) || others != len(want) || strings.Count(log.String(), "\n") != len(want) {
		t.Errorf("the requests are %q, want %q; another observer saw %d, and the trace is\n%s", seen, want, others, &log)
	}
}

func TestObserveSeesANewArchive(t *testing.T) {
	var seen []store.Request
	l := open(t, t.TempDir()+"/new.zip", Create(), Observe(func(r store.Request) { seen = append(seen, r) }))
	must(t, put(t, l.Store, "k", "value"))
	if last := seen[len(seen)-1]; last.Op != "put" || last.Bytes != 5 || !strings.HasSuffix(last.Address, "/new.zip") {
		t.Errorf("the last request is %+v", last)
	}
}
