package release

import (
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const root = "../.."

// TestMain builds the command, and puts it on the PATH.
func TestMain(m *testing.M) {
	bin, err := os.MkdirTemp("", "gozarr-bin")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(bin)
	if out, err := exec.Command("go", "build", "-o", bin, root+"/cmd/gozarr").CombinedOutput(); err != nil {
		log.Fatalf("%v\n%s", err, out)
	}
	os.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	m.Run()
}

func TestTheCommandIsLight(t *testing.T) {
	path, err := exec.LookPath("gozarr")
	check(t, err)
	info, err := os.Stat(path)
	check(t, err)
	// One use of text/template is enough to pass this: the linker then keeps every method of the cloud SDKs.
	if packages := len(strings.Fields(run(t, root, "go", "list", "-deps", "./cmd/gozarr"))); packages > 700 || info.Size() > 50e6 {
		t.Errorf("it has %d packages and %d bytes", packages, info.Size())
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	check(t, err)
	return string(text)
}

// run returns the standard output of a program that has to succeed.
func run(t *testing.T, dir, name string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return string(out)
}
