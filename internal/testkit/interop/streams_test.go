package interop

import (
	"encoding/hex"
	"errors"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/testkit/peers"
)

// byNumcodecs returns what the codec with a v2 configuration makes of some bytes.
func byNumcodecs(t *testing.T, config, data string) string {
	const script = `import sys, json, numcodecs
sys.stdout.buffer.write(bytes(numcodecs.get_codec(json.loads(sys.argv[1])).encode(bytes.fromhex(sys.argv[2]))))`
	return string(peers.Run(t, peers.Zarr(t), script, config, hex.EncodeToString([]byte(data))))
}

func TestZerosAfterAStreamAreIgnored(t *testing.T) {
	values := strings.Repeat(four, 100)
	for _, config := range []string{`{"id":"zlib"}`, `{"id":"gzip"}`, `{"id":"blosc"}`, `{"id":"blosc","clevel":0}`} {
		document, chunk := line2(`"shape":[400],"chunks":[400],"compressor":%s`, config), byNumcodecs(t, config, values)
		for _, zeros := range []int{1, 5, 4096} {
			padding := strings.Repeat("\x00", zeros)
			array(document, "0", chunk+padding).holds(t, values)
			array(document, "0", chunk+padding).holds(t, four, zarr.Span(4, 8))
			for _, bad := range []string{chunk + padding + "x", padding} {
				if _, err := array(document, "0", bad).contents(t); !errors.As(err, new(*zarr.CorruptError)) {
					t.Errorf("%s: got %v from a damaged chunk", config, err)
				}
			}
		}
	}
	array(line2(`"compressor":{"id":"gzip"}`), "0", gzipped(four[:3])+"\x00\x00"+gzipped(four[3:])+"\x00").holds(t, four)
}

func TestAStreamWithTheWrongLabelIsNamed(t *testing.T) {
	_, err := array(line2(`"compressor":{"id":"gzip"}`), "0", byNumcodecs(t, `{"id":"zlib"}`, four)).contents(t)
	mentions(t, err, "the data is zlib")
	_, err = array(line2(`"compressor":{"id":"zlib"}`), "0", gzipped(four)).contents(t)
	mentions(t, err, "the data is gzip")
}
