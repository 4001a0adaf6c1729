package blueprint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/chain"
)

// CheckSettings fails on what we would read in a described chain, but other readers refuse:
// a setting that a built-in codec does not have, or a loose spelling of one that it has.
func CheckSettings(codecs jsondoc.Value, format int) error {
	for _, item := range codecs.List() {
		e, err := chain.ParseEntry(item, "/codecs")
		if err != nil {
			return err
		}
		known, builtIn := settingsOf(strings.TrimPrefix(e.Name, "numcodecs."))
		if e.Name == "endian" {
			return fmt.Errorf(`codec %q: a new array has to call it "bytes"`, e.Name)
		} else if !builtIn {
			continue
		}
		for _, m := range e.Config.Object() {
			if !slices.Contains(strings.Fields(known), m.Name) && m.Name != "id" {
				return fmt.Errorf("codec %q has no setting %q", e.Name, m.Name)
			}
			if want := respelling(e.Name, m, format); want != "" {
				return fmt.Errorf("codec %q: %q is %.80s: in a new array it has to be %s", e.Name, m.Name, m.Value.Compact(), want)
			}
			if m.Name == "codecs" || m.Name == "index_codecs" {
				if err := CheckSettings(m.Value, format); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// respelling returns what a setting has to be, or "" if it is that.
func respelling(codec string, m jsondoc.Member, format int) string {
	_, isText := m.Value.Text()
	numbers := "level clevel shuffle typesize blocksize elementsize acceleration keepbits digits initval"
	switch {
	case m.Name == "shuffle" && codec == "blosc" && format == 3:
		if !isText {
			return "noshuffle, shuffle or bitshuffle"
		}
	case isText && m.Name == "order":
		return "a list of axes"
	case isText && m.Name == "checksum":
		return "true or false"
	case isText && slices.Contains(strings.Fields(numbers), m.Name):
		return "a number"
	}
	return ""
}

// settingsOf lists the settings of the codecs that ignore unknown ones in reading.
func settingsOf(codec string) (names string, ok bool) {
	names, ok = map[string]string{
		"bytes":            "endian",
		"transpose":        "order",
		"reshape":          "shape",
		"sharding_indexed": "chunk_shape codecs index_codecs index_location",
		"conditional":      "codecs header_bits",
		"gzip":             "level",
		"zlib":             "level",
		"bz2":              "level",
		"zstd":             "level checksum",
		"lz4":              "acceleration",
		"lzma":             "format check preset filters",
		"blosc":            "cname clevel shuffle typesize blocksize",
		"shuffle":          "elementsize",
		"bitround":         "keepbits",
		"delta":            "dtype astype",
		"fixedscaleoffset": "offset scale dtype astype",
		"quantize":         "digits dtype astype",
		"astype":           "encode_dtype decode_dtype",
		"categorize":       "labels dtype astype",
		"crc32":            "location",
		"crc32c":           "location",
		"adler32":          "location",
		"fletcher32":       "",
		"jenkins_lookup3":  "initval prefix",
		"vlen-utf8":        "",
		"vlen-bytes":       "",
		"vlen-array":       "dtype",
	}[codec]
	return names, ok
}
