package outfile

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/zarr/zarr/internal/testkit"
)

var ways = map[string]func(context.Context, string, func(io.Writer) error) error{"best": Write, "named": writeNamed}

// TestMain lets the test binary act as a writer that waits to be killed.
func TestMain(m *testing.M) {
	if way := ways[os.Getenv("OUTFILE_CHILD")]; way == nil {
		m.Run()
	} else {
		_ = way(context.Background(), os.Args[1], func(w io.Writer) error {
			_, _ = w.Write(make([]byte, 1<<20))
			fmt.Println("waiting")
			_, err := io.Copy(io.Discard, os.Stdin)
			return err
		})
	}
}

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

// wantOnly checks that path is alone in its folder.
func wantOnly(t *testing.T, path, content string) {
	t.Helper()
	files, _ := os.ReadDir(filepath.Dir(path))
	if got, err := os.ReadFile(path); err != nil || string(got) != content || len(files) != 1 {
		t.Errorf("the file holds %.20q, with %v, and the folder %v", got, err, files)
	}
}

func TestAKillLeavesNothingForLong(t *testing.T) {
	for name, way := range ways {
		path := filepath.Join(t.TempDir(), "out.npy")
		testkit.Must(t, way(t.Context(), path, text("old")))
		cmd := exec.CommandContext(t.Context(), os.Args[0], path)
		cmd.Env = append(os.Environ(), "OUTFILE_CHILD="+name)
		_, inErr := cmd.StdinPipe()
		out, outErr := cmd.StdoutPipe()
		testkit.Must(t, errors.Join(inErr, outErr, cmd.Start()))
		bufio.NewScanner(out).Scan()
		testkit.Must(t, cmd.Process.Kill())
		_ = cmd.Wait() // it reports the kill
		if err := writeUnnamed(filepath.Join(t.TempDir(), "trial"), nil, text("")); err == nil && name == "best" {
			wantOnly(t, path, "old")
		}
		long := strings.Repeat("new", 1<<20)
		testkit.Must(t, way(t.Context(), path, text(long)))
		wantOnly(t, path, long)
	}
}

func TestAFailureKeepsTheOldFile(t *testing.T) {
	for name, way := range ways {
		path := filepath.Join(t.TempDir(), "out.csv")
		testkit.Must(t, way(t.Context(), path, text("old")))
		if err := way(t.Context(), path, func(w io.Writer) error { return errors.Join(text("new")(w), io.ErrNoProgress) }); !errors.Is(err, io.ErrNoProgress) {
			t.Errorf("%s: the error is %v", name, err)
		}
		testkit.Must(t, os.Chmod(path, 0o444))
		if err := way(t.Context(), path, text("new")); !errors.Is(err, fs.ErrPermission) {
			t.Errorf("%s: a read-only file gives %v", name, err)
		}
		if err := way(t.Context(), filepath.Join(filepath.Dir(path), "absent", "out.csv"), text("new")); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: a missing folder gives %v", name, err)
		}
		wantOnly(t, path, "old")

		testkit.Must(t, os.Chmod(path, 0o660))
		testkit.Must(t, way(t.Context(), path, text("new")))
		if info, _ := os.Stat(path); info.Mode() != 0o660 && runtime.GOOS != "windows" {
			t.Errorf("%s: the mode is %v", name, info.Mode())
		}
	}
}
