//go:build !amd64 || purego

package nd

func copyRows(dst, src []byte, r rows) { copyRowsPortable(dst, src, r) }
