package cli

import (
	"cmp"
	"fmt"
	"io"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/rivo/uniseg"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/escape"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd"
)

// printRows aligns the cells of rows in columns, and escapes them. A row's last cell widens no column.
func printRows(w io.Writer, rows [][]string) {
	const widest = 60
	var widths []int
	for _, row := range rows {
		for i := range row {
			row[i] = escape.Text(row[i])
			widths = append(widths, make([]int, max(i+1-len(widths), 0))...)
			if i < len(row)-1 {
				if width := uniseg.StringWidth(row[i]); width <= widest {
					widths[i] = max(widths[i], width)
				}
			}
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", max(widths[i]-uniseg.StringWidth(cell), 0)+2))
		}
		fmt.Fprintln(w, strings.TrimRight(line.String(), " "))
	}
}

func headingOf(n *core.Node) string {
	if kind := n.Foreign(); kind.Name != "" {
		return n.Entry().Noun() + " in " + kind.Name
	}
	return fmt.Sprintf("%s, Zarr v%d", n.Entry().Noun(), n.Entry().Format)
}

// printTree prints a group, its attributes, and a line for each node below it.
func printTree(w io.Writer, t *target, members []core.Member, all images) {
	e := t.node.Entry()
	heading := headingOf(t.node)
	if e.FromConsolidated || e.InlineConsolidated() != nil {
		heading += ", consolidated"
	}
	printRows(w, [][]string{{t.String(), heading}})

	lastMember := map[string]string{}
	for _, m := range members[1:] {
		parent, _ := meta.Split(m.Path)
		lastMember[parent] = m.Path
	}
	indents := map[string]string{}
	var rows [][]string
	for _, m := range members[1:] {
		parent, name := meta.Split(m.Path)
		branch, indent := "├── ", "│   "
		if lastMember[parent] == m.Path {
			branch, indent = "└── ", "    "
		}
		row := []string{indents[parent] + branch + name}
		if m.Node != nil && m.Node.Entry().Array {
			row = append(row, summarize(m.Node.Layout(), all.axes(m.Path))...)
		} else if m.Node != nil {
			row[0], indents[m.Path] = row[0]+"/", indents[parent]+indent
		}
		if problems := problemsOf(m); len(problems) > 0 {
			row = append(row, "! "+problems[0])
		}
		rows = append(rows, row)
	}
	printRows(w, rows)

	if rows = all.groupRows(e.Path); len(rows) > 0 {
		fmt.Fprintln(w)
		printRows(w, rows)
	}

	rows = attributeRows(e.Attributes())
	for _, problem := range problemsOf(core.Member{Node: t.node}) {
		rows = append(rows, []string{"problem", problem})
	}
	if len(rows) > 0 {
		fmt.Fprintln(w)
		printRows(w, rows)
	}
}

// summarize describes an array in a few cells.
func summarize(l *layout.Layout, axes []string) []string {
	cells := []string{typeName(l), namedShape(l, axes)}
	if l.Grid != nil && len(l.Shape) > 0 {
		units := "chunks " + formatGrid(chunkGrid(l))
		if shards := formatGrid(l.Grid); l.Sharded() || shards != formatGrid(chunkGrid(l)) {
			units += " in shards " + shards
		}
		cells = append(cells, units)
	}
	return cells
}

func printArray(w io.Writer, t *target, all images) {
	l := t.node.Layout()
	printRows(w, [][]string{{t.String(), headingOf(t.node)}})
	rows := [][]string{{"shape", namedShape(l, all.axes(t.Path)) + sizeOf(l.Shape, l.Type)}, {"data type", typeName(l)}, {"fill value", fillText(l)}}
	if l.Grid != nil {
		size := func(grid nd.Grid) string {
			if slices.ContainsFunc(grid, func(axis nd.Axis) bool { return !axis.IsRegular() }) {
				return ""
			}
			shape := grid.Cell(make([]int64, len(grid))).Shape
			return sizeOf(shape, l.Type)
		}
		chunks := chunkGrid(l)
		rows = append(rows, []string{"chunks", formatGrid(chunks) + size(chunks)})
		if l.Sharded() || formatGrid(l.Grid) != formatGrid(chunks) {
			rows = append(rows, []string{"shards", formatGrid(l.Grid) + size(l.Grid)})
		}
	}
	rows = append(rows, all.levelRows()...)
	add := func(label string, lines ...string) {
		for _, line := range lines {
			rows, label = append(rows, []string{label, line}), ""
		}
	}
	add("transformers", codecLines(l.Node.Doc.Get("storage_transformers"))...)
	for i, label := range []string{"read chain", "write chain"} {
		if c := l.FirstChain(i == 1); c != nil {
			add(label, codecLines(c.Describe())...)
		} else {
			add(label, "blocked")
		}
	}
	if l.FirstChain(true) == nil {
		add("codecs", codecLines(l.Node.Doc.Get("codecs"))...)
	}
	switch {
	case l.ReadError() != nil:
		add("access", "cannot be read or written")
	case l.WriteError() != nil:
		add("access", "can be read, but not written")
	case !t.Store.Capabilities().Write:
		add("access", "can be read; the store is read-only")
	}
	add("problems", problemsOf(core.Member{Node: t.node})...)
	printRows(w, append(rows, attributeRows(l.Node.Attributes())...))
}

