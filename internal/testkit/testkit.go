// Package testkit holds what only tests use: the other implementations (peers) and the
// tests against them (interop) and of rival processes (rivals), servers on loopback (testserver), a store that spies and
// fails (hookstore), runners of property tests (proptest) and of data files (datatest),
// and the suites that codecs (bytestest) and cloud stores (cloudtest) pass.
//
// The package itself has the small helpers that the tests of many packages need.
package testkit

import (
	"cmp"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Must ends the test if err is not nil.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WantError ends the test unless err has the text in it.
func WantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got the error %v, want one with %q", err, text)
	}
}

// Noise returns n bytes that do not compress, and in which a wrong offset shows.
func Noise(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

// Installed returns the path of a program that scripts/KIND.sh installs: below the folder
// that ZARR_KIND names, or else in the user's cache. It calls [Missing] if there is none.
func Installed(t testing.TB, kind, name string) string {
	t.Helper()
	home, _ := os.UserHomeDir()
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(home, ".cache"))
	dir := cmp.Or(os.Getenv("ZARR_"+strings.ToUpper(kind)), filepath.Join(cache, "zarr-"+kind))
	path := filepath.Join(dir, filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		Missing(t, path+" is not installed; run scripts/"+kind+".sh")
	}
	return path
}

// Missing skips a test for want of a program, or fails it if CI is "true".
func Missing(t testing.TB, message string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(message)
	}
	t.Skip(message)
}
