// Package zfp binds zfp, which is only read: as the registered codec "zfp", whose settings say how
// it was encoded, and as numcodecs' "zfpy", whose chunks start with a header that says so.
package zfp

import (
	"errors"
	"fmt"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/codecs/algorithm/zfpstream"
	"github.com/zarr/zarr/internal/codecs/settings"
)

// bare is the codec whose streams have no header.
type bare struct {
	chunk
	format zfpstream.Format

	// inZarrs is the mode that zarrs makes of the same settings. It takes a fixed rate
	// for that of blocks with three axes, however many the chunk has.
	inZarrs zfpstream.Mode
}

// bindZFP binds the codec "zfp".
func bindZFP(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	s := settings.Read(config)
	switch {
	case in.Serialized:
		return nil, errors.New("there is an array-to-bytes codec before it")
	case s.Bool("write_header"): // zarrs had this setting before the codec was registered
		return bindZFPY(config, in, env)
	case len(in.Shape) > zfpstream.MaxRank:
		return nil, fmt.Errorf("it takes chunks of at most %d dimensions, not %d", zfpstream.MaxRank, len(in.Shape))
	}
	c := new(bare)
	var err error
	if c.chunk, err = chunkOf(in); err != nil {
		return nil, err
	}
	c.format = zfpstream.Format{Scalar: c.scalar, Shape: c.shape, Mode: readMode(s, c.scalar, len(c.shape))}
	c.inZarrs = readMode(s, c.scalar, 3)
	if err := s.Err(); err != nil {
		return nil, err
	}
	if err := c.format.Mode.Check(); err != nil {
		return nil, err
	}
	c.output = in.Bytes(max(c.format.MaxSize(), c.zarrsFormat().MaxSize()), false)
	return c, nil
}

func (c *bare) zarrsFormat() zfpstream.Format {
	f := c.format
	f.Mode = c.inZarrs
	return f
}

func (*bare) Serialize([]byte, dtype.Values) ([]byte, error) { return nil, errReadOnly }

func (c *bare) Deserialize(dst dtype.Values, src []byte) error {
	// A fixed rate fixes the length too, which thus tells how the writer took it.
	f, other := c.format, c.zarrsFormat()
	switch {
	case f.Mode == other.Mode || f.IsFilledBy(src):
	case other.IsFilledBy(src):
		f = other
	default:
		return fmt.Errorf("the zfp stream is truncated or too long: found %d bytes where its rate gives %d", len(src), f.MinSize())
	}
	return c.decode(dst.Bytes, f, src)
}
