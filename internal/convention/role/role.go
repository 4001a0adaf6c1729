// Package role has the words in which a convention says what an array is for.
package role

// A Role is what one array is to another.
type Role int

// The roles.
const (
	Coordinate Role = iota + 1 // it says where or when the other's values are
	Bounds                     // it has the edges of the cells of a coordinate
	Frame                      // it says how to understand coordinates, as a map projection or the areas of cells do
	Ancillary                  // it holds further values for each of the other's, such as their quality
)

// A Link names an array that describes another. The name is a path from the other's group or,
// with a leading slash, from the root. A bare name may also be that of an array in a group above.
type Link struct {
	Name string
	Role Role
}

// A Direction is where a coordinate leads.
type Direction int

// The directions.
const (
	Unknown Direction = iota
	Time
	Longitude // in degrees, so that it wraps
	Latitude
	X // across a map or a picture
	Y
	Up   // greater values are higher
	Down // greater values are deeper
)
