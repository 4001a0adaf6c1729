//go:build !purego

package nd

// tileRow is the bytes that a transposing kernel stores at once.
const tileRow = 32
