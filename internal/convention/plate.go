package convention

import "github.com/zarr/zarr/internal/format/meta"

// PlateGrid returns the names of the rows and columns of a group that is a plate.
func PlateGrid(group *meta.Node) (rows, columns []string) { return imager.Grid(group.Attributes()) }

// PartsOf returns the paths, from the group, of a plate's wells or of a well's images.
func PartsOf(group *meta.Node) []string { return imager.Parts(group.Attributes()) }
