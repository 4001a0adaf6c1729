package stats

import (
	"math"
	"math/big"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
	"github.com/zarr/zarr/internal/jobs/meaning"
)

// addStored is add for the elements of an array, of which it leaves out those that are marked as missing.
func (t *Tally) addStored(values dtype.Values, times *big.Int) {
	c, size := t.coding, t.Type.Size()
	onlyNaN := len(c.Marks) == 0 || number.IsReal(t.Type) && !c.Changes()
	switch {
	case onlyNaN && !meaning.CountsTime(c):
		t.add(values, times)
	case size == 0:
		var present dtype.Values
		for i, text := range values.Strings {
			if !c.IsMarked(values, i) {
				present.Strings = append(present.Strings, text)
			}
		}
		t.add(present, times)
		t.leaveOut(len(values.Strings)-len(present.Strings), 0, times)
	default:
		// A run stays in the processor's cache between the two passes.
		room := buffer.Get(min(len(values.Bytes), number.MaxRun*size))
		defer buffer.Put(room)
		for run := range slices.Chunk(values.Bytes, number.MaxRun*size) {
			t.addPresent(dtype.Values{Bytes: run}, room[:0], times)
		}
	}
}

// addPresent gathers the elements that are not missing in the given room.
func (t *Tally) addPresent(run dtype.Values, present []byte, times *big.Int) {
	size, f := t.Type.Size(), number.Of(t.Type)
	var at, marked, nans int
	for start, end := range t.coding.Missing(run) {
		present, at = append(present, run.Bytes[at*size:start*size]...), end
		if isNaN(f, t.Type, element.At(t.Type, run, start)) {
			nans += end - start
		} else {
			marked += end - start
		}
	}
	if at > 0 {
		run.Bytes = append(present, run.Bytes[at*size:]...)
	}
	t.add(run, times)
	t.leaveOut(marked, nans, times)
}

// isNaN takes NaT for NaN. f is the format of t, or nil.
func isNaN(f *number.Format, t dtype.Type, item []byte) bool {
	if number.IsTime(t) {
		return int64(number.Word(item, 8, 0)) == dtype.NaT
	}
	return f != nil && f.IsFloat && math.IsNaN(f.Float(item, 0))
}

func (t *Tally) leaveOut(marked, nans int, times *big.Int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.marked.Add(&t.marked, new(big.Int).Mul(big.NewInt(int64(marked)), times))
	t.NaNs.Add(&t.NaNs, new(big.Int).Mul(big.NewInt(int64(nans)), times))
}

// Missing returns the number of values that are marked as missing, NaN or NaT. It is nil if there
// is no mark, unless the values count time.
func (t *Tally) Missing() *big.Int {
	if len(t.coding.Marks) == 0 && !meaning.CountsTime(t.coding) {
		return nil
	}
	return new(big.Int).Add(&t.marked, &t.NaNs)
}
