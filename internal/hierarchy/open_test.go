package hierarchy

import (
	"errors"
	"io/fs"
	"strings"
	"testing"

	"github.com/zarr/zarr/store"
)

func TestTheRequestsOfOpen(t *testing.T) {
	for _, c := range []struct {
		name         string
		format       int
		consolidated bool
		mode         Mode
		path         string
		listed       bool // the documents come from consolidated metadata
		requests     string
	}{
		{"an array takes one", 3, true, Auto, "g/a", false, "get g/a/zarr.json"},
		{"a group brings its metadata", 3, true, Auto, "", false, "get zarr.json"},
		{"required metadata is sought from the top", 3, true, Require, "g/a", true, "get zarr.json"},
		{"ignoring saves nothing", 3, true, Ignore, "g", false, "get g/zarr.json"},
		{"v3 is tried first", 2, false, Auto, "g/a", false, "get g/a/zarr.json, get g/a/.zmetadata, get g/a/.zarray, get g/a/.zattrs"},
		{"the metadata stands for its group", 2, true, Auto, "", true, "get zarr.json, get .zmetadata"},
		{"required metadata is sought from the top", 2, true, Require, "g/a", true, "get zarr.json, get .zmetadata"},
		{"ignored metadata is not fetched", 2, true, Ignore, "", false, "get zarr.json, get .zarray, get .zgroup, get .zattrs"},
	} {
		t.Run(version(c.format)+" "+c.name, func(t *testing.T) {
			f := sample(t, c.format, c.consolidated)
			f.Mode = c.mode
			if e := f.open(c.path); e.Format != c.format || e.Array != (c.path == "g/a") || e.FromConsolidated != c.listed {
				t.Errorf("opened %+v: %+v", e, e.Node)
			}
			same(t, f.requests(), c.requests)
		})
	}
}

func TestANodeWithoutItsOwnDocument(t *testing.T) {
	for format, keys := range map[int][]string{2: {"g/.zgroup", "g/a/.zarray"}, 3: {"g/zarr.json", "g/a/zarr.json"}} {
		ctx := t.Context()
		f := sample(t, format, false)
		check(t, f.memory.Delete(ctx, keys[0], store.Condition{}))
		if e := f.open("g"); e.Doc != nil || e.Array || e.Format != format {
			t.Errorf("a folder above a node is not a group of its version: %+v", e.Node)
		}

		f = sample(t, format, true)
		check(t, f.memory.Delete(ctx, keys[1], store.Condition{}))
		if e := f.open("g/a"); !e.FromConsolidated || !e.Array {
			t.Errorf("consolidated metadata does not stand in: %+v", e)
		}
		f.Mode = Ignore
		if _, err := f.Open(ctx, "g/a"); !IsNotFound(err) || !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("a folder of chunks gives %v", err)
		}
	}
}

func TestUnusableMetadataWarnsUnlessItIsRequired(t *testing.T) {
	f := sample(t, 2, true)
	f.put(".zmetadata", "{")
	var warning error
	f.Warn = func(err error) { warning = err }
	if e := f.open(""); e.FromConsolidated || !IsDamage(warning) {
		t.Errorf("opened %+v with the warning %v", e, warning)
	}
	f.Mode = Require
	if _, err := f.Open(t.Context(), ""); !IsDamage(err) {
		t.Errorf("got %v", err)
	}

	f = sample(t, 3, false)
	f.Mode = Require
	if _, err := f.Open(t.Context(), "g/a"); err == nil || !strings.Contains(err.Error(), "required") {
		t.Errorf("got %v", err)
	}
}

func TestTheRequestsOfMembers(t *testing.T) {
	for consolidated, requests := range map[bool]string{true: "", false: "list, get g/zarr.json"} {
		f := sample(t, 3, consolidated)
		f.put(Staging+"/zarr.json", f.contents()["g/zarr.json"]) // a copy's records are no members
		root := f.open("")
		f.requests()
		members, err := f.Members(t.Context(), root)
		if err != nil || len(members) != 1 || members[0].Path != "g" {
			t.Fatalf("got %v, %v", members, err)
		}
		same(t, f.requests(), requests)
	}
}
