package display

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd/index"
)

func csvFile(w io.Writer, s Selection) Printer     { return CSV(w, s, false) }
func csvTerminal(w io.Writer, s Selection) Printer { return CSV(w, s, true) }

// printed gives a printer one value at a time.
func printed(t *testing.T, printer func(io.Writer, Selection) Printer, s Selection, values dtype.Values) string {
	t.Helper()
	var out strings.Builder
	p := printer(&out, s)
	for i := range element.Len(s.Type, values) {
		if err := p.Print(t.Context(), element.Slice(s.Type, values, i, i+1)); err != nil {
			t.Fatal(err)
		}
	}
	if err := p.End(t.Context()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func box(t dtype.Type, shape ...int64) Selection {
	return Selection{Type: t, Picks: index.Box(nil, shape)}
}

func TestPrinters(t *testing.T) {
	texts := func(s ...string) dtype.Values { return dtype.Values{Strings: s} }
	numbers := func(b ...byte) dtype.Values { return dtype.Values{Bytes: b} }
	picks, err := index.Resolve([]index.Term{{Kind: index.Points, Coords: [][]int64{{7, 3}}}, index.All(), {Kind: index.At, Start: 4}}, []int64{9, 1, 9, 1}, nil)
	if err != nil {
		t.Fatal(err)
	}
	listed := Selection{Type: dtype.Int8, Picks: picks, Dimensions: []string{"=t", "", "", "x"}}
	for _, c := range []struct {
		printer func(io.Writer, Selection) Printer
		Selection
		values dtype.Values
		want   string
	}{
		{Text, box(dtype.String, 2, 2), texts("温度", "a", `"`, "\n"), "\"温度\"  \"a\"\n\"\\\"\"    \"\\n\"\n"},
		{Text, listed, numbers(255, 2), "[=t=7, :, 4, :]\n-1\n\n[=t=3, :, 4, :]\n 2\n"},
		{Text, box(dtype.Int8, 2, 0), numbers(), ""},
		{JSON, box(dtype.Int8), numbers(3), "3\n"},
		{JSON, box(dtype.Int8, 0, 2), numbers(), "[]\n"},
		{JSON, box(dtype.Int8, 2, 1, 0, 5), numbers(), "[[[]],\n [[]]]\n"},
		{JSON, box(dtype.String, 1), texts("\u202e"), `["\u202e"]` + "\n"},
		{csvFile, listed, numbers(255, 2), "'=t,dim_1,dim_2,x,value\n7,0,4,0,-1\n3,0,4,0,2\n"},
		{csvFile, box(dtype.String, 6), texts("-1", "@a", " +b", "\tc", "d=\n", ""), "dim_0,value\n0,'-1\n1,'@a\n2,' +b\n3,'\tc\n4,\"d=\n\"\n5,\n"},
		{csvTerminal, box(dtype.String), texts("a\x1b"), "value\na\\x1b\n"},
	} {
		if got := printed(t, c.printer, c.Selection, c.values); got != c.want {
			t.Errorf("got\n%s\nwant\n%s", got, c.want)
		}
	}
}

func TestTextKeepsItsRowsAcrossBatches(t *testing.T) {
	const rows, columns = 20, maxColumns + 905
	got := printed(t, Text, box(dtype.Uint8, rows, columns), dtype.Values{Bytes: make([]byte, rows*columns)})
	if got != strings.Repeat(strings.Repeat("0  ", columns-1)+"0\n", rows) {
		t.Errorf("got %d lines and %d bytes", strings.Count(got, "\n"), len(got))
	}
}

func TestEndlessEmptyListsStop(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := JSON(io.Discard, box(dtype.Int8, 1<<60, 0)).End(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTheLibrarysOptionsBecomeFlagsAndUsersNamesStay(t *testing.T) {
	for message, want := range map[string]string{
		"give Options.Shards.None, or Options.Format = 3":           "give --shards none, or --zarr-format 3",
		"the temporary store (Options.TempDir or TempStore): full":  "the temporary store (--temp): full",
		"transfer.Copy with Options.Resume finishes it":             "gozarr copy --resume finishes it",
		`transfer.Copy.zarr: a/Options.Memory has "Options.Codecs"`: `transfer.Copy.zarr: a/Options.Memory has "Options.Codecs"`,
	} {
		if got := WithFlags(message); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
