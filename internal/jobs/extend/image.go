package extend

import (
	"fmt"
	"math"
	"slices"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/convention/multiscale"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/jobs/join"
)

// eachImage calls check for the images of the destination that have the dimension, with its axis.
func (j *job) eachImage(check func(group string, m *multiscale.Image, axis int) error) error {
	album := j.destination.album
	for _, g := range album.Groups {
		if m := album.Image(g.Path); m != nil && slices.Contains(m.Names(), j.Dimension) {
			if err := check(g.Path, m, slices.Index(m.Names(), j.Dimension)); err != nil {
				return fault.At(g.Path, err)
			}
		}
	}
	return nil
}

// checkGrowth fails unless an image is still true to its attributes once its levels are longer.
func (j *job) checkGrowth(_ string, m *multiscale.Image, axis int) error {
	const wayOut = "a copy of the destination and the new sources with Options.Concat makes a new image of them"
	if m.Axes[axis].Type == multiscale.Channel && len(m.Channels) > 0 {
		return fmt.Errorf("the image describes its channels, and an append cannot add to those; %s", wayOut)
	}
	for i, l := range m.Levels {
		if m.Reduces(i, axis) {
			return fmt.Errorf("the image's level %s has other pixels along %s than the finest, so they cannot grow together; %s", l.Path, j.Dimension, wayOut)
		}
	}
	return nil
}

// checkSourceImage fails unless the sources' image, if they have one there, can follow the destination's.
func (j *job) checkSourceImage(group string, m *multiscale.Image, axis int) error {
	member := j.sources.Member(group)
	if member == nil || member.Image == nil {
		return nil
	}
	own := *member.Image
	if len(own.Levels) != len(m.Levels) {
		return fmt.Errorf("%s: the destination has %d levels, and this has %d; %s", j.sources, len(m.Levels), len(own.Levels), copyAlike("Options.Levels"))
	}
	// A source that lacks the axis has no say in its unit and scale.
	if j.sources.Member(meta.Join(group, own.Levels[0].Path)).Axis == join.NewAxis && slices.Equal(own.Names(), m.Names()) {
		own.Axes, own.Levels, own.Outer = slices.Clone(own.Axes), slices.Clone(own.Levels), multiscale.Transform{}
		own.Axes[axis] = m.Axes[axis]
		for i := range own.Levels {
			own.Levels[i].Transform = member.Image.Physical(i)
			own.Levels[i].Scale[axis] = m.Physical(i).Scale[axis]
		}
	}
	if err := own.CheckLike(m, j.Dimension); err != nil {
		return fmt.Errorf("%s does not go with the destination: %w", j.sources, err)
	}
	return nil
}

// checkPlace fails if the sources' image would be added although its translation puts it before the destination's end,
// and notes a gap. One that starts at 0, or where the destination does, says nothing of its place.
func (j *job) checkPlace(group string, m *multiscale.Image, axis int) error {
	member, finest := j.sources.Member(group), meta.Join(group, m.Levels[0].Path)
	if member == nil || member.Image == nil || m.IsLabels || m.Axes[axis].Type == multiscale.Channel {
		return nil
	}
	own, stored := member.Image.Physical(0).Translation[axis], m.Physical(0)
	start := (own - stored.Translation[axis]) / stored.Scale[axis]
	if own == 0 || !(math.Abs(start) > join.PlaceTolerance) {
		return nil
	}
	return j.eachVariable(func(s *series, v *variable) error {
		if v.path != finest || len(s.runs) == 0 || s.runs[0].at < v.length {
			return nil // a rerun adds nothing of the first source
		}
		switch gap := start - float64(v.length); {
		case gap < -join.PlaceTolerance:
			return fmt.Errorf("by its translation, %s starts %.4g positions before the destination ends along %s", v.parts[0].Source(), -gap, j.Dimension)
		case gap > join.PlaceTolerance:
			j.notef("the gap of %.4g positions along %s, between the destination and %s, is closed", gap, j.Dimension, v.parts[0].Source())
		}
		return nil
	})
}
