package serve

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
)

// putImage writes a group with these attributes, and empty levels 0, 1, ... of these shapes.
func putImage(t *testing.T, st store.Store, path, attributes string, shapes ...[]int64) {
	t.Helper()
	put(t, st, path+"/zarr.json", `{"zarr_format":3,"node_type":"group","attributes":{"ome":{`+attributes+`}}}`)
	for i, shape := range shapes {
		create[uint8](t, st, fmt.Sprint(path, "/", i), zarr.ArraySpec{Shape: shape, DataType: dtype.Uint8})
	}
}

// levelsOf takes a level as its scale, which may be followed by "+" and its translation.
func levelsOf(axes, unit string, levels ...string) string {
	var described, datasets []string
	for _, name := range axes {
		described = append(described, fmt.Sprintf(`{"name":"%c","unit":%q}`, name, unit))
	}
	for i, l := range levels {
		scale, translation, moved := strings.Cut(l, "+")
		list := `{"type":"scale","scale":[` + scale + `]}`
		if moved {
			list += `,{"type":"translation","translation":[` + translation + `]}`
		}
		datasets = append(datasets, fmt.Sprintf(`{"path":"%d","coordinateTransformations":[%s]}`, i, list))
	}
	return fmt.Sprintf(`"multiscales":[{"axes":[%s],"datasets":[%s]}]`, strings.Join(described, ","), strings.Join(datasets, ","))
}

