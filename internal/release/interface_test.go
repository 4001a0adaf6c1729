package release

import (
	"encoding/json"
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var add = flag.Bool("add", false, "bring the snapshots up to date with what is new, and with the removals that the changelog has")

// frozen compares lines with a snapshot.
func frozen(t *testing.T, name string, lines []string) {
	path, changelog := "testdata/"+name, read(t, root+"/CHANGELOG.md")
	promised := strings.FieldsFunc(read(t, path), func(r rune) bool { return r == '\n' })
	promised = slices.DeleteFunc(promised, func(line string) bool { return !slices.Contains(lines, line) && mayGo(changelog, line) })
	for _, line := range promised {
		if !slices.Contains(lines, line) {
			t.Errorf("a release has promised, and CHANGELOG.md has no upgrade step for its removal: %s", line)
		}
	}
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(promised, lines))))
	if *add {
		check(t, os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o600))
		return
	}
	for _, line := range all {
		if !slices.Contains(promised, line) {
			t.Errorf("new, and to be supported once -add has put it in %s: %s", path, line)
		}
	}
}

// mayGo reports whether the changelog's newest section has a row "Removed `name`" with an upgrade
// step, for what a line of a snapshot names or for the type, command or field that holds it.
func mayGo(changelog, line string) bool {
	_, newest, _ := strings.Cut(changelog, "\n## ")
	newest, _, _ = strings.Cut(newest, "\n## ")
	for _, row := range regexp.MustCompile(`(?m)^\| Removed (.*) \| (.*\w.*) \|$`).FindAllStringSubmatch(newest, -1) {
		for _, name := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(row[1], -1) {
			if rest, ok := strings.CutPrefix(line+" ", name[1]); ok && (rest[0] == ' ' || rest[0] == '.') && row[2] != "None" {
				return true
			}
		}
	}
	return false
}

func TestARemovalNeedsAnUpgradeStep(t *testing.T) {
	changelog := "# Changelog\n\n## Unreleased\n\n" +
		"| Removed `zarr.Writer` and `gozarr copy --part` | Use `zarr.Append` |\n| Removed `zarr.Read` | None |\n| Removed `zarr.Fill` | |\n" +
		"| `zarr.Write` refuses more | Write less |\n\n## Earlier\n\n| Removed `zarr.Delete` | Keep it |\n"
	for line, want := range map[string]bool{
		"zarr.Writer type struct": true, "zarr.Writer.Close func() error": true, "gozarr copy --part": true,
		"gozarr copy --parts": false, "zarr.Append func()": false, "zarr.Read func()": false, "zarr.Fill func()": false,
		"zarr.Write func()": false, "zarr.Delete func()": false,
	} {
		if mayGo(changelog, line) != want {
			t.Errorf("may %q go? want %v", line, want)
		}
	}
}

func TestExportedNames(t *testing.T) {
	exports, public := map[string]string{}, []string{}
	packages := slices.DeleteFunc(strings.Fields(run(t, root, "go", "list", "-f", `{{if ne .Name "main"}}{{.ImportPath}}{{end}}`, "./...")),
		func(path string) bool { return strings.Contains(path, "/internal/") })
	for line := range strings.Lines(run(t, root, "go", append([]string{"list", "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}"}, packages...)...)) {
		path, file, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		exports[path] = file
	}
	loader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	for _, path := range packages {
		pkg, err := loader.Import(path)
		check(t, err)
		for _, name := range pkg.Scope().Names() {
			if o := pkg.Scope().Lookup(name); o.Exported() {
				public = append(public, describe(pkg.Name()+"."+name, o)...)
			}
		}
	}
	frozen(t, "api.txt", public)
}

