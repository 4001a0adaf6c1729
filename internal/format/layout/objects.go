package layout

import (
	"fmt"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/codecs/vlen"
	"github.com/zarr/zarr/internal/format/chain"
)

// This file works out what a v2 array of Python objects holds, or why it is refused.

func refuseObjects(reason string) error {
	return &fault.Unsupported{Kind: "data type", Name: "|O", Pointer: "/dtype", Reason: reason}
}

// objectType finds the type of NumPy's objects from the codec that serializes them.
func (l *Layout) objectType(codecs []chain.Entry) (t dtype.Type, err error) {
	if len(codecs) == 0 {
		return t, refuseObjects("Python objects need a codec that serializes them, and the array has none")
	}
	first := codecs[0]
	if t := l.env.Codecs.Facts(first, t, 2).Objects; t != (dtype.Type{}) {
		return t, nil
	}
	// The ids of numcodecs stand for their types whichever factory has them.
	if t, ok := vlen.ObjectType(first.Name, first.Config); ok {
		return t, nil
	}
	if err := checkRegistered(codecs[:1]); err != nil {
		return t, err
	}
	return t, refuseObjects(fmt.Sprintf("its first codec, %q, is not known to serialize Python objects", first.Name))
}

// checkRegistered fails for the first of the codecs that is unknown.
func checkRegistered(codecs []chain.Entry) error {
	for _, e := range codecs {
		if e.Factory == nil {
			return chain.Unknown("codec", e)
		}
	}
	return nil
}

// checkNoObjectCodec fails if an array of plain values has a serializer of objects. numcodecs
// can store such values so, but here the data type is their serializer already.
func (l *Layout) checkNoObjectCodec(codecs []chain.Entry) error {
	for _, e := range codecs {
		if facts := l.env.Codecs.Facts(e, dtype.Type{}, 2); facts.Objects != (dtype.Type{}) && !facts.Filter {
			reason := fmt.Sprintf(`it is implemented for the dtype "|O", and not for %s`, jsondoc.Brief(l.Node.Doc.Get("dtype").Compact()))
			return &fault.Unsupported{Kind: "codec", Name: e.Name, Pointer: e.Pointer, Reason: reason}
		}
	}
	return nil
}
