package pco

import "fmt"

// accumulate replaces each of n differences by the sum of start and those before it, and
// returns the sum of all.
func accumulate[L latent](batch *[batchSize]L, n int, start L) L {
	if n == batchSize && vectorized {
		if isWide[L]() {
			return L(accumulate64(as[uint64](batch), uint64(start)))
		}
		return L(accumulate32(as[uint32](batch), uint32(start)))
	}
	for i, difference := range batch[:n] {
		batch[i] = start
		start += difference
	}
	return start
}

// lookBack adds to the history the values that differ by residuals from those at distances.
func (s *sequence[L]) lookBack(residuals []L, distances []uint32) error {
	start, window := len(s.history), s.delta.window
	values := s.history[:start+len(residuals)]
	for i, v := range residuals {
		distance := distances[i]
		if distance-1 >= window {
			return fmt.Errorf("a lookback of %d is not within the window of %d", distance, window)
		}
		// The window starts out full of zeros.
		if from := start + i - int(distance); from >= 0 {
			v += values[from]
		}
		values[start+i] = v
	}
	s.history = values
	return nil
}

// convolve adds to the history the values that differ by residuals from their predictions.
func (s *sequence[L]) convolve(residuals []L) {
	start, weights := len(s.history), s.delta.weights[:s.delta.head]
	values := s.history[:start+len(residuals)]
	bias, shift, mask := s.delta.bias, s.delta.shift%64, L(lowMasks[s.bits])
	for i, v := range residuals {
		sum := bias
		for j, before := range values[start+i-len(weights):][:len(weights)] {
			sum += weights[j] * int64(before)
		}
		// The specification omits that a prediction is never negative.
		values[start+i] = (v + L(max(sum, 0)>>shift)) & mask
	}
	s.history = values
}