// describe returns a line for each thing that a program can rely on.
func describe(name string, o types.Object) (lines []string) {
	switch o := o.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("%s const %s = %s", name, spell(o.Type()), o.Val().ExactString())}
	case *types.TypeName:
	default:
		return []string{name + " " + spell(o.Type())}
	}
	kind := spell(o.Type().Underlying())
	switch t := o.Type().Underlying().(type) {
	case *types.Struct:
		kind = "struct"
		for i := range t.NumFields() {
			if f := t.Field(i); f.Exported() {
				lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s.%s %s %s", name, f.Name(), spell(f.Type()), t.Tag(i))))
			}
		}
	case *types.Interface:
		kind = fmt.Sprintf("interface of %d methods", t.NumMethods()) // one more would break its implementations
	}
	for _, receiver := range []types.Type{o.Type(), types.NewPointer(o.Type())} {
		for m := range types.NewMethodSet(receiver).Methods() {
			if m.Obj().Exported() {
				lines = append(lines, fmt.Sprintf("%s.%s %s", name, m.Obj().Name(), spell(m.Type())))
			}
		}
	}
	return append(lines, name+" type "+kind)
}

// spell leaves out the names of parameters, which no caller depends on.
func spell(t types.Type) string {
	text := types.TypeString(t, (*types.Package).Name)
	return regexp.MustCompile(`(\(|, )#?\w+ `).ReplaceAllString(text, "$1")
}

func TestTheReferenceShowsNoInternalName(t *testing.T) {
	var internal, public []string
	for _, path := range strings.Fields(run(t, root, "go", "list", "-f", `{{if ne .Name "main"}}{{.ImportPath}}{{end}}`, "./...")) {
		if strings.Contains(path, "/internal/") {
			internal = append(internal, path[strings.LastIndex(path, "/")+1:])
		} else {
			public = append(public, path)
		}
	}
	name := regexp.MustCompile(`\b(` + strings.Join(internal, "|") + `)\.[A-Z]\w*`)
	for _, path := range public {
		if found := name.FindAllString(run(t, root, "go", "doc", "-all", path), -1); found != nil {
			t.Errorf("%s shows %s", path, found)
		}
	}
}

func TestCommandsAndFlags(t *testing.T) {
	var lines []string
	_, list, _ := strings.Cut(run(t, ".", "gozarr", "--help"), "Available Commands:")
	list, _, _ = strings.Cut(list, "\n\n")
	for _, command := range append(regexp.MustCompile(`(?m)^  \w+`).FindAllString(list, -1), "") {
		args := strings.Fields(command)
		lines = append(lines, strings.TrimSpace("gozarr "+strings.TrimSpace(command)))
		prefix := lines[len(lines)-1]
		for _, flag := range regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[\w-]+)`).FindAllStringSubmatch(run(t, ".", "gozarr", append(args, "--help")...), -1) {
			lines = append(lines, strings.TrimSpace(prefix+" "+flag[2]+" "+flag[1]))
		}
	}
	frozen(t, "flags.txt", lines)
}

func TestJSONFields(t *testing.T) {
	dir := unpack(t, "testdata/formats/1")
	check(t, os.WriteFile(dir+"/v3.zarr/sharded/stray", nil, 0o600))
	var lines []string
	var visit func(path string, v any)
	visit = func(path string, v any) {
		lines = append(lines, path)
		if regexp.MustCompile(`\.(attributes|data_type|fill_value|read|write)$`).MatchString(path) {
			return // the metadata's own
		}
		switch v := v.(type) {
		case map[string]any:
			for name, member := range v {
				visit(path+"."+name, member)
			}
		case []any:
			for _, item := range v {
				visit(path, item)
			}
		}
	}
	for _, command := range []string{"info v3.zarr", "stats v3.zarr", "stats v3.zarr/sharded", "verify v3.zarr", "locate v3.zarr/sharded 0,0"} {
		var v any
		args := append(strings.Fields(command), "--json")
		check(t, json.Unmarshal([]byte(run(t, dir, "gozarr", args...)), &v))
		visit(args[0], v)
	}
	frozen(t, "fields.txt", lines)
}
