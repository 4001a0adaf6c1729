package bounds

import (
	"bytes"
	"errors"
	"io"
	"math"
	"testing"
	"testing/iotest"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/testkit/bytestest"
)

func TestReadStopsOneByteAfterMax(t *testing.T) {
	src := bytestest.Noise(20000)
	for _, size := range []Size{Exactly(10000), AtMost(10000)} {
		for _, room := range []int{0, 100, 10000, 30000} {
			got, err := size.Read(make([]byte, 0, room), iotest.DataErrReader(bytes.NewReader(src[:10000])))
			if err != nil || !bytes.Equal(got, src[:10000]) {
				t.Errorf("%+v with room for %d read %d bytes (error %v)", size, room, len(got), err)
			}
			r := bytes.NewReader(src)
			if _, err = size.Read(make([]byte, 0, room), r); err == nil || r.Len() != 9999 {
				t.Errorf("%+v with room for %d left %d bytes (error %v)", size, room, r.Len(), err)
			}
		}
	}
	if _, err := AtMost(9).Read(nil, iotest.ErrReader(io.ErrClosedPipe)); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("the reader's error became %v", err)
	}
}

func TestCheckGivesBothSizes(t *testing.T) {
	if err := Exactly(8).Check(7); err == nil || err.Error() != "it decodes to 7 bytes, but 8 are expected" {
		t.Errorf("the error is %v", err)
	}
}

func TestMarginsNeitherOverflowNorEscapeTheLimit(t *testing.T) {
	in := bytestest.Exactly(1000)
	for range 300 {
		in = Compressed(in)
	}
	if in.MaxSize != math.MaxInt64 {
		t.Fatalf("the bound is %d", in.MaxSize)
	}
	size, err := Of(in, bytestest.Env{Limit: 1 << 20})
	if err != nil {
		t.Fatal(err)
	}
	if err := size.Check(3 << 20); !errors.Is(err, fault.ErrLimit) {
		t.Errorf("the error is %v", err)
	}
}
