// Package scratch makes temporary files that leave nothing behind.
package scratch

import "os"

// A File is gone once it is removed, and also after a kill where the system lets an open file be deleted.
type File struct{ *os.File }

// Create makes one in dir, or with "" in the system's temporary folder.
func Create(dir string) (File, error) {
	file, err := os.CreateTemp(dir, "gozarr-*")
	if err == nil {
		_ = os.Remove(file.Name())
	}
	return File{file}, err
}

// Remove closes and deletes the file. For the zero File it does nothing.
func (f File) Remove() {
	if f.File != nil {
		_ = f.Close()
		_ = os.Remove(f.Name())
	}
}
