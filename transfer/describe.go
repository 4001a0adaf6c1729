package transfer

import (
	"cmp"
	"fmt"
	"math/big"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/zarr/zarr/internal/base/escape"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/jobs/rechunk"
	"github.com/zarr/zarr/internal/nd"
)

// Notes says what the copy leaves out or changes without having been told to.
func (p *Plan) Notes() []string {
	var notes []string
	for _, n := range p.nodes {
		for _, note := range n.notes {
			notes = append(notes, strings.TrimPrefix(n.name+": ", ": ")+note)
		}
	}
	return notes
}

// String describes the plan to a person: layouts, passes, bytes, memory and temporary space.
func (p *Plan) String() string {
	var text strings.Builder
	line := func(label, format string, args ...any) {
		fmt.Fprintf(&text, "%-17s%s\n", label, escape.Text(fmt.Sprintf(format, args...)))
	}
	var total rechunk.Summary
	var written float64
	for _, n := range p.arrays() {
		s := n.plan.Summary()
		fmt.Fprintf(&text, "%s  %s %s\n", escape.Text(cmp.Or(n.name, "array")), n.from.Type, lengths(n.plan.To.Shape))
		switch {
		case n.member != nil:
			line("  from", "%s", describeParts(n.member))
		case p.kind.ValuesOnly:
			line("  from", "%s", p.kind.Name)
		default:
			line("  from", "%s", describe(n.from.Layout))
		}
		if p.inPlace == nil {
			line("  to", "%s", describe(p.env.Bind(n.Path, n.Node)))
		}
		var coarser float64 // for each byte of the finest level
		for i := 0; n.pyramid != nil && i < len(n.pyramid.levels); i++ {
			l := p.env.Bind("", n.pyramid.levels[i].Node)
			line("  level "+escape.Text(n.pyramid.image.Levels[i+1].Path), "%s: %s", lengths(l.Shape), describe(l))
			coarser += nd.Volume(l.Shape) / max(nd.Volume(n.plan.To.Shape), 1)
		}
		way := map[rechunk.Mode]string{
			rechunk.Values: "decoding and encoding", rechunk.Chunks: "reusing the encoded chunks", rechunk.Objects: "copying the objects as they are",
		}[n.plan.Mode]
		if s.Passes > 1 {
			way += ", through the temporary store"
		}
		if s.Rereads > 1.05 {
			way += fmt.Sprintf(", reading the source %.1f times", s.Rereads)
		}
		line("  passes", "%d, %s", s.Passes, way)
		total.Read += s.Read
		total.Objects += s.Objects
		total.Memory += s.Memory
		total.Temporary = max(total.Temporary, s.Temporary)
		if n.plan.Mode != rechunk.Values && n.plan.Survey.Listed {
			s.Values = s.Read / s.Rereads
		}
		if written += s.Values * coarser; p.inPlace == nil {
			written += s.Values
		}
	}
	line("read", "%s", size(total.Read))
	line("written", "up to %s in %.0f objects, less what compression saves", size(written), total.Objects)
	var files, bytes int64
	for _, n := range p.nodes {
		for _, e := range n.files {
			files++
			bytes += e.Size
		}
	}
	if files > 0 {
		line("other files", "%d, with %s", files, size(float64(bytes)))
	}
	line("memory", "up to %s of %s", size(min(total.Memory, float64(p.opts.Memory))), size(float64(p.opts.Memory)))
	line("temporary space", "%s", size(total.Temporary))
	return text.String()
}

func describe(l *layout.Layout) string {
	text := fmt.Sprintf("v%d, chunks %s", l.Node.Format, lengths(l.ChunkShape()))
	if l.Sharded() {
		text += " in shards " + lengths(l.ShardShape())
	}
	if l.Rectilinear() {
		text += " and others"
	}
	a, _ := blueprint.Of(l)
	names := make([]string, len(a.Codecs))
	for i, e := range a.Codecs {
		names[i] = e.Name
	}
	return text + ", " + strings.Join(names, " > ")
}

func lengths(shape []int64) string {
	return cmp.Or(strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", ","), "()")
}

func size(bytes float64) string {
	n, _ := big.NewFloat(min(bytes, 1e300)).Int(nil)
	return humanize.BigIBytes(n)
}
