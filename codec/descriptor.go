package codec

import (
	"reflect"

	"github.com/zarr/zarr/dtype"
)

// A Describer says what a codec is when it has the settings config, receives elements of
// t, and stands in an array of Zarr version format. Nothing has checked config yet, and t
// is the zero Type where only the settings are of interest.
type Describer func(config []byte, t dtype.Type, format int) Descriptor

// A Descriptor holds what is needed to create, compare, copy and convert arrays that have
// a codec. What reading and writing them needs is in [Traits].
//
// V2, V3 and Portable each hold a name, and the settings that differ under that name. A
// setting that is nil there is left out.
type Descriptor struct {
	// Settings lists all that the codec has. A new array can have no other.
	Settings []Setting

	// Effect says what becomes of values that are encoded and decoded.
	Effect Effect

	// Checks says that decoding notices damage, so that no checksum has to be added.
	Checks bool

	// ChecksumSize is set by a codec that does nothing but add a checksum of so many bytes.
	ChecksumSize int

	// Filter says that the codec works on values. In v2, where it follows the serializer,
	// its factory has to return a BytesCodec that does the same to their bytes.
	Filter bool

	// Output is the type of the values that the codec yields before the serializer. It is
	// zero if it cannot stand there and take elements of t.
	Output dtype.Type

	// Objects is the type of a v2 array of Python objects that the codec serializes.
	Objects dtype.Type

	// V2 is the codec in v2, where the name is its id. Without one, v2 cannot express it.
	V2 Config

	// V3, if it has a name, is the standard spelling of the same encoding in v3. A copy or a
	// migration writes that, without unknown settings.
	V3 Config

	// Draft says that the codec's name is obsolete, and that a new array has to use V3's.
	Draft bool

	// Portable takes the codec's place where a copy encodes chunks anew, so that other
	// readers take them. Its encoding may differ. Without a name it changes only settings.
	Portable Config

	// Foreign says that other readers, zarr-python above all, lack the codec. A copy that
	// encodes chunks anew leaves it out, and keeps the codecs that its settings list.
	Foreign bool

	// ReadOnly says that the codec only decodes. Creating or writing an array that has it is
	// refused, and a copy that encodes chunks anew takes the default codecs. Its factory is
	// never told that it is [Env.Writing].
	//
	// If it is a Serializer with a V2 name, v2 has it as a compressor, where its factory has to
	// return a BytesCodec that yields the bytes of the values. Chunks are then kept from one
	// version to the other if those are little-endian, and no filter stands before it. A
	// transpose may, if the codec is Lossless.
	ReadOnly bool
}

// An Effect is what a codec does to values.
type Effect int

// The effects. A copy that encodes chunks anew keeps a codec before the serializer only if
// it is Lossless or Rounds, and any other unless it is Lossy or Rounds.
const (
	Unstated Effect = iota
	Lossless        // any values come back, in chunks of any shape
	Rounds          // values are rounded, and decoding does nothing
	Lossy           // values may change
)

// A Setting is one member of a codec's configuration.
type Setting struct {
	Name string
	Kind Kind

	// Choices, if set, lists the strings that a new array may have.
	Choices []string

	// Default is what its absence means to decoding.
	Default any

	// Initial is written into a new array that is not given the setting.
	Initial any

	// EncodeOnly says that decoding does not depend on it.
	EncodeOnly bool
}

// A Kind says what a setting holds.
type Kind int

// The kinds of settings.
const (
	Other          Kind = iota
	Integer             // a whole number
	ElementSize         // the bytes in an element, or 0 for the data type's; unless EncodeOnly, chunks hold whole ones
	ChecksumSwitch      // true or false: whether the encoding has a checksum
	Axes                // the Order in Traits
	InputType           // NumPy's name for the elements that the codec receives
	OutputType          // NumPy's name for those that it yields
	CellShape           // the shape of a Container's cells
	Codecs              // a list of codecs for the data
	IndexCodecs         // a list of codecs for a Container's index of uint64
)

// Describe returns a factory that binds what f does, and carries d. The description thus
// goes wherever the factory goes, and no further: a factory that replaces or wraps it has none.
func Describe(f Factory, d Describer) Factory { return (&described{f, d}).bind }

// Describer returns what f was given by [Describe], or nil.
func (f Factory) Describer() Describer {
	// A function has no fields, so the only way to get at them is to call it. The comparison
	// of code makes sure that no other factory gets that call.
	if reflect.ValueOf(f).Pointer() != describedCode {
		return nil
	}
	var q question
	_, _ = f(nil, Spec{}, &q)
	return q.answer
}

type described struct {
	factory   Factory
	describer Describer
}

var describedCode = reflect.ValueOf(Describe(nil, nil)).Pointer()

// A question is the Env with which a described factory is asked for its describer.
type question struct {
	Env
	answer Describer
}

func (d *described) bind(config []byte, in Spec, env Env) (Codec, error) {
	if q, ok := env.(*question); ok {
		q.answer = d.describer
		return nil, nil
	}
	return d.factory(config, in, env)
}
