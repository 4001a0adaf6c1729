package blueprint

import (
	"slices"

	"github.com/zarr/zarr/internal/format/chain"
)

// checksumSize is how many bytes each checksum codec adds.
const checksumSize = 4

func isChecksum(e chain.Entry) bool {
	return slices.Contains([]string{"crc32c", "crc32", "adler32", "fletcher32", "jenkins_lookup3"}, id(e))
}

// detectsDamage reports whether a codec is a checksum, or writes one of its own.
func detectsDamage(e chain.Entry) bool {
	config := e.Config.Object()
	switch id(e) {
	case "gzip", "zlib", "bz2":
		return true
	case "zstd":
		return string(config.Get("checksum")) != "false"
	case "lzma":
		const xz, none = 1, 0
		format, named := config.Get("format").Int()
		check, chosen := config.Get("check").Int()
		return (!named || format == xz) && (!chosen || check != none)
	}
	return isChecksum(e)
}
