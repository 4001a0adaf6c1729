package cli

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/peers"
	"github.com/zarr/zarr/internal/testkit/testserver"
	"github.com/zarr/zarr/location"
)

func TestZarrPythonReadsARepositoryThatIsServed(t *testing.T) {
	python := peers.Zarr(t)
	ctx, interrupt := context.WithCancel(t.Context())
	out, in := io.Pipe()
	go func() {
		defer in.Close()
		runInProcess(ctx, nil, in, "serve", "../../../store/icechunkstore/testdata/v2", "--at", "v1.0", "--listen", "127.0.0.1:0")
	}()
	defer func() {
		interrupt()
		_, _ = io.Copy(io.Discard, out)
	}()
	viewer, err := bufio.NewReader(out).ReadString('\n')
	testkit.Must(t, err)
	got := peers.Run(t, python, `
import sys, zarr
g = zarr.open_group(sys.argv[1], mode="r")
print(sorted(g.keys()), g["sst"][:, 3:6].tolist(), g["site/depth"][()])`, strings.TrimSpace(viewer)+"data")
	if want := "['site', 'sst'] [[3, 4, 5], [-1, -1, -1]] 30\n"; string(got) != want {
		t.Errorf("zarr-python reads %s", got)
	}
}

var icechunkData = flag.String("icechunk-data", "", "the `folder` icechunk-python/tests/data of Icechunk's source, or part of it")

// The expected histories and values are those that Icechunk's test_can_read_old.py states.
func TestIcechunksOwnRepositories(t *testing.T) {
	if *icechunkData == "" {
		t.Skip("it needs -icechunk-data")
	}
	output := func(args ...string) string {
		var out bytes.Buffer
		succeeds(t, nil, &out, args...)
		return out.String()
	}
	wantLog := func(repo, at string, names int, want ...string) {
		var h history
		testkit.Must(t, json.Unmarshal([]byte(output("log", repo, "--at", at, "--json")), &h))
		var got []string
		for _, c := range h.Commits {
			got = append(got, c.Message)
		}
		if !slices.Equal(got, want) || len(h.Branches)+len(h.Tags) != names {
			t.Errorf("%s at %s has %+v", repo, at, h)
		}
	}
	wantValues := func(array, at, want string) {
		if got := strings.Fields(output("read", array, "--at", at, "--allow", "s3://testbucket")); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s at %s is %v", array, at, got)
		}
	}

	testserver.MockS3(t, testserver.Quirks{}).Setenv(t)
	bucket, err := location.Open(t.Context(), "s3://testbucket")
	testkit.Must(t, err)
	defer bucket.Close()
	for _, name := range []string{"test-repo-v1", "test-repo-v2"} {
		repo := filepath.Join(*icechunkData, name)
		l, err := location.Open(t.Context(), repo)
		testkit.Must(t, err)
		chunk, err := testkit.Read(t, l.Store, "group1/big_chunks/c/0/1") // the virtual one has the same bytes
		testkit.Must(t, err)
		testkit.Must(t, testkit.Put(t, bucket.Store, "can_read_old/chunk-1", chunk))

		commits := []string{"some more structure", "delete a chunk", "set virtual chunk", "fill data", "empty structure", "Repository initialized"}
		for at, behind := range map[string]int{"my-branch": 0, "it also works!": 0, "it works!": 1, "main": 2} {
			wantLog(repo, at, 4, commits[behind:]...)
			wantValues(repo+"/group1/big_chunks", at, strings.Repeat("42 ", 100))
			wantValues(repo+"/group1/small_chunks", at, "84 84 84 84 "+[]string{"8", "8", "84"}[behind])
			if behind == 0 {
				wantValues(repo+"/group2/group3/group4/group5/inner", at, strings.Repeat("NaN ", 100))
			}
		}
		if code, message := runInProcess(t.Context(), nil, io.Discard, "info", repo, "--at", "deleted"); code != 1 {
			t.Errorf("a deleted tag gives %d, %s", code, message)
		}
	}

	repo := filepath.Join(*icechunkData, "split-repo-v2")
	wantLog(repo, "main", 1, "write data again with more splits", "write data again", "write data", "empty structure", "Repository initialized")
	for i, line := range strings.Split(output("log", repo), "\n")[2:6] {
		snapshot, _, _ := strings.Cut(line, " ")
		wantValues(repo+"/group1/split", snapshot, strings.Repeat([]string{"14 ", "12 ", "120 ", "NaN "}[i], 100))
		wantValues(repo+"/group1/small_chunks", snapshot, strings.Repeat([]string{"3 ", "1 ", "0 ", "8 "}[i], 5))
	}
}
