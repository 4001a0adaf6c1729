package inspect

import (
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/store/memstore"
)

func TestDiffTellsJSONValuesFromTheirText(t *testing.T) {
	// An array of two elements, which is absent without them.
	objects := func(fill, elements string) *zarr.Node {
		s := memstore.New()
		put(t, s, ".zarray", `{"zarr_format":2,"shape":[2],"chunks":[2],"dtype":"|O","fill_value":`+fill+`,"filters":[{"id":"json2"}]}`)
		if elements != "" {
			put(t, s, "0", "["+elements+`,"|O",[2]]`)
		}
		return open(t, s)
	}
	const one = "values differ in 1 of 2 elements; "
	for i, tt := range []struct {
		a, b *zarr.Node
		want string
	}{
		{objects("0", `"a",7`), objects("0", `"a","7"`), one + `[1] 7 "7"`},
		{objects("0", `null,true`), objects("0", `"",true`), one + `[0] null ""`},
		{objects("0", `{"a":1,"b":[2]},1`), objects("0", `{"b": [2], "a": 1},1.0`), ""},
		{objects("0", `"a",{}`), vector(t, "string", "a", "{}"), one + `[1] {} "{}"`},
		{vector(t, "U2", "a", "7"), objects("0", `"a",7`), one + `[1] "7" 7`},
		{objects("0", `"a","7"`), vector(t, "string", "a", "7"), ""},
		{objects("0", ""), objects("null", `0,""`), one + `[1] 0 ""`},
		{objects("null", ""), vector(t, "string", "", ""), ""},
	} {
		if got := diffOf(t, tt.a, tt.b, DiffOptions{}); got != tt.want {
			t.Errorf("case %d: got %q, want %q", i, got, tt.want)
		}
	}
}
