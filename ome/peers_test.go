package ome_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/testkit/peers"
	"github.com/zarr/zarr/ome"
	"github.com/zarr/zarr/store/filestore"
)

// A pythonImage is what testdata/read.py prints.
type pythonImage struct {
	Version, Axes string
	Channels      []string
	Scales        [][]float64
	Shapes        [][]int64
	Finest        []uint16
	Means         bool
}

func inPython(t *testing.T, folders ...string) (images []pythonImage) {
	must(t, json.Unmarshal(peers.Run(t, peers.Zarr(t), "testdata/read.py", folders...), &images))
	return images
}

func TestPythonReadsWhatAStreamStores(t *testing.T) {
	t.Parallel()
	ctx, counts := t.Context(), []int64{0, 13, 20}
	var folders []string
	for _, format := range []int{2, 3} {
		for _, count := range counts {
			spec := killedSpec(format)
			spec.Axes[2].Spacing, spec.Channels = 2, []ome.Channel{{Label: "DAPI"}, {Label: "GFP"}}
			folders = append(folders, t.TempDir())
			s := ok(ome.NewStream[uint16](ctx, ok(filestore.Open(folders[len(folders)-1], filestore.NoSync()))(t), "", spec))(t)
			write(t, s, spec, count)
			must(t, s.Close(ctx))
		}
	}
	for i, m := range inPython(t, folders...) {
		count := counts[i%len(counts)]
		want := fmt.Sprintf("%s tczyx [DAPI GFP] [[1 1 2 1 1] [1 1 2 2 2] [1 1 4 4 4]] [[%d 2 5 21 18] [%[2]d 2 5 11 9] [%[2]d 2 3 6 5]] true",
			[]string{"0.4", "0.5"}[i/len(counts)], (count+9)/10)
		if got := fmt.Sprint(m.Version, " ", m.Axes, " ", m.Channels, m.Scales, m.Shapes, m.Means); got != want {
			t.Errorf("Python finds %s, want %s", got, want)
		}
		must(t, checkValues(m.Finest, m.Shapes[0], killedSpec(3), count, true))
	}
}

func TestOpenWhatPythonStores(t *testing.T) {
	t.Parallel()
	ctx, folder := t.Context(), t.TempDir()
	peers.Run(t, peers.Zarr(t), "testdata/write.py", folder)
	for _, version := range []string{"0.4", "0.5"} {
		plate := ok(zarr.OpenGroup(ctx, ok(filestore.Open(folder))(t), version))(t)
		paths, fields := ok(ome.List(ctx, plate))(t), ok(ome.List(ctx, ok(plate.OpenGroup(ctx, "B/1"))(t)))(t)
		if got := fmt.Sprint(paths, fields); got != "[B/1/1 B/1/0 A/1/0] [1 0]" {
			t.Fatalf("the plate and a well have the images %s", got)
		}
		m := ok(ome.OpenIn(ctx, plate, paths[0]))(t)
		if m.Version != version || len(m.Levels) < 2 || m.Axes[0].Type != "channel" || m.Axes[2].Length != 64 || !slices.Equal(m.Levels[1].Scale, []float64{1, 2, 2}) {
			t.Errorf("the image is %+v", m)
		}
		if got := ok(zarr.Read[uint16](ctx, m.Levels[0].Array))(t); got[4095] != 4095 {
			t.Errorf("its last pixel is %d", got[4095])
		}
		labels := ok(m.Labels(ctx))(t)
		if !slices.Equal(labels, []string{"labels/cells"}) || m.IsLabels || !ok(ome.OpenIn(ctx, m.Group, labels[0]))(t).IsLabels {
			t.Errorf("its labels are %q", labels)
		}
	}
}
