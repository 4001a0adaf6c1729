package ome

import (
	"math"
	"path"
	"strconv"
	"strings"

	"github.com/zarr/zarr/internal/base/jsondoc"
)

// This file reads single values as generously as writers make it necessary.

// text returns a string, or a whole number as one. For anything else it returns "".
func text(v jsondoc.Value) string {
	if s, ok := v.Text(); ok {
		return s
	} else if n, ok := v.Int(); ok {
		return strconv.FormatInt(n, 10)
	}
	return ""
}

// number returns a finite number, which may be written as text.
func number(v jsondoc.Value) (float64, bool) {
	s, ok := v.Text()
	if !ok {
		s = string(v)
	}
	x, err := strconv.ParseFloat(s, 64)
	return x, err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
}

func numbers(list jsondoc.Value) (values []float64, ok bool) {
	for _, v := range list.List() {
		x, ok := number(v)
		if !ok {
			return nil, false
		}
		values = append(values, x)
	}
	return values, list.IsList()
}

func paths(list []jsondoc.Value) (found []string) {
	for _, v := range list {
		if p, ok := memberPath(v); ok {
			found = append(found, p)
		}
	}
	return found
}

// memberPath returns a path that stays below its group.
func memberPath(v jsondoc.Value) (string, bool) {
	p := path.Clean(strings.Trim(text(v), "/"))
	return p, p != "." && p != ".." && !strings.HasPrefix(p, "../")
}

// pathsIn returns those of a list of objects.
func pathsIn(list jsondoc.Value) (found []string) {
	for _, v := range list.List() {
		found = append(found, paths([]jsondoc.Value{v.Object().Get("path")})...)
	}
	return found
}

// namesIn returns those of a list of objects.
func namesIn(list jsondoc.Value) (names []string) {
	for _, v := range list.List() {
		names = append(names, text(v.Object().Get("name")))
	}
	return names
}
