package serve

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/app/display"
	"github.com/zarr/zarr/internal/app/picture"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
	"github.com/zarr/zarr/internal/jobs/coordinate"
)

const (
	maxAttributes = 2000
	maxAttribute  = 32 << 10 // bytes of one value's text
	maxCaption    = 200
)

// A summary is what a list of members shows of a node.
type summary struct {
	Path       string   `json:"path"`
	Kind       string   `json:"kind"` // array, group or broken
	IsImage    bool     `json:"isImage"`
	Title      string   `json:"title"`
	Units      string   `json:"units"`
	Shape      []int64  `json:"shape"`
	Type       string   `json:"type"`
	Dimensions []string `json:"dimensions"`
	Unreadable []string `json:"unreadable"`
}

// A description is all that the page shows of a node.
type description struct {
	summary
	Format     int         `json:"format"`
	Attributes [][2]string `json:"attributes"`
	Unwritable []string    `json:"unwritable"`
	Document   string      `json:"document"` // of a node that cannot be read

	Image   *image   `json:"image"`
	NoImage string   `json:"noImage"` // why a group that claims to be an image cannot be shown as one
	Parts   []string `json:"parts"`   // the wells of a plate, or the images of a well
	Rows    []string `json:"rows"`    // of a plate
	Columns []string `json:"columns"`

	Chunks      []int64         `json:"chunks"`
	Shards      []int64         `json:"shards"` // nil without sharding
	Regular     bool            `json:"regular"`
	ItemSize    int             `json:"itemSize"`
	Fill        string          `json:"fill"`
	ReadCodecs  json.RawMessage `json:"readCodecs"`
	WriteCodecs json.RawMessage `json:"writeCodecs"`

	Drawable bool   `json:"drawable"`
	Coded    bool   `json:"coded"` // the values are not just the stored elements
	Packed   bool   `json:"packed"`
	Calendar string `json:"calendar"` // of an array of times
	Axes     []axis `json:"axes"`
	Opening  [3]int `json:"opening"` // the axes down and across a picture, and that of a line
}

func summarize(n *core.Node) summary {
	in := core.As[zarr.Node](n).Inspect()
	title := convention.Title(n.Entry().Node)
	units, _ := n.Entry().Attributes().Get("units").Text()
	s := summary{
		Path: n.Entry().Path, Kind: "group", Title: shorten(title, maxCaption), Units: shorten(units, maxCaption),
		Shape: in.Shape, Dimensions: in.DimensionNames, Unreadable: messages(in.Unreadable),
	}
	if n.Entry().Array {
		s.Kind = "array"
	} else {
		s.IsImage = convention.IsImage(n.Entry().Node)
	}
	if in.DataType.Kind() != dtype.KindInvalid {
		s.Type = in.DataType.String()
	}
	return s
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

func messages(errs []error) []string {
	texts := make([]string, len(errs))
	for i, err := range errs {
		texts[i] = display.WithFlags(err.Error())
	}
	return texts
}

func (s *Server) node(ctx context.Context, q url.Values) (any, error) {
	n, err := s.open(ctx, q.Get("path"))
	if err != nil {
		return nil, err
	}
	in := core.As[zarr.Node](n.Node).Inspect()
	d := description{
		summary: summarize(n.Node), Format: n.Entry().Format, Attributes: attributes(n.Entry().Attributes()), Unwritable: messages(in.Unwritable),
		Chunks: in.ChunkShape, ItemSize: in.DataType.Size(), ReadCodecs: in.ReadCodecs, WriteCodecs: in.WriteCodecs,
	}
	if len(d.Unreadable) > 0 {
		d.Document = shorten(string(core.As[zarr.Node](n.Node).Document()), maxAttribute)
	}
	if !n.Entry().Array {
		d.Parts = convention.PartsOf(n.Entry().Node)
		if plate := convention.PlateOf(n.Entry().Node); plate != nil {
			d.Rows, d.Columns = plate.Rows, plate.Columns
		}
	}
	if d.IsImage {
		if d.Image, err = s.image(ctx, n.Node); err != nil {
			d.NoImage = display.WithFlags(err.Error())
		}
	}
	a, err := n.Readable()
	if err != nil {
		return d, nil //nolint:nilerr // a group, or an array whose summary says why
	}
	d.Regular = a.Regular()
	if a.Sharded() {
		d.Shards = in.ShardShape
	}
	d.Fill = "none"
	if !a.NullFill {
		d.Fill = shorten(string(element.AppendText(nil, a.Type, a.Fill, 0)), maxCaption)
	}
	d.Drawable = picture.Drawable(a.Type)
	around := coordinate.Around(n.Node)
	c, err := n.coding(ctx, around) // a request for values reports a failure
	d.Packed = c.Packed
	d.Coded = err != nil || c.Changes() || len(c.Marks) > 0 && !d.Drawable || c.Clock != nil && !number.IsTime(a.Type)
	if c.Clock != nil {
		d.Calendar = c.Clock.Calendar.String()
	}
	d.Units = shorten(c.Units, maxCaption)
	d.Axes = s.axes(ctx, n.Node, around)
	d.Opening[0], d.Opening[1], d.Opening[2] = openingAxes(a.Shape, d.Axes)
	return d, nil
}

// attributes gives names and values as text, since a browser would round large integers.
func attributes(attrs jsondoc.Object) [][2]string {
	list := make([][2]string, min(len(attrs), maxAttributes))
	for i := range list {
		v := attrs[i].Value
		text, ok := v.Text()
		if !ok {
			text = string(v.Compact())
			if len(text) > 60 && len(text) < maxAttribute {
				text = strings.TrimSpace(string(v.Indented()))
			}
		}
		list[i] = [2]string{shorten(attrs[i].Name, maxCaption), shorten(text, maxAttribute)}
	}
	if more := len(attrs) - len(list); more > 0 {
		list = append(list, [2]string{"…", fmt.Sprintf("%d more, which gozarr attrs prints", more)})
	}
	return list
}
