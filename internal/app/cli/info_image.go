package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zarr/zarr/internal/base/natural"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/multiscale"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/jobs/coordinate"
)

// images is what info knows of those at and below its target. It goes by the paths of members.
type images struct {
	album *convention.Album
	nodes map[string]*core.Node
	// above is the place of a target that is a level, and whose dimensions have no names of their own.
	above *coordinate.Level
}

// findImages makes requests only for an array without names.
func findImages(ctx context.Context, t *target, members []core.Member) images {
	all := images{nodes: map[string]*core.Node{}}
	for _, m := range members {
		if m.Node != nil {
			all.nodes[m.Path] = m.Node
		}
	}
	if t.node.Entry().Array && t.node.Layout().DimensionNames == nil {
		all.above, _ = coordinate.Around(t.node).Level(ctx) // the array is worth showing without it
	}
	all.album = core.DatasetOf(all.nodes).Album()
	return all
}

// axes returns those of the image that an array is a level of, or nil.
func (all images) axes(path string) []string {
	if all.above != nil {
		return all.above.Image.Names()
	}
	return all.album.Axes(path)
}

// An imageInfo is an image in the output of info --json.
type imageInfo struct {
	Version  string        `json:"version"`
	Name     string        `json:"name"`
	Axes     []axisInfo    `json:"axes"`
	Channels []channelInfo `json:"channels"`
	Levels   []levelInfo   `json:"levels"`
	Labels   []string      `json:"labels"`
	IsLabels bool          `json:"is_labels"`
}

type axisInfo struct {
	Name string `json:"name"`
	Type string `json:"type"`
	Unit string `json:"unit"`
}

type channelInfo struct {
	Name  string `json:"name"`
	Color string `json:"color"`
}

type levelInfo struct {
	Path        string    `json:"path"`
	Shape       []int64   `json:"shape"`
	Scale       []float64 `json:"scale"`
	Translation []float64 `json:"translation"`
}

// describe returns the image that a group is, or nil.
func (all images) describe(path string) *imageInfo {
	m := all.album.Image(path)
	if m == nil {
		return nil
	}
	info := &imageInfo{Version: m.Version, Name: m.Name, Channels: []channelInfo{}, Labels: all.labels(path), IsLabels: m.IsLabels}
	for _, a := range m.Axes {
		info.Axes = append(info.Axes, axisInfo(a))
	}
	for _, c := range m.Channels {
		info.Channels = append(info.Channels, channelInfo{c.Label, c.Color})
	}
	for i, l := range m.Levels {
		t := m.Physical(i)
		info.Levels = append(info.Levels, levelInfo{l.Path, l.Shape, t.Scale, t.Translation})
	}
	return info
}

func (all images) labels(path string) []string {
	labels := []string{}
	if list := all.nodes[meta.Join(path, convention.LabelsGroup)]; list != nil {
		labels = append(labels, convention.LabelsIn(list.Entry().Node)...)
	}
	return labels
}

// below returns the paths from a group of the images below it, without label images.
func (all images) below(path string) (found []string) {
	for _, g := range all.album.Groups {
		if g.Path != path && g.Owner == nil && all.album.Image(g.Path) != nil {
			found = append(found, meta.Relative(path, g.Path))
		}
	}
	slices.SortFunc(found, natural.Compare)
	return found
}

// groupRows describes the target, if it is an image or a plate, or has images.
func (all images) groupRows(path string) (rows [][]string) {
	add := func(label string, items []string) {
		const most = 12
		if len(items) > most {
			items = []string{fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)}
		}
		if len(items) > 0 {
			rows = append(rows, []string{label, strings.Join(items, ", ")})
		}
	}
	if m := all.album.Image(path); m != nil {
		kind := "image"
		if m.IsLabels {
			kind = "label image"
		}
		add(kind, titleOf(m.Version, m.Name))
		add("axes", axesOf(m))
		add("channels", channelsOf(m))
		for i, l := range m.Levels {
			size := "missing"
			if l.Shape != nil {
				size = shapeWithNames(l.Shape, m.Names())
			}
			rows = append(rows, []string{"level " + l.Path, size, pixelsOf(m, i)})
		}
		add("labels", all.labels(path))
	}
	if plate := convention.PlateOf(all.nodes[path].Entry().Node); plate != nil {
		add("plate", titleOf(plate.Version, plate.Name))
		add("rows", plate.Rows)
		add("columns", plate.Columns)
		add("wells", plate.Wells)
	}
	add("images", all.below(path))
	return rows
}

// levelRows describes the target, if it is known to be a level.
func (all images) levelRows() [][]string {
	if all.above == nil {
		return nil
	}
	m := all.above.Image
	rows := [][]string{{"image level", fmt.Sprintf("one of %d, with %s", len(m.Levels), pixelsOf(m, all.above.Number))}}
	if m.Channels != nil {
		rows = append(rows, []string{"channels", strings.Join(channelsOf(m), ", ")})
	}
	return rows
}

func titleOf(version, name string) []string {
	title := []string{strings.TrimSpace("OME-Zarr " + version)}
	if name != "" {
		title = append(title, strconv.Quote(name))
	}
	return title
}

func axesOf(m *multiscale.Image) (texts []string) {
	for _, a := range m.Axes {
		texts = append(texts, a.String())
	}
	return texts
}

func channelsOf(m *multiscale.Image) (texts []string) {
	for i, c := range m.Channels {
		text := cmp.Or(c.Label, strconv.Itoa(i))
		if c.Color != "" {
			text += " (#" + c.Color + ")"
		}
		texts = append(texts, text)
	}
	return texts
}

// pixelsOf gives the size of a level's pixels, and where the first lies if that is not at 0.
func pixelsOf(m *multiscale.Image, level int) string {
	var sizes, offsets []string
	t := m.Physical(level)
	for axis, a := range m.Axes {
		if a.Type == multiscale.Channel {
			continue
		}
		sizes = append(sizes, fmt.Sprintf("%s=%.6g", a.Name, t.Scale[axis]))
		if t.Translation[axis] != 0 {
			offsets = append(offsets, fmt.Sprintf("%s=%.6g", a.Name, t.Translation[axis]))
		}
	}
	text := "pixels of " + strings.Join(sizes, ", ")
	if offsets != nil {
		text += ", the first at " + strings.Join(offsets, ", ")
	}
	return text
}
