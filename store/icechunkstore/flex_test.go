package icechunkstore

import (
	"encoding/binary"
	"maps"
	"slices"
	"testing"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/zarr/zarr/internal/testkit"
)

// A flexWriter writes nil, strings and maps as a FlexBuffer whose numbers have two bytes.
type flexWriter []byte

type flexMapOf = map[string]any

func (w *flexWriter) number(n int) { *w = binary.LittleEndian.AppendUint16(*w, uint16(n)) }

func (w *flexWriter) offset(to int) { w.number(len(*w) - to) }

func (w *flexWriter) text(s string) (at int) {
	w.number(len(s))
	at, *w = len(*w), append(*w, s+"\x00"...)
	return at
}

func (w *flexWriter) value(v any) (at int, kind byte) {
	members, isMap := v.(flexMapOf)
	if s, ok := v.(string); ok {
		return w.text(s), flexString<<2 | 1
	} else if !isMap {
		return 0, 0
	}
	var keys, values []int
	var kinds []byte
	for _, key := range slices.Sorted(maps.Keys(members)) {
		at, kind := w.value(members[key])
		keys, values, kinds = append(keys, w.text(key)), append(values, at), append(kinds, kind)
	}
	vector := func(items []int) (start int) {
		w.number(len(items))
		start = len(*w)
		for _, item := range items {
			w.offset(item)
		}
		return start
	}
	w.offset(vector(keys))
	w.number(2)
	at = vector(values)
	*w = append(*w, kinds...)
	return at, flexMap<<2 | 1
}

func settings() []byte {
	var w flexWriter
	at, kind := w.value(flexMapOf{"caching": nil, "virtual_chunk_containers": flexMapOf{
		"s3://a/":       flexMapOf{"name": nil, "url_prefix": "s3://a/"},
		"gcs://b/days/": flexMapOf{"name": "days", "url_prefix": "gcs://b/days/", "store": flexMapOf{"endpoint_url": "http://127.0.0.1:1"}},
	}})
	w.offset(at)
	return append(w, kind, 2)
}

func withSettings(config []byte) *repoInfo {
	b := flatbuffers.NewBuilder(0)
	vector := b.CreateByteVector(config)
	b.StartObject(int(repoConfig) + 1)
	b.PrependUOffsetTSlot(int(repoConfig), vector, 0)
	b.Finish(b.EndObject())
	return &repoInfo{root: rootOf(slices.Clip(b.FinishedBytes()))}
}

func TestALocationInANamedContainer(t *testing.T) {
	info := withSettings(settings())
	if got, err := virtualURL(info, "vcc://days/2020/a%20b.nc"); got != "gs://b/days/2020/a b.nc" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	_, err := virtualURL(info, "vcc://day/a.nc")
	testkit.WantError(t, err, `no container named "day"`)
	_, err = virtualURL(new(refFiles), "vcc://days/a.nc")
	testkit.WantError(t, err, "only in a repository of version 2")
}

func FuzzSettings(f *testing.F) {
	f.Add(settings())
	f.Fuzz(func(t *testing.T, config []byte) {
		if prefix, err := withSettings(config).container("days"); err == nil && (prefix == "" || len(prefix) > len(config)) {
			t.Errorf("the prefix is %q", prefix)
		}
	})
}
