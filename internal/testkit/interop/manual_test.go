package interop

import (
	"errors"
	"go/scanner"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
)

const project = "../../.."

// listed returns the names in the first column of the first table below a heading, each
// with the second column of its row.
func listed(t *testing.T, page, heading string) map[string]string {
	t.Helper()
	_, section, _ := strings.Cut(string(need(os.ReadFile(filepath.Join(project, "docs", page))).in(t)), "# "+heading)
	names, name := map[string]string{}, regexp.MustCompile("`([^`]+)`")
	for row := range strings.Lines(regexp.MustCompile(`(?m)(^\|.*\n)+`).FindString(section)) {
		cells := strings.Split(row, "|")
		for _, match := range name.FindAllStringSubmatch(cells[1], -1) {
			names[match[1]] = strings.TrimSpace(cells[2])
		}
	}
	if len(names) == 0 {
		t.Fatalf("%s has no table below %q", page, heading)
	}
	return names
}

// understood reports whether a document's only fault, if it has one, is a lack of settings.
func understood(t *testing.T, members string, args ...any) bool {
	_, err := array(line3(members, args...)).contents(t)
	return !errors.Is(err, errors.ErrUnsupported)
}

func sameNames[A, B any](t *testing.T, what string, manual map[string]A, product map[string]B) {
	t.Helper()
	if got, want := slices.Sorted(maps.Keys(manual)), slices.Sorted(maps.Keys(product)); !slices.Equal(got, want) {
		t.Errorf("the manual lists the %s\n%s\nbut there are\n%s", what, got, want)
	}
}

// namesIn returns the string literals in a package that is accepts. Names that no
// registry holds can be found only so.
func namesIn(t *testing.T, pkg string, is func(name string) bool) map[string]bool {
	names := map[string]bool{}
	for _, path := range need(filepath.Glob(filepath.Join(project, pkg, "*.go"))).in(t) {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		var s scanner.Scanner
		source := need(os.ReadFile(path)).in(t)
		s.Init(token.NewFileSet().AddFile(path, -1, len(source)), source, nil, 0)
		for _, kind, literal := s.Scan(); kind != token.EOF; _, kind, literal = s.Scan() {
			if name := strings.Trim(literal, `"`); kind == token.STRING && name != "" && is(name) {
				names[name] = true
			}
		}
	}
	return names
}

func TestTheManualListsTheDataTypes(t *testing.T) {
	isType := func(name string) bool {
		var typ dtype.Type
		return !errors.Is(typ.UnmarshalJSON([]byte(text(name))), errors.ErrUnsupported)
	}
	manual := listed(t, "formats.md", "Data types")
	for name := range manual {
		if !isType(name) {
			t.Errorf("the manual lists %s, which is refused", name)
		}
	}
	for name := range namesIn(t, "dtype", isType) {
		_, found := manual[strings.TrimPrefix(name, "complex_")]
		if !found && name != "vlen_array" { // which has no name in v3
			t.Errorf("the manual lacks %s", name)
		}
	}
}

func TestTheManualListsTheExtensions(t *testing.T) {
	kinds := map[string]map[string]bool{"codec": {}, "grid": {}, "key encoding": {}, "storage transformer": {}}
	for name, kind := range listed(t, "formats.md", "Codecs") {
		if kinds[kind] == nil {
			kind = "codec"
		}
		kinds[kind][name] = true
	}
	sameNames(t, "codecs", kinds["codec"], zarr.DefaultRegistry().Codecs)
	sameNames(t, "storage transformers", kinds["storage transformer"], zarr.DefaultRegistry().Transformers)
	sameNames(t, "grids", kinds["grid"], namesIn(t, "internal/format/layout", func(name string) bool {
		return understood(t, `"chunk_grid":%s`, named(name, `"kind":"inline"`))
	}))
	sameNames(t, "key encodings", kinds["key encoding"], namesIn(t, "internal/format/layout", func(name string) bool {
		return understood(t, `"chunk_key_encoding":%q`, name)
	}))
	for name, kind := range listed(t, "formats.md", "Refused") {
		if understood(t, map[string]string{"codec": `"codecs":["bytes",%q]`, "data type": `"data_type":%q`}[kind], name) {
			t.Errorf("the manual says that %s is refused", name)
		}
	}
}

func TestTheManualListsTheStores(t *testing.T) {
	packages := map[string]bool{}
	for _, entry := range need(os.ReadDir(filepath.Join(project, "store"))).in(t) {
		if entry.IsDir() && entry.Name() != "storetest" && entry.Name() != "testdata" {
			packages[entry.Name()] = true
		}
	}
	sameNames(t, "stores", listed(t, "stores.md", "Stores"), packages)
}
