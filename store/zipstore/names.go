package zipstore

import (
	"path"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/zarr/zarr/store"
)

// keyOf returns the key for an entry's name, or "" if the entry is no object.
// posix says that it was written on a system where a backslash is part of a name.
func keyOf(name string, posix bool) string {
	// Many writers use UTF-8 without saying so, so their flag is no guide.
	if !utf8.ValidString(name) {
		name, _ = charmap.CodePage437.NewDecoder().String(name) // every byte has a meaning
	}
	if !posix {
		name = strings.ReplaceAll(name, `\`, "/")
	}
	if strings.HasSuffix(name, "/") {
		return ""
	}
	for part := range strings.SplitSeq(name, "/") {
		if part == ".." || part == "__MACOSX" || part == ".DS_Store" {
			return ""
		}
	}
	key := strings.TrimPrefix(path.Clean(name), "/")
	if !store.ValidKey(key) {
		return ""
	}
	return key
}

// repositoryIn returns the name of the only top folder that holds an Icechunk repository, or "".
func repositoryIn(entries map[string]*entry) (top string) {
	for key := range entries {
		first, rest, _ := strings.Cut(key, "/")
		if rest == "repo" || rest == "refs/branch.main/ref.json" {
			if top != "" && top != first {
				return ""
			}
			top = first
		}
	}
	return top
}

// descend enters the top folder, if all metadata lies under one.
func descend(entries map[string]*entry) (below map[string]*entry, top string) {
	for key := range entries {
		switch path.Base(key) {
		case "zarr.json", ".zarray", ".zgroup", ".zmetadata":
			first, _, deeper := strings.Cut(key, "/")
			if !deeper || top != "" && top != first {
				return entries, ""
			}
			top = first
		}
	}
	if top == "" {
		top = repositoryIn(entries)
	}
	if top == "" {
		return entries, ""
	}
	below = make(map[string]*entry, len(entries))
	prefix := top + "/"
	for key, e := range entries {
		if rest, inside := strings.CutPrefix(key, prefix); inside {
			below[rest] = e
		}
	}
	return below, top
}
