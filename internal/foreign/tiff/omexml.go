package tiff

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/convention/multiscale"
)

const maxDepth, maxElementAttributes = 256, 1 << 20

// An omeDocument is what is needed of OME-XML.
type omeDocument struct {
	uuid         string // of the file that holds it
	metadataFile string // that has the whole document, if this one is only a pointer to it
	images       []*omeImage
}

type omeImage struct {
	name     string
	pixels   xmlAttributes
	channels []multiscale.Display
	runs     []omeRun
}

// An omeRun is a TiffData element: planes that follow each other, and are pages that do.
type omeRun struct {
	z, c, t    int64 // of the first plane
	page       int64
	count      int64 // or -1 for as many as there are
	uuid, file string
}

type xmlAttributes []xml.Attr

func (a xmlAttributes) get(name string) string {
	if i := slices.IndexFunc(a, func(x xml.Attr) bool { return x.Name.Local == name }); i >= 0 {
		return a[i].Value
	}
	return ""
}

// isOME reports whether a description is XML whose root is OME.
func isOME(description string) bool {
	d := newDecoder(description[:min(len(description), 16<<10)])
	for {
		token, err := d.RawToken()
		if start, ok := token.(xml.StartElement); ok || err != nil {
			return start.Name.Local == "OME"
		}
	}
}

// newDecoder returns one that expands no entity of the document's own, as Go's never does.
func newDecoder(text string) *xml.Decoder {
	// Programs copy control characters from their instruments, which XML forbids.
	d := xml.NewDecoder(strings.NewReader(strings.Map(func(r rune) rune {
		if r < ' ' && r != '\n' {
			return ' '
		}
		return r
	}, text)))
	d.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // it is UTF-8 by now
	return d
}

// An omeParser reads a document as it comes, since most of a large one is of no interest.
type omeParser struct {
	omeDocument
	open     []string // the names of the elements that have not ended
	elements int      // the channels and runs so far
	err      error
}

func parseOME(ctx context.Context, text string) (*omeDocument, error) {
	for element := range strings.SplitSeq(text, "<") {
		if len(element) > maxElementAttributes && strings.Count(element, "=") > maxElementAttributes {
			return nil, fault.FixedLimit("the number of attributes of an element", maxElementAttributes)
		}
	}
	p, d := new(omeParser), newDecoder(text)
	for p.err == nil {
		token, err := d.RawToken()
		if errors.Is(err, io.EOF) {
			return nil, errors.New("it is cut short")
		} else if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		switch t := token.(type) {
		case xml.StartElement:
			p.open = append(p.open, t.Name.Local)
			p.start(t.Attr)
		case xml.CharData:
			if p.isAt("Image", "Pixels", "TiffData", "UUID") {
				p.run().uuid = cmp.Or(strings.TrimSpace(string(t)), p.run().uuid)
			}
		case xml.EndElement:
			if len(p.open) == 0 || p.open[len(p.open)-1] != t.Name.Local {
				return nil, fmt.Errorf("the element %.40q ends where it has not begun", t.Name.Local)
			} else if p.open = p.open[:len(p.open)-1]; len(p.open) == 0 {
				return &p.omeDocument, nil
			}
		}
	}
	return nil, p.err
}

// isAt reports whether the open elements below the root are these.
func (p *omeParser) isAt(names ...string) bool {
	return len(p.open) > 0 && slices.Equal(p.open[1:], names)
}

func (p *omeParser) image() *omeImage { return p.images[len(p.images)-1] }

func (p *omeParser) run() *omeRun { return &p.image().runs[len(p.image().runs)-1] }

func (p *omeParser) start(attrs xmlAttributes) {
	switch {
	case len(p.open) > maxDepth:
		p.err = fault.FixedLimit("the depth of its elements", maxDepth)
	case p.elements > maxPages:
		p.err = fault.FixedLimit("the number of its channels and TiffData", maxPages)
	case p.isAt():
		p.uuid = attrs.get("UUID")
	case p.isAt("BinaryOnly"):
		p.metadataFile = attrs.get("MetadataFile")
	case p.isAt("Image"):
		if p.images = append(p.images, &omeImage{name: attrs.get("Name")}); len(p.images) > maxImages {
			p.err = errManyImages
		}
	case p.isAt("Image", "Pixels"):
		p.image().pixels = slices.Clone(attrs[:min(len(attrs), 32)]) // the schema has fewer
	case p.isAt("Image", "Pixels", "Channel"), p.isAt("Image", "LogicalChannel"):
		d := multiscale.Display{Label: attrs.get("Name")}
		if rgba, err := strconv.ParseInt(attrs.get("Color"), 10, 64); err == nil && uint32(rgba)>>8 != 0 {
			d.Color = fmt.Sprintf("%06X", uint32(rgba)>>8)
		}
		p.image().channels = append(p.image().channels, d)
		p.elements++
	case p.isAt("Image", "Pixels", "TiffData"):
		r := omeRun{z: p.index(attrs, "FirstZ", 0), c: p.index(attrs, "FirstC", 0), t: p.index(attrs, "FirstT", 0), page: p.index(attrs, "IFD", 0), count: 1}
		if attrs.get("IFD") == "" {
			r.count = -1
		}
		r.count = p.index(attrs, "PlaneCount", p.index(attrs, "NumPlanes", r.count)) // the second is the older name
		p.image().runs = append(p.image().runs, r)
		p.elements++
	case p.isAt("Image", "Pixels", "TiffData", "UUID"):
		p.run().file = attrs.get("FileName")
	}
}

func (p *omeParser) index(attrs xmlAttributes, name string, otherwise int64) int64 {
	text := strings.TrimSpace(attrs.get(name))
	if text == "" {
		return otherwise
	}
	n, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		p.err = fmt.Errorf("a TiffData has the %s %.40q", name, text)
	}
	return int64(n)
}
