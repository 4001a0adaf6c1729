package zarr_test

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// layers is the order of the folders in internal/. Each may import only those before it.
var layers = []string{
	"base", "nd", "element", "codecs", "format", "convention", "stores", "foreign",
	"engine", "hierarchy", "core", "scan", "jobs", "app", "testkit", "release",
}

// standsWith gives each exported package the layer that it belongs to.
var standsWith = map[string]string{
	"store": "base", "dtype": "base", "codec": "base", "zarrerr": "base", "store/": "stores", "location": "foreign",
	"": "jobs", "transfer": "jobs", "inspect": "jobs", "dataset": "jobs", "ome": "jobs", "cmd/": "app", "bench/": "app",
}

// layerOf takes an import path without the module's.
func layerOf(t *testing.T, path string) int {
	folder, rest, below := strings.Cut(path, "/")
	if below {
		folder += "/"
	}
	name, exported := standsWith[folder]
	if !exported {
		name, _, _ = strings.Cut(rest, "/")
	}
	if !slices.Contains(layers, name) {
		t.Fatalf("%s belongs to no layer", path)
	}
	return slices.Index(layers, name)
}

func TestEachLayerImportsOnlyThoseBeforeIt(t *testing.T) {
	const module = "github.com/zarr/zarr"
	listing := ok(exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output())(t)
	for line := range strings.Lines(string(listing)) {
		var paths []string
		for _, path := range strings.Fields(line) {
			if rest, ours := strings.CutPrefix(path, module); ours {
				paths = append(paths, strings.TrimPrefix(rest, "/"))
			}
		}
		for _, imported := range paths[1:] {
			if layerOf(t, imported) > layerOf(t, paths[0]) {
				t.Errorf("%s imports %s, which is in a later layer", paths[0], imported)
			}
			if imported == "internal/engine" && paths[0] != "internal/core" {
				t.Errorf("%s imports the engine, which is private to core", paths[0])
			}
		}
	}
}

func TestEachLayerSaysWhatItIsFor(t *testing.T) {
	for _, folder := range ok(os.ReadDir("internal"))(t) {
		if doc := ok(exec.Command("go", "list", "-e", "-f", "{{.Doc}}", "./internal/"+folder.Name()).Output())(t); !strings.HasPrefix(string(doc), "Package ") {
			t.Errorf("internal/%s has no package comment", folder.Name())
		}
	}
}

func TestNoHeavyOrConcreteImports(t *testing.T) {
	for pkg, forbidden := range map[string]string{
		".":                      `^net/http$|aws|Azure|google|zarr/store/.*|zarr/location$`,
		"./transfer":             `^net/http$|aws|Azure|google|zarr/location$`,
		"./dataset":              `^net/http$|aws|Azure|google|zarr/location$`,
		"./ome":                  `^net/http$|aws|Azure|google|zarr/location$`,
		"./internal/engine":      `zarr/internal/(codecs|stores/transformers|format/layout|format/meta)|zarr/store/.*`,
		"./internal/format/meta": `zarr/internal/(codecs|format/chain)|zarr/codec$`,
	} {
		deps := ok(exec.Command("go", "list", "-deps", pkg).Output())(t)
		if found := regexp.MustCompile("(?m)" + forbidden).Find(deps); found != nil {
			t.Errorf("%s imports %s", pkg, found)
		}
	}
}

// The go.sum of a program has all that the tests of its packages import.
func TestNoCloudSDKComesWithTheLibrary(t *testing.T) {
	own := ok(exec.Command("go", "list", "-deps", "-f", "{{if and .Module .Module.Main}}{{.ImportPath}}{{end}}",
		".", "./store/filestore", "./store/memstore", "./store/zipstore", "./store/httpstore").Output())(t)
	deps := ok(exec.Command("go", append([]string{"list", "-test", "-deps"}, strings.Fields(string(own))...)...).Output())(t)
	if found := regexp.MustCompile(`.*(aws|Azure|google|oauth2).*`).Find(deps); found != nil {
		t.Errorf("a test imports %s", found)
	}
}

// The command turns the library's names into flags, in internal/app/display/hints.go.
func TestOnlyTheCommandNamesFlags(t *testing.T) {
	listing := ok(exec.Command("go", "list", "-deps", "-f", `{{if and .Module .Module.Main}}{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}{{end}}`,
		"./transfer", "./inspect", "./dataset", "./ome", "./location").Output())(t)
	for path := range strings.Lines(string(listing)) {
		path = strings.TrimSpace(path)
		if path == "" {
			continue
		}
		if found := regexp.MustCompile(`"[^"\n]*(--[a-z]+|gozarr [a-z]+)`).Find(ok(os.ReadFile(path))(t)); found != nil {
			t.Errorf("%s has %s", path, found)
		}
	}
}
