package compress

import (
	"bytes"
	"compress/bzip2"

	bzip2writer "github.com/dsnet/compress/bzip2"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/codecs/bounds"
	"github.com/zarr/zarr/internal/codecs/settings"
)

type bz2Codec struct {
	compressor
	level int
}

// BZ2 binds the bz2 codec.
func BZ2(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	s := settings.Read(config)
	c := &bz2Codec{level: int(s.Int("level", 1, 1, 9))}
	c.traits.Workspace = bounds.Workspace(16, 8<<20)
	return c.bind(c, s, in, env)
}

func (c *bz2Codec) Encode(dst, src []byte) ([]byte, error) {
	out := bytes.NewBuffer(dst)
	w, err := bzip2writer.NewWriter(out, &bzip2writer.WriterConfig{Level: c.level})
	if err == nil {
		_, err = w.Write(src)
	}
	if err == nil {
		err = w.Close()
	}
	return out.Bytes(), err
}

func (c *bz2Codec) Decode(dst, src []byte) ([]byte, error) {
	dst, err := c.size.Read(dst, bzip2.NewReader(bytes.NewReader(src)))
	if err != nil {
		return nil, err
	}
	return dst, c.size.Check(uint64(len(dst)))
}
