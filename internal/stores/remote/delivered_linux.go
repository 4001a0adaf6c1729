package remote

import (
	"net"
	"syscall"

	"golang.org/x/sys/unix"
)

// delivered returns how many bytes the other end of conn has acknowledged, or 0 if that is unknown.
func delivered(conn net.Conn) (bytes uint64) {
	socket, ok := conn.(syscall.Conn)
	if !ok {
		return 0
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return 0
	}
	_ = raw.Control(func(fd uintptr) {
		if info, err := unix.GetsockoptTCPInfo(int(fd), unix.IPPROTO_TCP, unix.TCP_INFO); err == nil {
			bytes = info.Bytes_acked
		}
	})
	return bytes
}
