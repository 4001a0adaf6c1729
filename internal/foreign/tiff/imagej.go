package tiff

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/zarr/zarr/internal/convention/multiscale"
)

// properties is the lines of an ImageJ description, each of which is a name, "=" and a value.
type properties map[string]string

// imageJProperties returns nil for a description that is not ImageJ's.
func imageJProperties(description string) properties {
	if !strings.HasPrefix(description, "ImageJ=") && !strings.HasPrefix(description, "SCIFIO=") {
		return nil
	}
	p := properties{}
	for line := range strings.Lines(description[:min(len(description), maxAttribute)]) {
		name, value, _ := strings.Cut(line, "=")
		p[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return p
}

// isStack reports whether several planes are described. If not, more may still follow, as after slices have been joined.
func (p properties) isStack() bool {
	return max(p.count("images"), p.count("channels"), p.count("slices"), p.count("frames")) > 1
}

// number returns NaN for what is none.
func (p properties) number(name string, otherwise float64) float64 {
	if p[name] == "" {
		return otherwise
	}
	return parseNumber(p[name])
}

// count returns 1 for what is none.
func (p properties) count(name string) int64 {
	n, _ := strconv.ParseInt(p[name], 10, 64)
	return max(n, 1)
}

// image returns the stack that starts at first, and how many pages of chain it takes. chain is nil if it is broken.
func (p properties) image(ctx context.Context, first *page, chain []int64) (*image, int, error) {
	m := &image{stack: p.stack(first, int64(len(chain)))}
	// Past 4 GiB ImageJ writes one page. So does a program that has split a stack, but then no other plane fits the file.
	alone := len(chain) == 1 && first.height*first.rowBytes()*first.layers() <= first.file.Size()/2
	l, pages, err := following(ctx, first, m.stack, chain, alone || chain == nil)
	if err != nil {
		return nil, 0, err
	}
	m.levels = []level{l}
	return m, pages, p.describe(ctx, m)
}

// describe gives an image its calibration and its channels.
func (p properties) describe(ctx context.Context, m *image) error {
	m.measured, m.spacings = true, nil
	if err := p.calibrate(ctx, m); err != nil {
		return err
	}
	return p.describeChannels(ctx, m)
}

func (p properties) stack(first *page, pages int64) []dimension {
	lengths := map[byte]int64{'c': p.count("channels"), 'z': p.count("slices"), 't': p.count("frames")}
	stack := func() (dims []dimension) {
		order := []byte(strings.ToLower(p["order"])) // the fastest first
		if string(slices.Sorted(slices.Values(order))) != "ctz" {
			order = []byte("czt")
		}
		for _, axis := range slices.Backward(order) {
			dims = append(dims, dimension{axis, lengths[axis]})
		}
		return longer(dims)
	}
	if planes, ok := planeCount(stack()); ok && p["images"] != "" && planes != p.count("images") && first.samples == 1 {
		return longer([]dimension{{'z', p.count("images")}})
	} else if planes == 1 {
		return longer([]dimension{{'z', p.count("images")}})
	} else if lengths['c'] == first.samples && planes/first.samples == pages {
		lengths['c'] = 1 // the channels are the samples
	}
	return stack()
}

// calibrate takes the resolution to be in pixels to the description's unit.
func (p properties) calibrate(ctx context.Context, m *image) error {
	if interval := p.number("finterval", 0); interval != 0 {
		m.space('t', interval, timeUnit(cmp.Or(p["tunit"], "s")))
	}
	if p["unit"] == "" {
		m.space('z', p.number("spacing", 1), "")
		return m.useResolution(ctx)
	}
	x, y, err := m.first().resolution(ctx)
	m.space('x', 1/x, spaceUnit(p["unit"]))
	m.space('y', 1/y, spaceUnit(cmp.Or(p["yunit"], p["unit"])))
	m.space('z', p.number("spacing", 1), spaceUnit(cmp.Or(p["zunit"], p["unit"])))
	return err
}

func (p properties) describeChannels(ctx context.Context, m *image) error {
	first := m.first()
	count := max(m.length('c'), 1) / first.samples
	if count > maxChannels {
		return nil
	}
	entries, err := first.imageJEntries(ctx)
	if err != nil {
		return err
	}
	m.channels = make([]multiscale.Display, count)
	m.channels[0].Window = window(p.number("min", math.NaN()), p.number("max", math.NaN()))
	order := first.file.order
	planes, _ := planeCount(m.stack)
	for i := range m.channels {
		d := &m.channels[i]
		if ranges := entries["rang"]; len(ranges) > 0 && len(ranges[0]) >= 16*(i+1) {
			pair := ranges[0][16*i:]
			d.Window = window(math.Float64frombits(order.Uint64(pair)), math.Float64frombits(order.Uint64(pair[8:])))
		}
		if tables := entries["luts"]; i < len(tables) && len(tables[i]) == 3*256 {
			d.Color = fmt.Sprintf("%02X%02X%02X", tables[i][255], tables[i][511], tables[i][767])
		}
		// A label is a plane's, and so names a channel only where that has one plane.
		if labels := entries["labl"]; count > 1 && planes == count && i < len(labels) {
			units := make([]uint16, min(len(labels[i])/2, 256))
			for j := range units {
				units[j] = order.Uint16(labels[i][2*j:])
			}
			d.Label, _, _ = strings.Cut(string(utf16.Decode(units)), "\n")
		}
	}
	return nil
}

// window returns nil unless both ends are numbers, and in order.
func window(start, end float64) *multiscale.Window {
	if !(start < end) || math.IsInf(end-start, 0) {
		return nil
	}
	return &multiscale.Window{Start: start, End: end}
}

// imageJEntries returns ImageJ's own metadata, by kind. One tag has the lengths of the entries,
// and another their bytes. The first entry lists the kinds of the others, and how many each has.
func (p *page) imageJEntries(ctx context.Context) (map[string][][]byte, error) {
	const most = 16 << 20
	counts, metadata := p.field(imageJCounts), p.field(imageJMetadata)
	if counts.count == 0 || max(8*counts.count, metadata.count*metadata.size()) > most {
		return nil, nil
	}
	lengths, err := p.integers(ctx, counts, 0, counts.count)
	if err != nil {
		return nil, unlessDamage(err)
	}
	data, err := p.bytes(ctx, imageJMetadata, most)
	if err != nil {
		return nil, unlessDamage(err)
	}
	next := func() (entry []byte) {
		n := min(uint64(lengths[0]), uint64(len(data)))
		entry, data, lengths = data[:n], data[n:], lengths[1:]
		return entry
	}
	entries, order := map[string][][]byte{}, p.file.order
	header := next()
	for at := 4; at+8 <= len(header); at += 8 {
		kind := string(binary.BigEndian.AppendUint32(nil, order.Uint32(header[at:])))
		for range min(int64(order.Uint32(header[at+4:])), int64(len(lengths))) {
			if entry := next(); len(entries[kind]) < maxChannels {
				entries[kind] = append(entries[kind], entry)
			}
		}
	}
	return entries, nil
}
