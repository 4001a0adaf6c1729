//go:build (!amd64 && !arm64) || purego

package nd

const tileRow = 1

func copyItems(dst, src []byte, p *plane) { copyItemsPortable(dst, src, p) }

func gather(dst, src []byte, p *plane, _ *pattern) { copyItemsPortable(dst, src, p) }

func transpose(dst, src []byte, p *plane) { copyItemsPortable(dst, src, p) }
