package cli

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"gozarr": func() { os.Exit(Main("v1.2.3")) }})
}

// TestScripts runs testdata/script. Beside testscript's own commands, a script has
// "exec gozarr" and those below.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("AWS_EC2_METADATA_DISABLED", "true")
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":    exitsCommand,
			"web":      webCommand,
			"npy":      npyCommand,
			"snapshot": snapshotCommand,
			"hexis":    hexisCommand,
			"image":    imageCommand,
			"edit":     editCommand,
			"icechunk": icechunkCommand,
		},
	})
}

// exits CODE PROGRAM ARG... is exec for a program that has to end with the given code.
func exitsCommand(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d, not %s", code, args[0])
	}
}

// web serves the script's folder on loopback, and sets $URL.
func webCommand(ts *testscript.TestScript, _ bool, _ []string) {
	server := httptest.NewServer(http.FileServer(http.Dir(ts.MkAbs("."))))
	ts.Defer(server.Close)
	ts.Setenv("URL", server.URL)
}

// icechunk VERSION FOLDER copies a repository that Icechunk has written.
func icechunkCommand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS("../../../store/icechunkstore/testdata/"+args[0])))
}
