// Package datatest runs tests that are data files. A case is its input, a line of four
// dashes and the exact output, and an empty line ends it. Lines that start with "#" are
// comments. go test -update writes the output that it gets into the files.
package datatest

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write the output of each case into its file")

const divider = "\n----"

// Run gives run the first word of each case in testdata/*.txt and the rest of its input,
// in order. A case may rely on those before it in its file.
func Run(t *testing.T, run func(t *testing.T, command, input string) string) {
	paths, _ := filepath.Glob("testdata/*.txt")
	if len(paths) == 0 {
		t.Fatal("there is no testdata/*.txt")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { runFile(t, path, run) })
	}
}

func runFile(t *testing.T, path string, run func(t *testing.T, command, input string) string) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	cases := strings.Split(strings.TrimSpace(string(text)), "\n\n")
	for i, c := range cases {
		head, want, _ := strings.Cut(c, divider)
		input := head
		for strings.HasPrefix(input, "#") {
			_, input, _ = strings.Cut(input, "\n")
		}
		if input == "" {
			continue
		}
		command, rest, _ := strings.Cut(input, " ")
		got := strings.TrimSpace(run(t, command, rest))
		if got != strings.TrimSpace(want) && !*update {
			t.Errorf("%s\n---- got\n%s\n---- want%s", head, got, want)
		}
		cases[i] = head + divider + "\n" + got
	}
	if *update {
		if err := os.WriteFile(path, []byte(strings.Join(cases, "\n\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
