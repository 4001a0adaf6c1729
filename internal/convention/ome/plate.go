package ome

import "github.com/zarr/zarr/internal/base/jsondoc"

// Grid returns the names of a plate's rows and columns. A well's path is one of each.
func (Convention) Grid(attrs jsondoc.Object) (rows, columns []string) {
	plate := Metadata(attrs).Get("plate").Object()
	return paths(column(plate.Get("rows"), "name")), paths(column(plate.Get("columns"), "name"))
}

// Parts returns the paths of the wells that a plate lists, or of the images that a well lists.
func (c Convention) Parts(attrs jsondoc.Object) []string {
	return append(c.Wells(attrs), paths(column(Metadata(attrs).Get("well").Object().Get("images"), "path"))...)
}

// column returns one member of each object of a list.
func column(list jsondoc.Value, name string) (values []jsondoc.Value) {
	for _, v := range list.List() {
		values = append(values, v.Object().Get(name))
	}
	return values
}
