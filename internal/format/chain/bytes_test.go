package chain

import (
	"bytes"
	"testing"

	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/codecs/checksum"
	"github.com/zarr/zarr/internal/testkit/bytestest"
)

func TestAChecksumIsAddedInPlaceOnlyInScratchSpace(t *testing.T) {
	const content = "some bytes"
	for _, config := range []string{`{}`, `{"location":"start"}`} {
		sum, in := bytestest.Case{Factory: checksum.CRC32C, Config: config}, bytestest.Exactly(len(content))
		bound, want := sum.Bind(t, in), sum.Encode(t, []byte(content))
		c := Chain{Steps: []Step{{}, {Codec: bound, Traits: bound.Traits(), In: in}}}

		callers := []byte(content + " and more")
		got, err := c.Wrap(Data{Bytes: callers[:len(content)]})
		if err != nil || !bytes.Equal(got.Bytes, want) || string(callers) != content+" and more" {
			t.Errorf("%s gives %q and leaves %q (error %v)", config, got.Bytes, callers, err)
		}

		scratch := append(buffer.Get(100)[:0], content...)
		got, err = c.Wrap(Data{scratch, scratch})
		if err != nil || !bytes.Equal(got.Bytes, want) || within(got.Bytes, scratch) != (config == `{}`) {
			t.Errorf("%s gives %q, or in the wrong place (error %v)", config, got.Bytes, err)
		}
	}
}
