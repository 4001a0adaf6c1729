package pco

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
)

// A mode says how the latents make a number.
type mode byte

const (
	classic    mode = iota // the latent is the number
	intMult                // a multiple of the base, and a remainder
	floatMult              // a multiple of the base, and a distance from it in floats
	floatQuant             // the high bits and the low bits
	dictionary             // an index

	// strided is what format version 0 had in the place of intMult. It is classic, but each
	// bin has a step by which its offsets are multiplied.
	strided mode = 16
)

// A deltaKind says from what a latent is predicted.
type deltaKind byte

const (
	noDelta     deltaKind = iota
	consecutive           // differences of some order
	lookback              // an earlier latent, whose distance is stored
	convolution           // a weighted sum of the latents before it
)

const (
	maxTableLog  = 14
	maxWindowLog = 24 // a chunk has no more numbers
	maxWeights   = 32
)

// A chunk holds the metadata of one of a stream's chunks.
type chunk struct {
	t          Type
	mode       mode
	base       uint64 // of intMult and floatMult, as a latent
	lowBits    uint   // of floatQuant
	dictionary []byte // little-endian latents, within the stream

	delta                         delta
	distances, primary, secondary histogram
}

// A delta describes the delta encoding of a sequence of latents.
type delta struct {
	kind      deltaKind
	head      int  // how many values stand in the page's header instead of its batches
	secondary bool // whether it applies to the secondary latents too

	window uint32 // the longest distance of a lookback

	// A convolution has a weight for each value of the head.
	weights [maxWeights]int64
	bias    int64
	shift   uint
}

// A histogram describes how one sequence of latents is stored.
type histogram struct {
	bits     uint // in a latent, or 0 if the chunk lacks the sequence
	tableLog uint
	bins     []bin
}

// A bin holds the latents from lower on that an offset of width bits reaches.
type bin struct {
	lower  uint64
	step   uint64
	weight uint16 // how many states of the table stand for it
	width  uint8
}

// states returns the size of the chunk's tables.
func (c *chunk) states() int64 {
	return 1<<c.distances.tableLog + 1<<c.primary.tableLog + 1<<c.secondary.tableLog
}

// needsWideLatents reports whether the chunk is decoded in 64 bits. Strides need the bin of
// each latent, which only the wide symbols keep.
func (c *chunk) needsWideLatents() bool { return c.primary.bits == 64 || c.mode == strided }

func (c *chunk) read(in *bitstream, t Type, format uint64) error {
	c.t = t
	if err := c.readMode(in, format); err != nil {
		return err
	}
	var distanceBits, secondaryBits uint
	primaryBits := t.bits()
	switch c.mode {
	case intMult, floatMult, floatQuant:
		secondaryBits = t.bits()
	case dictionary:
		primaryBits = 32
	}
	if err := c.delta.read(in, format, primaryBits); err != nil {
		return err
	}
	if c.delta.kind == lookback {
		distanceBits = 32
	}
	if err := c.distances.read(in, distanceBits, false); err != nil {
		return err
	}
	if err := c.primary.read(in, primaryBits, c.mode == strided); err != nil {
		return err
	}
	if err := c.secondary.read(in, secondaryBits, false); err != nil {
		return err
	}
	return in.blame(in.align())
}

