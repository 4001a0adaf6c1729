package chain_test

import (
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/chain"
)

func TestDecodeAlike(t *testing.T) {
	r := chain.Registry(zarr.DefaultRegistry().Codecs)
	for _, c := range []struct {
		name, a, b string
		want       bool
	}{
		{"bytes", `{}`, `{"endian":"little"}`, true},
		{"bytes", `{}`, `{"endian":"big"}`, false},
		{"zstd", `{"level":1}`, `{"level":9,"checksum":true}`, true},
		{"lzma", `{"preset":1}`, `{"format":1,"check":-1,"preset":null,"filters":null}`, true},
		{"lzma", `{}`, `{"format":2}`, false},
		{"lzma", `{"format":3,"filters":[{"id":33}]}`, `{"format":3,"filters":[{"id":3},{"id":33}]}`, false},
		{"crc32", `{}`, `{"location":"start"}`, true},
		{"numcodecs.crc32c", `{}`, `{"location":"start"}`, false},
		{"delta", `{"dtype":"int32"}`, `{"dtype":"<i4","astype":"<i4"}`, true},
		{"delta", `{"dtype":"<i4"}`, `{"dtype":"<i4","astype":">i4"}`, false},
		{"delta", `{"dtype":"<i4"}`, `{"dtype":"<i4","astype":"<i2"}`, false},
		{"scale_offset", `{}`, `{"offset":0,"scale":1.0}`, true},
		{"scale_offset", `{}`, `{"scale":2}`, false},
		{"json2", `{}`, `{"encoding":"utf-8","indent":2}`, true},
		{"sharding_indexed", `{"codecs":["bytes"]}`, `{"codecs":["endian"],"index_location":"end"}`, true},
		{"sharding_indexed", `{"codecs":["bytes"]}`, `{"codecs":["bytes","gzip"]}`, false},
	} {
		a := []chain.Entry{{Name: c.name, Config: jsondoc.Value(c.a)}}
		b := []chain.Entry{{Name: c.name, Config: jsondoc.Value(c.b)}}
		if r.DecodeAlike(a, b, 2) != c.want || r.DecodeAlike(b, a, 2) != c.want {
			t.Errorf("%s with %s and %s: want %v", c.name, c.a, c.b, c.want)
		}
	}
}
