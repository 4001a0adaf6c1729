//go:build !linux

package remote

import "net"

// delivered is unknown here, so only the bytes that the system takes count as progress.
func delivered(net.Conn) uint64 { return 0 }
