package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

type object = map[string]any

// image LOC VERSION SHAPE FIRST [CHANNEL...] writes an OME-Zarr image of uint8, such as "0.4 c=2,y=4,x=6", without
// our own code. It has two levels, of which the second has half the positions along y and x, and the same for the label
// image "cells", which has one channel. Each array counts up from FIRST. Pixels are 0.1 micrometers wide, and 2 deep.
func imageCommand(ts *testscript.TestScript, _ bool, args []string) {
	w := imageWriter{ts: ts, v3: args[1] == "0.5"}
	for axis := range strings.SplitSeq(args[2], ",") {
		name, text, _ := strings.Cut(axis, "=")
		length, err := strconv.Atoi(text)
		ts.Check(err)
		w.names, w.shape = append(w.names, name), append(w.shape, length)
	}
	first, err := strconv.Atoi(args[3])
	ts.Check(err)
	more := object{}
	var channels []object
	for _, label := range args[4:] {
		channels = append(channels, object{"label": label, "color": "FFFFFF", "window": object{"start": 0, "end": 255, "min": 0, "max": 255}})
		more["omero"] = object{"channels": channels}
	}
	w.image(args[0], first, more)
	if c := slices.Index(w.names, "c"); c >= 0 {
		w.shape[c] = 1
	}
	w.group(args[0]+"/labels", object{"labels": []string{"cells"}})
	w.image(args[0]+"/labels/cells", first, object{"image-label": object{}})
}

type imageWriter struct {
	ts    *testscript.TestScript
	v3    bool
	names []string
	shape []int
}

func (w imageWriter) file(path string, content any) {
	data, isChunk := content.([]byte)
	if !isChunk {
		data, _ = json.Marshal(content)
	}
	w.ts.Check(os.MkdirAll(filepath.Dir(w.ts.MkAbs(path)), 0o777))
	w.ts.Check(os.WriteFile(w.ts.MkAbs(path), data, 0o666))
}

func (w imageWriter) group(path string, own object) {
	if w.v3 {
		own["version"] = "0.5"
		w.file(path+"/zarr.json", object{"zarr_format": 3, "node_type": "group", "attributes": object{"ome": own}})
		return
	}
	w.file(path+"/.zgroup", object{"zarr_format": 2})
	w.file(path+"/.zattrs", own)
}

func (w imageWriter) image(path string, first int, own object) {
	var axes, datasets []object
	for _, name := range w.names {
		axis := object{"name": name, "type": map[string]string{"t": "time", "c": "channel"}[name]}
		if axis["type"] == "" {
			axis["type"], axis["unit"] = "space", "micrometer"
		}
		axes = append(axes, axis)
	}
	for level := range 2 {
		shape, scale, shift := slices.Clone(w.shape), make([]float64, len(axes)), make([]float64, len(axes))
		for i, name := range w.names {
			if scale[i] = map[string]float64{"t": 1, "c": 1, "z": 2, "y": 0.1, "x": 0.1}[name]; level == 1 && scale[i] == 0.1 {
				shape[i], scale[i], shift[i] = (shape[i]+1)/2, 0.2, 0.05
			}
		}
		w.array(path+"/"+strconv.Itoa(level), shape, first)
		steps := []object{{"type": "scale", "scale": scale}, {"type": "translation", "translation": shift}}
		datasets = append(datasets, object{"path": strconv.Itoa(level), "coordinateTransformations": steps})
	}
	entry := object{"axes": axes, "datasets": datasets}
	if !w.v3 {
		entry["version"] = "0.4"
	}
	own["multiscales"] = []object{entry}
	w.group(path, own)
}

func (w imageWriter) array(path string, shape []int, first int) {
	count := 1
	for _, length := range shape {
		count *= length
	}
	values, key := make([]byte, count), strings.Repeat("/0", len(shape))
	for i := range values {
		values[i] = byte(first + i)
	}
	if !w.v3 {
		w.file(path+key, values)
		w.file(path+"/.zarray", object{
			"zarr_format": 2, "shape": shape, "chunks": shape, "dtype": "|u1", "fill_value": 0,
			"order": "C", "compressor": nil, "filters": nil, "dimension_separator": "/",
		})
		return
	}
	w.file(path+"/c"+key, values)
	w.file(path+"/zarr.json", object{
		"zarr_format": 3, "node_type": "array", "shape": shape, "data_type": "uint8", "fill_value": 0, "dimension_names": w.names,
		"chunk_grid":         object{"name": "regular", "configuration": object{"chunk_shape": shape}},
		"chunk_key_encoding": object{"name": "default"}, "codecs": []object{{"name": "bytes"}},
	})
}

// edit FILE OLD NEW replaces a text, which has to be there, wherever it is.
func editCommand(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s lacks %s", text, args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o666))
}