func attributeRows(attrs jsondoc.Object) (rows [][]string) {
	const longest = 100 // gozarr attrs shows all
	label := "attributes"
	for _, m := range attrs {
		value := string(m.Value.Compact())
		if text, ok := m.Value.Text(); ok {
			value = strconv.Quote(text)
		}
		if short := fmt.Sprintf("%.*s", longest, value); short != value {
			value = short + "..."
		}
		rows, label = append(rows, []string{label, m.Name + ": " + value}), ""
	}
	return rows
}

// codecLines gives each extension of a list a line, and indents the chains in its settings.
func codecLines(list jsondoc.Value) (lines []string) {
	for _, item := range list.List() {
		line, ok := item.Text()
		if !ok {
			line, _ = item.Object().Get("name").Text()
		}
		var inner []string
		for _, m := range item.Object().Get("configuration").Object() {
			if !strings.HasSuffix(m.Name, "codecs") || !m.Value.IsList() {
				text, ok := m.Value.Text()
				if !ok {
					text = string(m.Value.Compact())
				}
				line += " " + m.Name + "=" + text
				continue
			}
			inner = append(inner, "  "+m.Name+":")
			for _, nested := range codecLines(m.Value) {
				inner = append(inner, "    "+nested)
			}
		}
		lines = append(append(lines, line), inner...)
	}
	return lines
}

func typeName(l *layout.Layout) string {
	if l.Type.Kind() != dtype.KindInvalid {
		return l.Type.String()
	}
	return cmp.Or(string(declaredType(l).Compact()), "?")
}

func fillText(l *layout.Layout) string {
	switch {
	case l.NullFill:
		return "none"
	case l.Fill.Bytes == nil && l.Fill.Strings == nil:
		return cmp.Or(string(l.Node.Doc.Get("fill_value").Compact()), "?")
	case element.IsText(l.Type):
		return `"` + string(element.AppendText(nil, l.Type, l.Fill, 0)) + `"`
	}
	return string(element.AppendText(nil, l.Type, l.Fill, 0))
}

func formatShape(shape []int64) string { return strings.ReplaceAll(fmt.Sprint(shape), " ", ", ") }

// namedShape is formatShape with the names of the dimensions, or else those of an image's axes, which may be nil.
func namedShape(l *layout.Layout, axes []string) string {
	switch {
	case l.Shape == nil:
		return "?"
	case l.DimensionNames != nil:
		axes = l.DimensionNames
	}
	return shapeWithNames(l.Shape, axes)
}

func shapeWithNames(shape []int64, names []string) string {
	axes := make([]string, len(shape))
	for axis, length := range shape {
		axes[axis] = strconv.FormatInt(length, 10)
		if names != nil && names[axis] != "" {
			axes[axis] = names[axis] + "=" + axes[axis]
		}
	}
	return "[" + strings.Join(axes, ", ") + "]"
}

// formatGrid is formatShape with a range for an axis whose cells differ.
func formatGrid(grid nd.Grid) string {
	axes := make([]string, len(grid))
	for i, axis := range grid {
		switch lengths := axis.Lengths(); len(lengths) {
		case 0:
			axes[i] = "0"
		case 1:
			axes[i] = strconv.FormatInt(lengths[0], 10)
		default:
			axes[i] = fmt.Sprintf("%d to %d", lengths[0], lengths[len(lengths)-1])
		}
	}
	return "[" + strings.Join(axes, ", ") + "]"
}

// sizeOf returns the decoded size of a box, as a remark, or "" if it is not known.
func sizeOf(shape []int64, t dtype.Type) string {
	if shape == nil || t.Size() == 0 {
		return ""
	}
	size := big.NewInt(int64(t.Size()))
	for _, length := range shape {
		size.Mul(size, big.NewInt(length))
	}
	return "  " + humanize.BigIBytes(size)
}
