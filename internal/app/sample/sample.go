// Package sample writes a small, made-up climate dataset, through the public API alone.
//
// It is laid out as xarray would write it in Zarr v2: a group with coordinate arrays,
// one chunk for each day's map, and consolidated metadata.
package sample

import (
	"context"
	"fmt"
	"math"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/store"
)

const days, rows, columns = 120, 90, 180

// Write creates the dataset at the root of st.
func Write(ctx context.Context, st store.Store) error {
	root, err := zarr.CreateGroup(ctx, st, "", zarr.GroupSpec{Format: 2, Attributes: map[string]any{
		"title":       "Daily weather on a made-up planet",
		"source":      "Synthetic: computed from formulas, not observed",
		"Conventions": "CF-1.11",
	}})
	if err != nil {
		return err
	}

	time, lat, lon := steps(0, 1, days), steps(-89, 2, rows), steps(-179, 2, columns)
	field := func(series func(lat, lon float64) func(day int) float64) []float32 {
		values := make([]float32, days*rows*columns)
		for place := range rows * columns {
			on := series(float64(lat[place/columns])*degree, float64(lon[place%columns])*degree)
			for day := range days {
				values[day*rows*columns+place] = float32(on(day))
			}
		}
		return values
	}
	maps := []string{"time", "lat", "lon"}
	for _, v := range []variable{
		{"time", maps[0:1], time, "time", "days since 2025-01-01"},
		{"lat", maps[1:2], lat, "latitude", "degrees_north"},
		{"lon", maps[2:3], lon, "longitude", "degrees_east"},
		{"temperature", maps, field(temperature), "synthetic sea surface temperature", "degC"},
		{"precipitation", maps, field(precipitation), "synthetic precipitation", "mm/day"},
	} {
		if err := v.write(ctx, st); err != nil {
			return fmt.Errorf("%s: %w", v.name, err)
		}
	}
	return root.Consolidate(ctx)
}

// A variable is an array with named dimensions.
type variable struct {
	name            string
	dimensions      []string
	values          []float32
	longName, units string
}

func (v variable) write(ctx context.Context, st store.Store) error {
	spec := zarr.ArraySpec{
		Shape:          []int64{days, rows, columns},
		ChunkShape:     []int64{1, rows, columns},
		DataType:       dtype.Float32,
		Fill:           math.NaN(),
		DimensionNames: v.dimensions,
		Attributes:     map[string]any{"long_name": v.longName, "units": v.units},
	}
	if len(v.dimensions) == 1 {
		spec.Shape = []int64{int64(len(v.values))}
		spec.ChunkShape = spec.Shape
	}
	a, err := zarr.CreateArray(ctx, st, v.name, spec)
	if err != nil {
		return err
	}
	return zarr.Write(ctx, a, v.values)
}

func steps(first, step float32, count int) []float32 {
	values := make([]float32, count)
	for i := range values {
		values[i] = first + step*float32(i)
	}
	return values
}