func TestLabelsLieWhereTheirCoordinatesSay(t *testing.T) {
	st := storeOf(t, map[string]string{"zarr.json": v3Group})
	putImage(t, st, "m", levelsOf("cyx", "micrometer", "1,0.5,0.5+0,10,20", "1,1,1+0,10.25,20.25"), []int64{2, 16, 16}, []int64{2, 8, 8})
	cases := []struct {
		name, levels string
		shapes       [][]int64
		want         string // the axes, origin and size of the last level
	}{
		{"same", levelsOf("cyx", "micrometer", "1,0.5,0.5+0,10,20"), [][]int64{{1, 16, 16}}, "[0 1 2] [0 0 0] [1 1 1]"},
		{"corners", levelsOf("yx", "micrometer", "1,1+10,20", "2,2+10,20"), [][]int64{{8, 8}, {4, 4}}, "[1 2] [0 0] [4 4]"},
		{"centres", levelsOf("yx", "micrometer", "1,1+10.25,20.25", "2,2+10.75,20.75"), [][]int64{{8, 8}, {4, 4}}, "[1 2] [0 0] [4 4]"},
		{"part", levelsOf("yx", "nanometer", "250,250+11875,19875"), [][]int64{{6, 6}}, "[1 2] [4 0] [0.5 0.5]"},
		{"unscaled with a unit", levelsOf("yx", "micrometer", "1,1"), [][]int64{{16, 16}}, "[1 2] [0 0] [1 1]"},
		{"unscaled and cropped", levelsOf("yx", "", "1,3+13,29"), [][]int64{{16, 16}}, "[1 2] [0 0] [1 1]"},
		{"corners, cropped", levelsOf("yx", "micrometer", "2,2+8.5,19.5"), [][]int64{{5, 5}}, "[1 2] [-3 -1] [4 4]"},
		{"beside", levelsOf("yx", "micrometer", "0.5,0.5+10,28"), [][]int64{{16, 16}}, "[1 2] [0 16] [1 1]"},
		{"unscaled", levelsOf("zyx", "", "1,1,1", "1,2,2"), [][]int64{{1, 16, 16}, {1, 8, 8}}, "[-1 1 2] [0 0 0] [1 2 2]"},
	}
	names := `"mirrored"`
	putImage(t, st, "m/labels/mirrored", levelsOf("yx", "micrometer", "-1,1"), []int64{8, 8})
	for _, c := range cases {
		putImage(t, st, "m/labels/"+c.name, c.levels, c.shapes...)
		names += fmt.Sprintf(",%q", c.name)
	}
	putImage(t, st, "m/labels", `"labels":[`+names+`]`)

	m := ask[description](start(t, st, Config{}), "node?path=m").Image
	if l := m.Levels[1]; fmt.Sprint(l.Origin, l.Size) != "[0 0 0] [1 2 2]" || len(m.Overlays) != len(cases) || !strings.Contains(fmt.Sprint(m.Remarks), "mirrored") {
		t.Fatalf("the image is %+v", m)
	}
	for i, c := range cases {
		l := m.Overlays[i].Levels[len(c.shapes)-1]
		for axis := range l.Axes {
			l.Origin[axis], l.Size[axis] = float64(float32(1+l.Origin[axis]))-1, float64(float32(l.Size[axis])) // without the noise of units
		}
		if got := fmt.Sprint(l.Axes, l.Origin, l.Size); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestCropHasLevelsThatReachFurther(t *testing.T) {
	// These are pixels 7 to 16 of an image whose levels met at their corners, and of one that kept their centres in place.
	for _, coarse := range []string{"8,8+0,0", "8,8+3.5,3.5"} {
		st := storeOf(t, map[string]string{"zarr.json": v3Group})
		putImage(t, st, "m", levelsOf("yx", "", "1,1+7,7", coarse), []int64{10, 10}, []int64{3, 3})
		d := ask[description](start(t, st, Config{}), "node?path=m")
		if d.Image == nil {
			t.Fatal(d.NoImage)
		} else if l := d.Image.Levels[1]; fmt.Sprint(l.Origin, l.Size) != "[-7 -7] [8 8]" {
			t.Errorf("the level %s lies at %v, with pixels of %v", coarse, l.Origin, l.Size)
		}
	}
}

func TestLevelThatIsServedAloneKeepsItsZeros(t *testing.T) {
	image, err := zarr.OpenNode(t.Context(), storeOf(t, map[string]string{
		".zgroup": `{"zarr_format":2}`,
		".zattrs": `{"multiscales":[{"version":"0.3","axes":["y","x"],"datasets":[{"path":"0"}]}]}`,
	}), "")
	check(t, err)
	alone := storeOf(t, map[string]string{
		".zarray": `{"zarr_format":2,"shape":[1,2],"chunks":[1,2],"dtype":"|u1","fill_value":0,"order":"C","compressor":null,"filters":null}`,
		".zattrs": `{"_ARRAY_DIMENSIONS":["y","x"]}`,
		"0.0":     "\x00\x07",
	})
	for want, c := range map[string]Config{"[NaN 7]": {}, "[0 7]": {Image: core.Of(image).Entry().Node}} {
		if _, got := start(t, alone, c).numbers("start=0,0&count=1,2&step=1,1"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestChannels(t *testing.T) {
	st := storeOf(t, map[string]string{"zarr.json": v3Group})
	putImage(t, st, "m", levelsOf("cyx", "", "1,1,1")+`,"omero":{"channels":[
		{"label":"a","color":"ff0000","window":{"start":3,"end":9}}, {"active":false,"window":{"start":0,"end":255}}]}`, []int64{3, 4, 4})
	putImage(t, st, "spectrum", levelsOf("cyx", "", "1,1,1"), []int64{maxChannels + 1, 4, 4})
	putImage(t, st, "photo", levelsOf("cyx", "", "1,1,1")+`,"omero":{"channels":[
		{"color":"FF0000","window":{"start":0,"end":255}}, {"color":"00FF00"}, {"color":"0000FF"}]}`, []int64{3, 4, 4})
	putImage(t, st, "labels", levelsOf("cyx", "", "1,1,1")+`,"image-label":{}`, []int64{1, 4, 4})
	s := start(t, st, Config{})
	for path, want := range map[string]string{
		"m":        "0 [{a FF0000 [3 9] false} {channel 1 FF00FF [] true} {channel 2 00FFFF [] false}]",
		"photo":    "0 [{channel 0 FF0000 [0 255] false} {channel 1 00FF00 [] false} {channel 2 0000FF [] false}]",
		"labels":   "-1 []",
		"spectrum": "-1 [{channel 0 FFFFFF [] false}]",
	} {
		if m := ask[description](s, "node?path="+path).Image; fmt.Sprint(m.Channel, m.Channels) != want {
			t.Errorf("%s has the channels %v along axis %d", path, m.Channels, m.Channel)
		}
	}
}

func TestWrongImageSaysWhy(t *testing.T) {
	for _, c := range []struct {
		want, attributes string
		shapes           [][]int64
	}{
		{"has no levels", `"multiscales":[{}]`, nil},
		{"describe no image", `"multiscales":[]`, nil},
		{"the level 1 cannot be read", levelsOf("yx", "", "1,1", "2,2"), [][]int64{{8, 8}}},
		{"has 3 dimensions", levelsOf("yx", "", "1,1"), [][]int64{{1, 8, 8}}},
		{"only one axis", levelsOf("x", "", "1"), [][]int64{{8}}},
		{"no list of 2 numbers", levelsOf("yx", "", "1"), [][]int64{{8, 8}}},
		{"nowhere", levelsOf("yx", "", "1,1", "0,2"), [][]int64{{8, 8}, {4, 4}}},
		{"finer than the first", levelsOf("yx", "", "2,2", "1,1"), [][]int64{{4, 4}, {8, 8}}},
		{"along z, the level 1 spans 2 times", levelsOf("zyx", "", "1,1,1", "2,2,2"), [][]int64{{8, 8, 8}, {8, 4, 4}}},
		{"has the length 1", levelsOf("cyx", "", "1,1,1", "1,2,2"), [][]int64{{2, 8, 8}, {1, 4, 4}}},
	} {
		st := storeOf(t, map[string]string{"zarr.json": v3Group})
		putImage(t, st, "m", c.attributes, c.shapes...)
		if d := ask[description](start(t, st, Config{}), "node?path=m"); d.Image != nil || !strings.Contains(d.NoImage, c.want) {
			t.Errorf("got %q, want %q", d.NoImage, c.want)
		}
	}
}

func TestLargeLabelsStayExact(t *testing.T) {
	st := memstore.New()
	create[uint64](t, st, "", zarr.ArraySpec{Shape: []int64{2}, DataType: dtype.Uint64}, 1<<64-1, 1<<64-2)
	if _, got := start(t, st, Config{}).frame("names?start=0&count=2&step=1"); got != "[18446744073709551615 18446744073709551614]" {
		t.Errorf("the labels are %s", got)
	}
}

func TestOnlyDamagedChunksAreLost(t *testing.T) {
	const side, chunk = 20, 3
	values := make([]int16, side*side)
	for i := range values {
		values[i] = int16(i)
	}
	st := storeOf(t, map[string]string{"zarr.json": v3Group})
	create(t, st, "größe", zarr.ArraySpec{Shape: []int64{side, side}, ChunkShape: []int64{chunk, chunk}, DataType: dtype.Int16}, values...)
	damaged := [][2]int{{0, 0}, {2, 3}, {2, 4}, {6, 6}, {5, 1}}
	for _, at := range damaged {
		put(t, st, fmt.Sprintf("größe/c/%d/%d", at[0], at[1]), "torn")
	}
	s, random := start(t, st, Config{}), rand.New(rand.NewPCG(1, 2))
	for range 60 {
		var first, count, step [2]int
		for axis := range 2 {
			first[axis], step[axis] = random.IntN(side), 1+random.IntN(5)
			count[axis] = 1 + random.IntN(1+(side-1-first[axis])/step[axis])
		}
		var want []string
		var lost []int
		for i := range count[0] * count[1] {
			y, x := first[0]+i/count[1]*step[0], first[1]+i%count[1]*step[1]
			if want = append(want, fmt.Sprint(y*side+x)); slices.Contains(damaged, [2]int{y / chunk, x / chunk}) {
				want[i], lost = "NaN", append(lost, i)
			}
		}
		query := fmt.Sprintf("path=gr%%C3%%B6%%C3%%9Fe&start=%d,%d&count=%d,%d&step=%d,%d", first[0], first[1], count[0], count[1], step[0], step[1])
		if len(lost) == len(want) {
			s.expect(502, "GET", "/api/numbers?"+query)
			continue
		}
		f, got := s.numbers(query)
		if got != fmt.Sprint(want) || strings.Count(string(f.damaged), "\x01") != len(lost) || strings.Contains(f.Damage, "größe/c/") != (lost != nil) {
			t.Errorf("%s: got %s, marked as %v for %q; want %s", query, got, f.damaged, f.Damage, want)
		}
		if got := ask[frame](s, "texts?"+query).Lost; !slices.Equal(got, lost) {
			t.Errorf("%s: the texts %v are lost, not %v", query, got, lost)
		}
	}
}
