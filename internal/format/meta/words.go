package meta

import (
	"slices"
	"strings"
)

// Noun returns "array" or "group".
func (n *Node) Noun() string {
	if n.Array {
		return "array"
	}
	return "group"
}

// ComparePaths puts a group just before its members.
func ComparePaths(a, b string) int {
	return slices.Compare(strings.Split(a, "/"), strings.Split(b, "/"))
}
