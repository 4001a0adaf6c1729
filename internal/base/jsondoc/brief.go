package jsondoc

import (
	"maps"
	"slices"
)

// ChangedMembers returns the sorted names that only one object has, or that have other values.
func ChangedMembers(a, b map[string]Value) []string {
	both := maps.Clone(a)
	maps.Copy(both, b)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(both)), func(name string) bool {
		return a[name] != nil && b[name] != nil && Equal(a[name], b[name])
	})
}

// Brief returns the start of a value.
func Brief(v Value) string {
	const most = 100
	text := []rune(string(v.Compact()))
	if len(text) > most {
		return string(text[:most]) + "..."
	}
	return string(text)
}
