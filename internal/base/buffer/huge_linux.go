package buffer

import (
	"os"
	"syscall"
	"unsafe"
)

func adviseHuge(b []byte) {
	skip := -uintptr(unsafe.Pointer(unsafe.SliceData(b))) & uintptr(os.Getpagesize()-1)
	_ = syscall.Madvise(b[skip:], syscall.MADV_HUGEPAGE) // only advice
}