func (c *chunk) readMode(in *bitstream, format uint64) error {
	c.mode = mode(in.take(4))
	if c.mode == intMult && format == 0 {
		c.mode = strided
	}
	if isFloat := c.t.class() == float; c.mode == intMult && isFloat || (c.mode == floatMult || c.mode == floatQuant) && !isFloat {
		return fmt.Errorf("mode %d is not for %v", c.mode, c.t)
	}
	switch c.mode {
	case classic, strided:
	case intMult:
		if c.base = in.take(c.t.bits()); c.base == 0 {
			return errors.New("the base of the multiples is zero")
		}
	case floatMult:
		c.base = in.take(c.t.bits())
		f := floatOf(c.t)
		if magnitude := orderOf(c.t).number(c.base) &^ f.sign; magnitude == 0 || magnitude >= f.infinity {
			return errors.New("the base of the multiples is zero or not finite")
		}
	case floatQuant:
		if c.lowBits = uint(in.take(8)); c.lowBits == 0 || c.lowBits > floatOf(c.t).fraction {
			return fmt.Errorf("%d low bits cannot be split from %v", c.lowBits, c.t)
		}
	case dictionary:
		n := int(in.take(25))
		if err := in.align(); err != nil {
			return err
		}
		c.dictionary = in.bytes(n * c.t.Size())
	default:
		return fmt.Errorf("mode %d is unknown", c.mode)
	}
	return nil
}

func (d *delta) read(in *bitstream, format uint64, latentBits uint) error {
	if format < 3 {
		*d = delta{head: int(in.take(3))}
		if d.head > 0 {
			d.kind = consecutive
		}
		return nil
	}
	*d = delta{kind: deltaKind(in.take(4))}
	switch d.kind {
	case noDelta:
	case consecutive:
		if d.head = int(in.take(3)); d.head == 0 {
			return errors.New("the differences have order 0")
		}
		d.secondary = in.take(1) == 1
	case lookback:
		windowLog := in.take(5) + 1
		headLog := in.take(4)
		if windowLog > maxWindowLog || headLog > windowLog {
			return fmt.Errorf("a lookback cannot have a window of 2^%d and a state of 2^%d", windowLog, headLog)
		}
		d.window, d.head, d.secondary = 1<<windowLog, 1<<headLog, in.take(1) == 1
	case convolution:
		return d.readWeights(in, latentBits)
	default:
		return fmt.Errorf("delta encoding %d is unknown", d.kind)
	}
	return nil
}

func (d *delta) readWeights(in *bitstream, latentBits uint) error {
	if latentBits > 32 {
		return errors.New("a convolution is not for numbers of 64 bits")
	}
	d.shift = uint(in.take(5))
	d.bias = int64(in.take(64) ^ 1<<63)
	d.head = int(in.take(5)) + 1
	var gain int64
	for i := range d.head {
		d.weights[i] = int64(in.take(32)) - 1<<31
		gain += max(d.weights[i], -d.weights[i])
	}
	// The sum is defined in signed integers of twice a latent's size.
	largest := math.Abs(float64(d.bias)) + math.Ldexp(float64(gain), int(latentBits))
	if d.shift >= 2*latentBits || largest >= math.Ldexp(1, int(2*latentBits-1)) {
		return errors.New("the sum of a convolution could overflow")
	}
	return nil
}

func (h *histogram) read(in *bitstream, latentBits uint, hasSteps bool) error {
	*h = histogram{bits: latentBits, bins: h.bins[:0]}
	if latentBits == 0 {
		return nil
	}
	h.tableLog = uint(in.take(4))
	n := int(in.take(15))
	if h.tableLog > maxTableLog || n > 1<<h.tableLog || n <= 1 && h.tableLog > 0 {
		return fmt.Errorf("%d bins cannot have a table of 2^%d states", n, h.tableLog)
	}
	states := 0
	for range n {
		b := bin{weight: uint16(in.take(h.tableLog)) + 1, step: 1}
		b.lower = in.take(latentBits)
		b.width = uint8(in.take(uint(bits.Len(latentBits))))
		if uint(b.width) > latentBits {
			return fmt.Errorf("a bin has offsets of %d bits for latents of %d", b.width, latentBits)
		}
		if hasSteps && b.width > 0 {
			b.step = in.take(latentBits)
		}
		states += int(b.weight)
		h.bins = append(h.bins, b)
	}
	if n > 0 && states != 1<<h.tableLog {
		return fmt.Errorf("the weights of the bins add up to %d instead of %d", states, 1<<h.tableLog)
	}
	return nil
}
