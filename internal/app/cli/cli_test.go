package cli

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// runInProcess runs the command, and returns its exit code and its messages.
func runInProcess(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) (int, string) {
	var messages strings.Builder
	a := &app{stdin: stdin, stdout: stdout, stderr: newConsole(&messages)}
	return a.run(ctx, "", args), messages.String()
}

func succeeds(t *testing.T, stdin io.Reader, stdout io.Writer, args ...string) {
	t.Helper()
	if code, messages := runInProcess(t.Context(), stdin, stdout, args...); code != 0 {
		t.Fatalf("%q ends with %d: %s", args, code, messages)
	}
}

// A stuckPipe presses Ctrl-C when it is used, and blocks until the test ends.
type stuckPipe struct {
	interrupt func()
	ended     <-chan struct{}
}

func (p stuckPipe) Read(b []byte) (int, error) { return p.Write(b) }

func (p stuckPipe) Write([]byte) (int, error) {
	p.interrupt()
	<-p.ended
	return 0, io.ErrClosedPipe
}

func TestInterruptEndsABlockedPipe(t *testing.T) {
	array, temp := filepath.Join(t.TempDir(), "a.zarr"), t.TempDir()
	t.Setenv("TMPDIR", temp)
	succeeds(t, nil, io.Discard, "create", array, "--shape", "4", "--dtype", "int8")
	for _, args := range [][]string{{"read", array}, {"write", array, "-"}} {
		ctx, interrupt := context.WithCancel(t.Context())
		pipe := stuckPipe{interrupt, t.Context().Done()}
		if code, messages := runInProcess(ctx, pipe, pipe, args...); code != 1 || messages != "gozarr: interrupted\n" {
			t.Errorf("%s ends with %d: %s", args[0], code, messages)
		}
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("%v is left behind", left)
	}
}

// With the least memory, these chunks are read once, a few times, and through a temporary file.
func TestReadInLittleMemory(t *testing.T) {
	values := make([]uint32, 32*256*160)
	for i := range values {
		values[i] = uint32(i)
	}
	want, _ := binary.Append(nil, binary.LittleEndian, values)
	const header = "{'descr': '<u4', 'fortran_order': False, 'shape': (32, 256, 160), }\n"
	file := append(append([]byte("\x93NUMPY\x01\x00"), byte(len(header)), 0), header...)
	for _, chunks := range []string{"1,100,100", "8,100,100", "30,50,50"} {
		array := filepath.Join(t.TempDir(), "a.zarr")
		succeeds(t, nil, io.Discard, "create", array, "--shape", "32,256,160", "--dtype", "uint32", "--chunks", chunks, "--compressor", "blosc")
		succeeds(t, io.MultiReader(bytes.NewReader(file), bytes.NewReader(want)), io.Discard, "write", array, "-")
		var got bytes.Buffer
		succeeds(t, nil, &got, "read", array, "--format", "raw", "--memory", "2MiB")
		if !bytes.Equal(got.Bytes(), want) {
			t.Errorf("chunks of %s give other values", chunks)
		}
	}
}
