package nczarr

import (
	"maps"
	"strings"
	"testing"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/meta"
)

// datasetOf takes the members of each node's main document.
func datasetOf(documents map[string]string) Dataset {
	d := Dataset{}
	for path, members := range documents {
		doc := jsondoc.Value("{" + members + "}").Object()
		d[path] = &meta.Node{Format: 2, Array: doc.Get("shape") != nil, Doc: doc}
	}
	return d
}

const superblock = `"_nczarr_superblock":{"version":"2.0.0"},`

func TestRecordsChange(t *testing.T) {
	for name, tt := range map[string]struct {
		detach bool
		nodes  map[string]string
		want   map[string]string // a part of each node that changes
	}{
		"capitals stay": {
			nodes: map[string]string{
				"":  `"_NCZARR_SUPERBLOCK":{"version":"2.0.0"},"_NCZARR_GROUP":{"dims":{"x":2},"vars":["a"]}`,
				"a": `"shape":[3],"_NCZARR_ARRAY":{"dimrefs":["/x"]}`,
			},
			want: map[string]string{"": `"_NCZARR_GROUP":{"dims":{"x":3}`},
		},
		"an array uses one dimension twice": {
			nodes: map[string]string{
				"":  superblock + `"_nczarr_group":{"dims":{"x":2},"vars":["a"]}`,
				"a": `"shape":[3,2],"_nczarr_array":{"dimrefs":["/x","/x"]}`,
			},
			want: map[string]string{"": `{"x":2,"x__len3":3}`, "a": `["/x__len3","/x"]`},
		},
		"the coordinate decides where none has the length": {
			nodes: map[string]string{
				"":  superblock + `"_nczarr_group":{"dims":{"x":2},"vars":["a","x"]}`,
				"a": `"shape":[4],"_nczarr_array":{"dimrefs":["/x"]}`,
				"x": `"shape":[3],"_nczarr_array":{"dimrefs":["/x"]}`,
			},
			want: map[string]string{"": `{"x":3,"x__len4":4}`, "a": `["/x__len4"]`},
		},
		"a scalar grows": {
			nodes: map[string]string{
				"":  superblock + `"_nczarr_group":{"dims":{},"vars":["a"]}`,
				"a": `"shape":[2],"_nczarr_array":{"dimrefs":[],"scalar":1}`,
			},
			want: map[string]string{"": `{"dim_2":2}`, "a": `{"dimrefs":["/dim_2"]}`},
		},
		"what is not listed or not there counts for nothing": {
			nodes: map[string]string{
				"":  superblock + `"_nczarr_group":{"dims":{"x":2},"vars":["gone","../a",""]}`,
				"a": `"shape":[3],"_nczarr_array":{"dimrefs":["/x"]}`,
			},
		},
		"a detached group keeps two dimensions of one name apart": {
			detach: true,
			nodes: map[string]string{
				"":    `"_nczarr_group":{"dims":{"x":2},"vars":["a"],"groups":["g"]}`,
				"a":   `"shape":[5,2],"_nczarr_array":{"dimrefs":["/x","/g/x"]}`,
				"g":   `"_nczarr_group":{"dims":{"x":7},"vars":["b"]}`,
				"g/b": `"shape":[7,2],"_nczarr_array":{"dimrefs":["/g/g/x","/g/x"]}`,
			},
			want: map[string]string{"": `{"x":2,"x_":5}`, "a": `["/x_","/x"]`, "g/b": `["/g/x","/x"]`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			d, changed := datasetOf(tt.nodes), Dataset{}
			if tt.detach {
				changed = detach(d)
				maps.Copy(d, changed)
			}
			maps.Copy(changed, Reconcile(d))
			if len(changed) != len(tt.want) {
				t.Errorf("%d nodes changed, want %d", len(changed), len(tt.want))
			}
			maps.Copy(d, changed)
			for path, want := range tt.want {
				if got := string(d[path].Doc.Value().Compact()); !strings.Contains(got, want) {
					t.Errorf("%q is %s, want %s in it", path, got, want)
				}
			}
			if again := Reconcile(d); len(again) > 0 {
				t.Errorf("%d nodes changed again", len(again))
			}
		})
	}
}
