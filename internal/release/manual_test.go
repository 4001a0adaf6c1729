package release

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func eachPage(t *testing.T, test func(t *testing.T, path, text string)) {
	for _, pattern := range []string{"/*.md", "/docs/*.md"} {
		paths, err := filepath.Glob(root + pattern)
		check(t, err)
		for _, path := range paths {
			t.Run(filepath.Base(path), func(t *testing.T) { test(t, path, read(t, path)) })
		}
	}
}

func blocks(text, language string) (found []string) {
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// The console blocks of a page run in order in an empty folder, and print what they show.
func TestCommandsOfTheManual(t *testing.T) {
	// Sizes of stored bytes depend on the zstd encoder, and memory on the number of processors.
	sizes := regexp.MustCompile(`[\d.]+ [KMG]?i?B\b`)
	eachPage(t, func(t *testing.T, _, text string) {
		dir := t.TempDir()
		for _, step := range strings.Split("\n"+strings.Join(blocks(text, "console"), ""), "\n$ ")[1:] {
			command, want, _ := strings.Cut(step, "\n")
			got := run(t, dir, "sh", "-c", command)
			if strings.TrimSpace(sizes.ReplaceAllString(got, "")) != strings.TrimSpace(sizes.ReplaceAllString(want, "")) {
				t.Errorf("$ %s\n%s\nbut the page shows\n%s", command, got, want)
			}
		}
	})
}

// A whole Go program runs after the commands of its page, and prints what follows "// Output:".
func TestProgramsOfTheManual(t *testing.T) {
	eachPage(t, func(t *testing.T, _, text string) {
		for _, program := range blocks(text, "go") {
			if !strings.HasPrefix(program, "package main") {
				continue
			}
			dir := t.TempDir()
			check(t, os.WriteFile(filepath.Join(dir, "main.go"), []byte(program), 0o600))
			run(t, root, "go", "build", "-o", dir, filepath.Join(dir, "main.go"))
			_, want, _ := strings.Cut(program, "// Output: ")
			want, _, _ = strings.Cut(want, "\n")
			if strings.TrimSpace(run(t, dir, "./main")) != want {
				t.Errorf("the program does not print %q", want)
			}
		}
	})
}

func TestLinksOfTheManual(t *testing.T) {
	eachPage(t, func(t *testing.T, path, text string) {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+)(#[\w-]+)?\)`).FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), link[1])); err != nil {
				t.Error(err)
			}
		}
	})
}
