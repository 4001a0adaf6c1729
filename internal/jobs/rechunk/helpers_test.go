package rechunk

import (
	"cmp"
	"encoding/json"
	"strings"
	"testing"

	"github.com/dustin/go-humanize"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/internal/scan"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readable(a *zarr.Array) *core.Array { return must(core.Of(a).Readable()) }

// unlisted is a store that cannot list, as a web server.
type unlisted struct{ store.Store }

func (u unlisted) Capabilities() store.Capabilities {
	caps := u.Store.Capabilities()
	caps.List = false
	return caps
}

// parseJob reads lines of a name and a value. Without "stored", the source cannot be listed.
func parseJob(t *testing.T, text string) Job {
	fields := map[string]string{}
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		fields[name] = strings.TrimSpace(value)
	}
	parseSpec := func(text string, shape []int64) zarr.ArraySpec {
		spec := zarr.ArraySpec{Shape: shape, DataType: dtype.Float32, Compressors: []codec.Config{codec.Zstd(3)}}
		check(t, json.Unmarshal([]byte(text), &spec))
		if fields["strings"] != "" {
			spec.DataType = dtype.String
		}
		return spec
	}
	ctx, s := t.Context(), store.Store(memstore.New())
	from := must(zarr.CreateArray(ctx, s, "", parseSpec(fields["from"], nil)))
	var stored [][]int64
	check(t, json.Unmarshal([]byte(cmp.Or(fields["stored"], "null")), &stored))
	for _, at := range stored {
		var where []zarr.Index
		for _, i := range at {
			where = append(where, zarr.At(i))
		}
		if length := fields["strings"]; length != "" {
			check(t, zarr.Write(ctx, from, []string{strings.Repeat("x", int(must(humanize.ParseBytes(length))))}, where...))
		} else {
			check(t, zarr.Write(ctx, from, []float32{1}, where...))
		}
	}
	if stored == nil {
		from = must(zarr.OpenArray(ctx, unlisted{s}, ""))
	}
	picks := must(index.Resolve(must(index.Parse(fields["select"])), from.Shape(), nil))
	to := must(zarr.CreateArray(ctx, memstore.New(), "", parseSpec(fields["to"], picks.Shape())))
	memory := int64(must(humanize.ParseBytes(fields["memory"])))
	view := scan.Select(readable(from), picks)
	return Job{
		From: view, Survey: must(scan.TakeSurvey(ctx, view, ListingMemory(memory))), To: readable(to), Memory: memory,
		Mode: map[string]Mode{"chunks": Chunks, "objects": Objects, "compare": Compare}[fields["mode"]],
	}
}
