package transfer

import (
	"context"
	"path"

	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/multiscale"
)

// findLabelled looks for the stored image that the root of the copy is going to label, and makes that a label image.
func (p *Plan) findLabelled(ctx context.Context) (err error) {
	at := p.path
	if p.inPlace != nil {
		at = p.inPlace.root
	}
	if p.labelled, err = p.env.LabelledImage(ctx, at); p.labelled == nil {
		return err
	}
	if root := p.nodes[0]; root.picture != nil && root.picture.Err == nil {
		g := root.picture
		// The source's image too, by which the conversion tells whether to write the mark of labels.
		wasLabels := g.Images[0].IsLabels
		g.Images[0].IsLabels = true
		g.changed = p.layOnLabelled(root, g.copies[0]) || !wasLabels || g.changed
	}
	return nil
}

// layOnLabelled makes the root's image one of labels, if it is going to be, and reports whether that moves its pixels.
func (p *Plan) layOnLabelled(root *node, m *multiscale.Image) bool {
	m.IsLabels = m.IsLabels || p.labelled != nil
	if p.labelled == nil || p.inPlace != nil || !m.LayOn(p.labelled) {
		return false
	}
	root.notef("gets the pixel sizes of the image that it labels")
	return true
}

// liesAmongLabels is for an image that is opened by itself, which may be known for labels only by its address.
// A name with an ending, as in labels/photo.tif, is that of a file in a folder that only happens to be called so.
func liesAmongLabels(image string) bool {
	return path.Base(path.Dir(image)) == convention.LabelsGroup && path.Ext(image) == ""
}
