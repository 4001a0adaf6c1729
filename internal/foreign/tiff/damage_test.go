package tiff_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zlib"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/transfer"
)

// tags has the values of a page's fields. Those of a description are its bytes.
type tags map[uint16][]int64

const description = 270

func described(text string) tags {
	values := make([]int64, len(text))
	for i, c := range []byte(text) {
		values[i] = int64(c)
	}
	return tags{description: values}
}

// build returns a file with data at byte 8. Its pages are 2 by 2 bytes from there, but for what their tags say.
func build(data string, pages ...tags) string {
	le := binary.LittleEndian
	file := append([]byte("II*\x00\x00\x00\x00\x00"), data...)
	link := 4
	for _, own := range pages {
		all := tags{256: {2}, 257: {2}, 258: {8}, 273: {8}, 279: {4}}
		maps.Copy(all, own)
		directory := le.AppendUint16(nil, uint16(len(all)))
		for _, tag := range slices.Sorted(maps.Keys(all)) {
			kind, values := uint16(4), []byte(nil)
			for _, v := range all[tag] {
				if tag == description {
					kind, values = 2, append(values, byte(v))
				} else {
					values = le.AppendUint32(values, uint32(v))
				}
			}
			if len(values) > 4 {
				file, values = append(file, values...), le.AppendUint32(nil, uint32(len(file)))
			}
			directory = le.AppendUint32(le.AppendUint16(le.AppendUint16(directory, tag), kind), uint32(len(all[tag])))
			directory = append(directory, append(values, 0, 0, 0, 0)[:4]...)
		}
		le.PutUint32(file[link:], uint32(len(file)))
		file = append(append(file, directory...), 0, 0, 0, 0)
		link = len(file) - 4
	}
	return string(file)
}

func omeXML(times int, inside string) string {
	return fmt.Sprintf(`<OME><Image><Pixels DimensionOrder="XYZCT" SizeX="2" SizeY="2" SizeZ="1" SizeC="1" SizeT="%d">%s</Pixels></Image></OME>`, times, inside)
}

// exercise reads both ends of the first arrays of a file, and returns the first error.
func exercise(t *testing.T, file string) error {
	root, err := transfer.OpenTIFF(t.Context(), testkit.Holding(t, map[string]string{"a.tif": file}), "a.tif")
	if errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%v passes for the file's absence", err)
	}
	if err != nil {
		return err
	}
	arrays := 0
	for n, err := range root.Walk(t.Context()) {
		if err != nil {
			return err
		} else if arrays == 8 || !n.IsArray() {
			continue
		}
		arrays++
		a, err := n.AsArray()
		if err != nil {
			return err
		}
		for _, end := range []int64{0, -1} {
			if _, err := a.ReadValues(t.Context(), slices.Repeat([]zarr.Index{zarr.At(end)}, len(a.Shape()))...); err != nil {
				return err
			}
		}
	}
	return nil
}

func deflated(data []byte) string {
	var b bytes.Buffer
	w := zlib.NewWriter(&b)
	_, _ = w.Write(data) // into memory
	_ = w.Close()
	return b.String()
}

func grayJPEG(side int) string {
	var b bytes.Buffer
	_ = jpeg.Encode(&b, image.NewGray(image.Rect(0, 0, side, side)), nil) // into memory
	return b.String()
}

func compressed(compression int64, data string, more tags) string {
	all := tags{259: {compression}, 279: {int64(len(data))}}
	maps.Copy(all, more)
	return build(data, all)
}

// sharing returns a file of many images, whose directories all point to one long description.
func sharing() string {
	pages := []tags{described(strings.Repeat("x", 1<<19))}
	for i := range int64(400) {
		pages = append(pages, tags{256: {1}, 257: {1}, 262: {100 + i}, description: {1}})
	}
	return strings.ReplaceAll(build("abcd", pages...), "\x0e\x01\x02\x00\x01\x00\x00\x00\x01\x00\x00\x00", "\x0e\x01\x02\x00\x00\x00\x08\x00\x0c\x00\x00\x00")
}

