package hdf5

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/foreign/blocks"
	"github.com/zarr/zarr/internal/testkit"
)

// readAll reads all that it can of a file, and returns the errors.
func readAll(t testing.TB, data []byte, ignoreChecksums bool) []error {
	f := &File{r: ok(blocks.Open(t.Context(), holding(t, data), "a.h5"))(t), ignoreChecksums: ignoreChecksums}
	d := &describer{ctx: t.Context(), f: f, brief: true}
	if d.ok(f.open(t.Context())) {
		d.file()
	}
	for _, err := range d.errs {
		if !isOwnFault(err) && !errors.Is(err, fault.ErrLimit) && !errors.Is(err, ErrSignature) {
			t.Fatalf("an error of no known kind: %v", err)
		}
	}
	return d.errs
}

func wantError(t *testing.T, want string, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %.300v, want %q", err, want)
	}
}

func allSeeds(t testing.TB) (seeds [][]byte) {
	for _, path := range ok(filepath.Glob("testdata/seeds/*.h5"))(t) {
		seeds = append(seeds, ok(os.ReadFile(path))(t))
	}
	return seeds
}

func FuzzFile(f *testing.F) {
	for _, data := range allSeeds(f) {
		if errs := readAll(f, data, false); errs != nil {
			f.Fatal(errs)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) { readAll(t, data, true) })
}

// Unlike the fuzzer this moves no bytes, which would spoil all addresses at once.
func TestChangedBytesGiveErrorsOfKnownKinds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, sound := range allSeeds(t) {
		noticed := 0
		for range 150 {
			data := bytes.Clone(sound)
			for range 20 {
				data[random.IntN(len(data))] = []byte{0, 1, 0x7f, 0xff, byte(random.Uint32())}[random.IntN(5)]
			}
			noticed += min(len(readAll(t, data, true)), 1)
		}
		if noticed < 10 {
			t.Errorf("only %d damaged files were noticed", noticed)
		}
	}
}

func TestOtherFormatsHaveNoSignature(t *testing.T) {
	for _, size := range []int{0, 7, 520, 100_000} {
		if _, err := open(t, holding(t, testkit.Noise(size))); !errors.Is(err, ErrSignature) {
			t.Errorf("%d bytes: %v", size, err)
		}
	}
}

func TestATruncatedFileSaysSo(t *testing.T) {
	for _, data := range allSeeds(t) {
		for _, userBlock := range []int{0, 512, 1 << 16} {
			data := append(make([]byte, userBlock), data...)
			for _, size := range []int{userBlock + 8, userBlock + 30, userBlock + 100, len(data) - 1} {
				_, err := open(t, holding(t, data[:size]))
				wantError(t, "a.h5 is damaged: it is truncated", err)
			}
		}
	}
}

func TestEveryChecksumIsVerified(t *testing.T) {
	for name, signatures := range map[string][]string{
		"new-groups": {"OHDR", "OCHK", "FRHP", "FHIB", "FHDB", "BTHD", "BTIN", "BTLF"},
		"new-arrays": {"FAHD", "FADB", "EAHD", "EAIB", "EASB", "EADB"},
		"new-types":  {"SMTB", signature},
	} {
		for _, signature := range signatures {
			data := seed(t, name)
			at := bytes.Index(data, []byte(signature))
			if at < 0 {
				t.Fatalf("%s has no %s", name, signature)
			}
			if signature == "FHDB" {
				at += 20 // past its own place in the heap, which is checked first
			}
			data[at+12] ^= 1
			wantError(t, "has a wrong checksum", readAll(t, data, false)...)
		}
	}
}

func TestDamageSparesSiblings(t *testing.T) {
	data := seed(t, "old-chunks")
	sound := openBytes(t, data)
	data[objectAt(t, sound, "compact").Address] = 9
	data[datasetAt(t, sound, "fixed").index.at] = 'X'
	errs := readAll(t, data, false)
	wantError(t, "lacks the signature OHDR", errs...)
	wantError(t, "lacks the signature TREE", errs...)
	if chunks := ok(datasetAt(t, openBytes(t, data), "first").Chunks(t.Context()))(t); len(errs) != 2 || chunks.Len() != 6 {
		t.Errorf("a sibling has %d chunks, beside the errors %v", chunks.Len(), errs)
	}

	data = seed(t, "old-types")
	data[bytes.Index(data, []byte("bytes\x00"))+8] = 0x1f // the attribute's version and class of type
	var got []string
	for _, a := range ok(objectAt(t, openBytes(t, data), "/").Attributes(t.Context()))(t) {
		got = append(got, fmt.Sprint(a.Name, " ", a.Err))
	}
	if want := []string{`bytes unsupported HDF5 datatype class "15"`, "größe <nil>", "region <nil>", "words <nil>"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPathsThatLeadNowhere(t *testing.T) {
	f := openBytes(t, seed(t, "old-groups"))
	for path, want := range map[string]error{
		"dangling": fs.ErrNotExist, "z/nothing/a": fs.ErrNotExist, "loop": fault.ErrLimit,
		"z/a" + strings.Repeat("/self", 1000): nil, "z/a" + strings.Repeat("/self", 2000): fault.ErrLimit,
	} {
		if _, err := f.Resolve(t.Context(), f.Root(), path); !errors.Is(err, want) {
			t.Errorf("%.20s: got %v, want %v", path, err, want)
		}
	}
}

func TestACancelledReadIsNoDamage(t *testing.T) {
	o := objectAt(t, openBytes(t, seed(t, "new-groups")), "target")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := o.Attributes(ctx); !errors.Is(err, context.Canceled) || isOwnFault(err) {
		t.Error(err)
	}
}
