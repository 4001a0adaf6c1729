package browser

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const plain = `{"name": "bytes", "configuration": {"endian": "little"}}`

func array(shape, chunks, dataType, fill, codec, more string) string {
	return fmt.Sprintf(`{"zarr_format": 3, "node_type": "array", "shape": [%s], "data_type": %q, "fill_value": %s,
		"chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [%s]}}, "chunk_key_encoding": {"name": "default"},
		"codecs": [%s] %s}`, shape, dataType, fill, chunks, codec, more)
}

func writeStore(t *testing.T, name string, objects map[string]string) string {
	dir := filepath.Join(t.TempDir(), name)
	for key, content := range objects {
		path := filepath.Join(dir, key)
		check(t, os.MkdirAll(filepath.Dir(path), 0o777))
		check(t, os.WriteFile(path, []byte(content), 0o666))
	}
	return dir
}

// The ocean's days are those of 2004, which has no 29 February in its calendar.
const firstDay = 4 * 365

func dateOf(day int) string {
	return "2004-" + time.Date(2001, 1, 1+day, 0, 0, 0, 0, time.UTC).Format("01-02")
}

// storedAt returns the packed temperature, or false on land.
func storedAt(day, lat, lon int) (number int, sea bool) {
	return 1000 + 5*day + 37*lat + 3*lon, lon < 10
}

// temperatureAt returns the text of the unpacked one.
func temperatureAt(day, lat, lon int) string {
	number, sea := storedAt(day, lat, lon)
	if !sea {
		return "missing"
	}
	return fmt.Sprint(float64(27315+number) / 100)
}

func latitudeAt(lat int) string { return fmt.Sprint(37.5 - 7.5*float64(lat)) }

// The place of the large array that has values, which count the days. A map of every second element would miss it.
const yearLat, yearLon = 301, 701

// writeOceanStore writes a dataset as climate models do: packed, and in a calendar without leap years.
func writeOceanStore(t *testing.T) string {
	objects := map[string]string{"zarr.json": `{"zarr_format": 3, "node_type": "group"}`}
	lengths := map[string]int{"time": 365, "lat": 8, "lon": 12, "east": 12, "north": 8, "z": 6, "level": 6, "j": 8, "i": 12}
	add := func(name, dimensions, attributes string, value func(at map[string]int) int) {
		names := strings.Fields(dimensions)
		var shape []string
		count := 1
		for _, dimension := range names {
			shape, count = append(shape, fmt.Sprint(lengths[dimension])), count*lengths[dimension]
		}
		var data []byte
		for i := range count {
			at, inner := map[string]int{}, count
			for _, dimension := range names {
				inner /= lengths[dimension]
				at[dimension] = i / inner % lengths[dimension]
			}
			data = binary.LittleEndian.AppendUint16(data, uint16(value(at)))
		}
		whole := strings.Join(shape, ",")
		objects[name+"/zarr.json"] = array(whole, whole, "int16", "0", plain, js(`, "dimension_names": %s`, names)+`, "attributes": {`+attributes+"}")
		objects[name+"/c"+strings.Repeat("/0", len(names))] = string(data)
	}
	coordinate := func(name, attributes string, first, step int) {
		add(name, name, attributes, func(at map[string]int) int { return first + step*at[name] })
	}
	coordinate("time", `"units": "days since 2000-01-01", "calendar": "noleap"`, firstDay, 1)
	coordinate("lat", `"units": "degrees_north", "scale_factor": 0.5`, 75, -15)
	coordinate("lon", `"units": "degrees_east"`, 0, 10)
	coordinate("north", `"units": "degrees_north"`, -40, 10)
	coordinate("east", `"units": "degrees_east"`, 110, -10)
	coordinate("z", `"units": "m", "positive": "down"`, 0, 100)
	coordinate("level", `"units": "hPa"`, 1000, -150)
	// These are 0.01 and 273.15 in float32, as netCDF files have them.
	const packing = `"units": "K", "scale_factor": 0.009999999776482582, "add_offset": 273.1499938964844, "_FillValue": -9999`
	for name, dimensions := range map[string]string{
		"sst": "time lat lon", "sideways": "time lon lat", "last": "lat lon time", "mirrored": "east north", "section": "z lon", "air": "lon level",
	} {
		add(name, dimensions, packing, func(at map[string]int) int {
			if number, sea := storedAt(at["time"], at["lat"], at["lon"]); sea {
				return number
			}
			return -9999
		})
	}
	add("phi", "j i", `"units": "degrees_north"`, func(at map[string]int) int { return 5*at["j"] + at["i"] })
	add("lambda", "j i", `"units": "degrees_east"`, func(at map[string]int) int { return 5*at["i"] - at["j"] })
	add("curved", "j i", `"coordinates": "phi lambda"`, func(at map[string]int) int { return at["j"] })
	add("onset", "lat lon", `"units": "days since 2000-01-01", "calendar": "noleap"`, func(at map[string]int) int { return firstDay + 20*at["lon"] })

	objects["year/zarr.json"] = array("365, 721, 1440", "1, 721, 1440", "float32", "0", plain, `, "dimension_names": ["time", "y", "x"]`)
	dir := writeStore(t, "ocean.zarr", objects)
	for day := range 365 {
		// The files are holes but for one value.
		folder := filepath.Join(dir, "year/c", fmt.Sprint(day), "0")
		check(t, os.MkdirAll(folder, 0o777))
		f, err := os.Create(filepath.Join(folder, "0"))
		check(t, err)
		check(t, f.Truncate(4*721*1440))
		value, _ := binary.Append(nil, binary.LittleEndian, float32(day))
		_, err = f.WriteAt(value, 4*(yearLat*1440+yearLon))
		check(t, err)
		check(t, f.Close())
	}
	return dir
}
