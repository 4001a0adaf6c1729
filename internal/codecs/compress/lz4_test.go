package compress

import (
	"bytes"
	"testing"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/testkit/bytestest"
)

func TestLZ4StopsAfterTheLastSpan(t *testing.T) {
	c, src := bytestest.Case{Factory: LZ4, Config: "{}"}, bytestest.Sample(20000)
	encoded, bound := c.Encode(t, src), c.Bind(t, bytestest.Exactly(len(src))).(codec.PartialDecoder)
	cut, dst := encoded[:len(encoded)-1], make([]byte, len(src))
	err := bound.DecodeSpans(dst, cut, []codec.Extent{{Length: 1}, {Offset: 9000, Length: 1000}})
	if err != nil || !bytes.Equal(dst[9000:10000], src[9000:10000]) {
		t.Errorf("the span is misread (error %v)", err)
	}
	if bound.DecodeSpans(dst, cut, []codec.Extent{{Offset: 19999, Length: 1}}) == nil {
		t.Error("the missing end passes")
	}
	if bound.DecodeSpans(dst, c.Encode(t, src[1:]), []codec.Extent{{Length: 1}}) == nil {
		t.Error("the wrong length passes")
	}
}
