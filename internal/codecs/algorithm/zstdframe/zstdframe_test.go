package zstdframe

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/codecs/bounds"
	"github.com/zarr/zarr/internal/testkit/bytestest"
)

// decoding lets the shared checks drive Decode.
type decoding struct {
	codec.BytesCodec
	size bounds.Size
}

func (d decoding) Decode(dst, src []byte) ([]byte, error) { return Decode(dst, src, d.size) }

var frames = bytestest.Case{Factory: func(_ []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	size, err := bounds.Of(in, env)
	return decoding{size: size}, err
}}

func encode(t testing.TB, src []byte) []byte {
	frame, err := Encode(nil, src, 0, true)
	if err != nil {
		t.Fatal(err)
	}
	return frame
}

// streamed returns a frame without a content size.
func streamed(t testing.TB, src []byte) []byte {
	var out bytes.Buffer
	w, err := zstd.NewWriter(&out, zstd.WithEncoderConcurrency(1))
	if err != nil {
		t.Fatal(err)
	}
	_, _ = w.Write(src)
	_ = w.Flush()
	var h zstd.Header
	if w.Close() != nil || h.Decode(out.Bytes()) != nil || h.HasFCS {
		t.Fatalf("the header is %+v", h)
	}
	return out.Bytes()
}

// runs returns a frame of blocks of zeros after the given header.
func runs(header string, blocks int) []byte {
	const run = "\x02\x00\x10\x00"
	frame := append([]byte(magic+header), bytes.Repeat([]byte(run), blocks)...)
	frame[len(frame)-len(run)] |= 1
	return frame
}

func TestAFrameGivesItsSize(t *testing.T) {
	for _, n := range []int{0, 1, 255, 256, 1023, 1025, 70000, 9 << 20} {
		var h zstd.Header
		if err := h.Decode(encode(t, make([]byte, n))); err != nil || !h.HasFCS || h.FrameContentSize != uint64(n) {
			t.Errorf("%d bytes have the header %+v (error %v)", n, h, err)
		}
	}
}

func TestFramesOfEveryKind(t *testing.T) {
	const skippable = "\x5a\x2a\x4d\x18\x03\x00\x00\x00abc"
	for _, src := range [][]byte{bytestest.Sample(10), slices.Concat(bytestest.Noise(200000), bytestest.Sample(900000))} {
		a, b := src[:len(src)/3], src[len(src)/3:]
		frames.Decodes(t, streamed(t, src), src)
		frames.Decodes(t, slices.Concat(streamed(t, a), streamed(t, b)), src)
		frames.Decodes(t, slices.Concat([]byte(skippable), encode(t, a), streamed(t, b), []byte(skippable)), src)
	}
}

func TestALargeFrameOfUnknownSize(t *testing.T) {
	src := bytestest.Sample(17 << 20)
	if got, err := Decode(nil, encode(t, src), bounds.AtMost(1<<30)); err != nil || !bytes.Equal(got, src) {
		t.Errorf("got %d bytes (error %v)", len(got), err)
	}
}

func TestAStreamOfTheWrongLength(t *testing.T) {
	frame := streamed(t, bytestest.Sample(1000))
	for cut := range frame {
		if _, err := Decode(nil, frame[:cut], bounds.AtMost(1000)); err == nil {
			t.Fatalf("the first %d bytes pass", cut)
		}
	}
	for _, n := range []int{999, 1001} {
		if _, err := Decode(nil, frame, bounds.Exactly(n)); err == nil {
			t.Errorf("1000 bytes pass for %d", n)
		}
	}
}

func TestHeadersCostNoMemory(t *testing.T) {
	const window = "\xa0" // 1 GiB
	sized := func(n uint32) string { return "\x80" + window + string(binary.LittleEndian.AppendUint32(nil, n)) }
	frames.Decodes(t, runs("\x00"+window, 2), make([]byte, 2*maxBlock))
	frames.RefusesCheaply(t, bytestest.Exactly(1<<20), runs("\x00"+window, 512<<20/maxBlock))
	frames.RefusesCheaply(t, bytestest.Exactly(1<<20), runs(sized(1<<20), 512<<20/maxBlock))
	frames.RefusesCheaply(t, bytestest.AtMost(4<<30), runs(sized(1<<30), 2))
}

func TestWindowsOfEverySize(t *testing.T) {
	for log := 17; log <= min(maxWindowLog, bits.UintSize-2); log++ {
		window := string([]byte{windowDescriptor(log)})
		frames.Decodes(t, runs("\x00"+window, 1), make([]byte, maxBlock))
		frames.Decodes(t, runs("\x80"+window+"\x00\x00\x02\x00", 1), make([]byte, maxBlock))
	}
}

func TestWhatOnlyLibzstdWouldTake(t *testing.T) {
	for name, frame := range map[string]string{
		"the format of version 0.7": "\x27\xb5\x2f\xfd\x20\x01\x40\x00\x01x\xc0\x00\x00",
		"a block that is too long":  magic + "\xa0\x00\x00\x04\x00\x03\x00\x20x",
	} {
		for _, before := range [][]byte{nil, encode(t, nil)} {
			if _, err := Decode(nil, append(before, frame...), bounds.AtMost(1<<20)); err == nil {
				t.Errorf("%s passes", name)
			}
		}
	}
}

func TestDamageDoesNotPassForLackOfRoom(t *testing.T) {
	// The first block has two literals, and two matches that are each longer than a block may be.
	const block = "\x6c\x00\x00" + "\x10ab" + "\x02\x54\x01\x00\x34" + "\xff\xff\xff\xff\x01"
	frames.RefusesCheaply(t, bytestest.AtMost(4<<30), runs("\x00\x50"+block, 1<<15))
}

// FuzzAgainstGo compares with the decoder of the build without cgo. libzstd does not look
// where a Huffman stream ends, which that one does, so only what both accept has to agree.
func FuzzAgainstGo(f *testing.F) {
	for _, src := range [][]byte{bytestest.Sample(2000), bytestest.Image(10), bytestest.Ramp(48)} {
		unchecked, _ := Encode(nil, src, 3, false)
		f.Add(unchecked, uint16(700))
		f.Add(slices.Concat(streamed(f, src), encode(f, src)), uint16(1))
	}
	const most = 1 << 19
	peer, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(16*most))
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, data []byte, n uint16) {
		got, err := Decode(nil, data, bounds.AtMost(most))
		want, peerErr := peer.DecodeAll(data, nil)
		if err != nil || peerErr != nil {
			return
		}
		if !bytes.Equal(got, want) {
			t.Fatalf("the decoders give other bytes: %d and %d", len(got), len(want))
		}
		start, prefix := min(int(n), len(got)), make([]byte, len(got))
		if done, err := decodeEarly(prefix, data, start); done && err == nil && !bytes.Equal(prefix[:start], want[:start]) {
			t.Fatalf("the first %d bytes differ when decoded alone", start)
		}
	})
}

func FuzzDecode(f *testing.F) {
	src := bytestest.Sample(2000)
	f.Add(encode(f, src), uint16(2000))
	f.Add(slices.Concat(streamed(f, src), encode(f, src)), uint16(4000))
	f.Add(runs("\x00\x50", 2), uint16(0))
	f.Fuzz(func(t *testing.T, data []byte, n uint16) { frames.Survives(t, data, int(n)) })
}
