package browser

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A maker writes arrays with the command.
type maker struct {
	*testing.T
	gozarr, dir string
}

func (m maker) create(path, shape, chunks, dataType string, fill int) {
	m.Helper()
	run(m.T, m.gozarr, "create", filepath.Join(m.dir, path), "--shape", shape, "--chunks", chunks, "--dtype", dataType, "--fill", fmt.Sprint(fill))
}

// paint writes a square of a plane, whose other positions come before its own in the selection.
func paint[T uint16 | uint64](m maker, path, plane string, top, left, side int, value func(y, x int) T) {
	m.Helper()
	header := fmt.Sprintf("{'descr': '<u%d', 'fortran_order': False, 'shape': (%d, %[2]d)}\n", binary.Size(T(0)), side)
	data := append(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header))), header...)
	for i := range side * side {
		data, _ = binary.Append(data, binary.LittleEndian, value(top+i/side, left+i%side))
	}
	file := filepath.Join(m.TempDir(), "square.npy")
	check(m.T, os.WriteFile(file, data, 0o666))
	run(m.T, m.gozarr, "write", filepath.Join(m.dir, path), file, "--quiet", "-s", fmt.Sprintf("%s%d:%d,%d:%d", plane, top, top+side, left, left+side))
}

func group(ome string) string {
	return `{"zarr_format": 3, "node_type": "group", "attributes": {"ome": {"version": "0.5", ` + ome + `}}}`
}

// multiscales describes levels 0, 1, ... with the given scales. Axes in space have the unit.
func multiscales(axes, unit string, scales ...string) string {
	var described, levels []string
	for _, name := range strings.Fields(axes) {
		kind := map[string]string{"t": `"time", "unit": "second"`, "c": `"channel"`}[name]
		if kind == "" {
			kind = js(`"space", "unit": %s`, unit)
		}
		described = append(described, fmt.Sprintf(`{"name": %q, "type": %s}`, name, kind))
	}
	for i, scale := range scales {
		levels = append(levels, fmt.Sprintf(`{"path": "%d", "coordinateTransformations": [{"type": "scale", "scale": [%s]}]}`, i, scale))
	}
	return fmt.Sprintf(`"multiscales": [{"axes": [%s], "datasets": [%s]}]`, strings.Join(described, ","), strings.Join(levels, ","))
}

// The slide is 30,000 pixels of 0.25 µm square. Its finest level has a patch, around the corner of four chunks.
const (
	slideSide, slideLevels    = 30000, 7
	patchY, patchX, patchSide = 20480 - 256, 9216 - 256, 512
)

// fillOf tells the levels apart, wherever nothing is written.
func fillOf(level int) int { return 10 * (level + 1) }

func pixelAt(channel, y, x int) uint16 { return uint16((7*y + 13*x + 101*channel) % 251) }

// cellAt takes a position in the label image, whose pixels are twice as large. As floats, the last two would be the same.
func cellAt(y, x int) uint64 { return []uint64{0, 5, 1<<63 + 1, 1<<63 + 2}[y%2*2+x%2] }

func writeSlides(t *testing.T, gozarr string) string {
	var scales []string
	for level := range slideLevels {
		size := 0.25 * float64(int(1)<<level)
		scales = append(scales, fmt.Sprintf("30, 1, %d, %g, %[2]g", 2+2*min(level/3, 1), size))
	}
	m := maker{t, gozarr, writeStore(t, "slides.zarr", map[string]string{
		"zarr.json": group(`"plate": {"rows": [{"name": "A"}, {"name": "B"}], "columns": [{"name": "1"}, {"name": "2"}], "wells": [{"path": "B/2"}]}`),
		"slide/zarr.json": group(multiscales("t c z y x", "micrometer", scales...) + js(`, "omero": {"channels": [
			{"label": "actin", "color": "FF0000", "window": {"start": 0, "end": 255}},
			{"label": %s, "color": "00FF00", "window": {"start": 0, "end": 510}},
			{"label": "DAPI", "color": "0000FF", "active": false, "window": {"start": 0, "end": 65535}}]}`, script)),
		"slide/labels/zarr.json": group(`"labels": ["cells", "gone"]`),
		"slide/labels/cells/zarr.json": group(multiscales("z y x", "nanometer", "2000, 500, 500", "2000, 4000, 4000") +
			`, "image-label": {"colors": [{"label-value": 5, "rgba": [0, 0, 200, 255]}]}`),
		"B/2/zarr.json":   group(`"well": {"images": [{"path": "7"}]}`),
		"B/2/7/zarr.json": group(multiscales("y x", "micrometer", "1, 1")),
		"flat/zarr.json":  group(multiscales("y x", "millimeter", "1, 1")),
		"wrong/zarr.json": group(multiscales("y x", "micrometer", "1, 1", "1, 1")),
		"torn/zarr.json":  group(multiscales("y x", "micrometer", "1, 1")),
	})}
	for level := range slideLevels {
		side := (slideSide-1)>>level + 1
		m.create(fmt.Sprint("slide/", level), fmt.Sprintf("2,3,%d,%d,%[2]d", 4>>min(level/3, 1), side), "1,1,1,512,512", "uint16", fillOf(level))
	}
	for c := range 3 {
		paint(m, "slide/0", fmt.Sprintf("1,%d,2,", c), patchY, patchX, patchSide, func(y, x int) uint16 { return pixelAt(c, y, x) })
	}
	paint(m, "slide/6", "1,0,1,", 400, 400, 69, func(int, int) uint16 { return 200 })
	m.create("slide/labels/cells/0", "4,15000,15000", "1,512,512", "uint64", 0)
	m.create("slide/labels/cells/1", "4,1875,1875", "1,512,512", "uint64", 0)
	paint(m, "slide/labels/cells/0", "2,", patchY/2, patchX/2, patchSide/2, cellAt)

	m.create("B/2/7/0", "8,8", "8,8", "uint8", 3)
	m.create("flat/0", "1000000,1000000", "1024,1024", "uint16", 9)
	m.create("wrong/0", "64,64", "64,64", "uint8", 0)
	m.create("wrong/1", "32,32", "32,32", "uint8", 0)
	m.create("torn/0", "64,64", "32,32", "uint16", 0)
	paint(m, "torn/0", "", 0, 0, 64, func(y, x int) uint16 { return uint16(y + x) })
	check(t, os.WriteFile(filepath.Join(m.dir, "torn/0/c/0/1"), []byte("torn"), 0o666))
	return m.dir
}

// writeOldImage writes OME-Zarr 0.3, whose level has the attributes that make xarray take zeros for missing.
func writeOldImage(t *testing.T) string {
	return writeStore(t, "old.zarr", map[string]string{
		".zgroup":   `{"zarr_format": 2}`,
		".zattrs":   `{"multiscales": [{"version": "0.3", "axes": ["y", "x"], "datasets": [{"path": "0"}]}]}`,
		"0/.zarray": `{"zarr_format": 2, "shape": [2, 2], "chunks": [2, 2], "dtype": "|u1", "fill_value": 0, "order": "C", "compressor": null, "filters": null}`,
		"0/.zattrs": `{"_ARRAY_DIMENSIONS": ["y", "x"]}`,
		"0/0.0":     "\x00\x05\x07\x0a",
	})
}

func writeCrowd(t *testing.T) string {
	objects := map[string]string{"zarr.json": `{"zarr_format": 3, "node_type": "group"}`}
	for i := range 2000 {
		objects[fmt.Sprintf("Member%04d/zarr.json", i)] = array("1", "1", "int8", "0", plain, "")
	}
	return writeStore(t, "crowd.zarr", objects)
}