func TestHostileFiles(t *testing.T) {
	plain := build("abcd", nil)
	ome := func(text string) string { return build("abcd", described(text)) }
	entities := `<!DOCTYPE OME [<!ENTITY a "aaaaaaaa"><!ENTITY b "&a;&a;&a;&a;&a;&a;">]>`
	for name, c := range map[string]struct{ file, want string }{
		"half a header":        {"II*\x00\x08", "ends within its header"},
		"no pages":             {"II*\x00\x00\x00\x00\x00", "it has 0 pages"},
		"a loop":               {plain[:len(plain)-4] + plain[4:8], "form a loop"},
		"a page past the end":  {plain[:len(plain)-4] + "\x00\x00\x00\x7f", "points past its end"},
		"endless fields":       {"II+\x00\x08\x00\x00\x00\x10\x00\x00\x00\x00\x00\x00\x00" + strings.Repeat("\xff", 8), "has 18446744073709551615 fields"},
		"an endless text":      {strings.Replace(ome("12345"), "\x02\x00\x05\x00\x00\x00", "\x02\x00\xff\xff\xff\xff", 1), "points past its end"},
		"no width":             {build("abcd", tags{256: {0}}), "a width of 0"},
		"an endless plane":     {build("abcd", tags{256: {1<<32 - 1}, 257: {1<<32 - 1}}), "more values than a file can hold"},
		"an endless row":       {build("abcd", tags{256: {1 << 30}}), "the size of a row"},
		"endless tiles":        {build("abcd", tags{256: {1 << 20}, 257: {1 << 20}, 322: {1}, 323: {1}}), "the number of strips or tiles"},
		"too few strips":       {build("abcd", tags{278: {1}}), "needs 2 strips or tiles"},
		"a short strip":        {build("abcd", tags{279: {3}}), "of 3 bytes, where 4 are needed"},
		"a strip past the end": {build("abcd", tags{273: {1 << 20}}), "points past its end"},
		"a strip at no offset": {build("abcd", tags{273: {0}}), "without an offset"},
		"a bomb":               {compressed(8, deflated(make([]byte, 1<<20)), nil), "more than the 4 bytes"},
		"a bomb that we open":  {compressed(8, deflated(make([]byte, 1<<20)), tags{317: {2}}), "more than the 4 bytes"},
		"an endless strip":     {compressed(8, "abcd", tags{256: {1 << 20}, 257: {1 << 20}}), "past the limit of 2147483648"},
		"a large JPEG":         {compressed(7, grayJPEG(256), nil), "its JPEG has 256 by 256 pixels"},
		"short LZW":            {compressed(5, "\x80\x00\x40\x40", nil), "decodes to 2 bytes"},
		"wild LZW":             {compressed(5, "\x80\x7f\xff\xff", nil), "not in the table"},
		"old LZW":              {compressed(5, "\x00\x01\x00\x00", nil), "before TIFF 5.0"},
		"short PackBits":       {compressed(32773, "\x03ab", nil), "decodes to 0 bytes"},
		"shared metadata":      {sharing(), "the metadata of all images"},
		"entities":             {ome(entities + omeXML(1, "&b;")), "invalid character entity"},
		"deep XML":             {ome(omeXML(1, strings.Repeat("<a>", 1000))), "the depth of its elements"},
		"half of the XML":      {ome("<OME><Image>"), "cut short"},
		"endless planes":       {ome(omeXML(1<<31-1, "<TiffData/>")), "the number of planes"},
		"a negative page":      {ome(omeXML(1, `<TiffData IFD="-1"/>`)), `has the IFD "-1"`},
		"a path that leaves":   {ome(`<OME><BinaryOnly MetadataFile="/etc/hostname"/></OME>`), "only those in its own folder"},
		"no companion":         {ome(`<OME><BinaryOnly MetadataFile="b.ome"/></OME>`), `"b.ome", which is missing`},
		"its own companion":    {ome(`<OME><BinaryOnly MetadataFile="a.tif"/></OME>`), "describes no pages"},
		"compressed MetaMorph": {compressed(5, "abcd", tags{33629: {1, 1}}), "a MetaMorph stack is read only if"},
		"too few STK planes":   {build("abcdefgh", tags{256: {4}, 279: {8}, 33629: {1, 1, 1}}), "a MetaMorph stack is read only if"},
		"an endless stack":     {ome("ImageJ=1\nimages=99999999999"), "the number of planes"},
	} {
		t.Run(name, func(t *testing.T) { wantError(t, exercise(t, c.file), c.want) })
	}
}

func TestOffsetsThatHaveWrappedAreRefused(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "a.lsm"), []byte(build("abcd", nil, nil)), 0o600))
	must(t, os.Truncate(filepath.Join(dir, "a.lsm"), 1<<32+12))
	_, err := transfer.OpenTIFF(t.Context(), folder(t, dir), "a.lsm")
	wantError(t, err, "its offsets have wrapped around")
}

// testDamage passes unless there is a panic.
func testDamage(t *testing.T, dir string) {
	dice := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"mixed_4.tif", "jpeg_tables.tif", "imagej_little.tif", "pyramid.ome.tif", "bits_12.tif", "map_f4.tif", "shaped_8.tif"} {
		data, refused := load(t, dir, name), 0
		for range 60 {
			damaged := slices.Clone(data)
			for range 2 {
				damaged[dice.IntN(min(len(data), 256))] = []byte{0, 1, 2, 0x80, 0xff}[dice.IntN(5)]
				damaged[dice.IntN(len(data))] ^= 0x10
			}
			if exercise(t, string(damaged)) != nil {
				refused++
			}
		}
		if refused == 0 {
			t.Errorf("no damage to %s is noticed", name)
		}
	}
}

// testTruncation wants a file that is cut short to give all of its values, or an error.
func testTruncation(t *testing.T, dir string) {
	for _, name := range []string{"imagej_little.tif", "imagej_one_page.tif", "imagej_zlib.tif", "tcz.ome.tif", "shaped_3.tif", "shaped_one_page.tif", "mixed_0.tif"} {
		data, want := load(t, dir, name), load(t, dir, name+".0.raw")
		for size := len(data) - 1; size > 0; size -= len(data) / 37 {
			g, err := transfer.OpenTIFF(t.Context(), testkit.Holding(t, map[string]string{name: string(data[:size])}), name)
			if err != nil {
				continue
			}
			if got, err := read(t, g, "0"); err == nil && !bytes.Equal(got, want) {
				t.Errorf("%d of the %d bytes of %s give other values", size, len(data), name)
			}
		}
	}
}

func FuzzFile(f *testing.F) {
	for _, seed := range []string{
		build("abcdefgh", nil, tags{273: {12}}, tags{254: {1}, 256: {1}, 257: {1}, 330: {16}}),
		build("abcdefghijkl", tags{258: {12}, 277: {2}, 284: {2}, 322: {2}, 323: {2}, 324: {8, 14}, 325: {6, 6}, 266: {2}, 338: {2}}),
		build("abcdefgh", described("ImageJ=1\nimages=2\nchannels=2\nunit=um\nmin=1\nmax=2")),
		build("abcd", described(`{"shape": [2, 2, 2], "axes": "YXC"}`), nil),
		build("abcd", described(omeXML(2, `<Channel Name="a" Color="-1"/><TiffData IFD="1" FirstT="0"><UUID FileName="a.tif">u</UUID></TiffData>`)), nil),
		compressed(5, "\x80\x00\x60\x40\x18\x08", tags{317: {2}}),
		compressed(7, grayJPEG(2), nil),
		compressed(8, deflated(make([]byte, 16)), tags{258: {32}, 339: {3}, 317: {3}}),
		compressed(32773, "\xff\x01\x01ab", tags{278: {2}, 50838: {12, 4}, 50839: {1, 2, 1, 7}}),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) { _ = exercise(t, file) })
}
