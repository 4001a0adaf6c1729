package filestore

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// devices remembers the answers of locksStayLocal.
var devices sync.Map

// locksStayLocal reports whether the file lies on a shared file system that grants
// every machine its locks, without asking the others.
func locksStayLocal(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return false
	}
	local, known := devices.Load(stat.Dev)
	if !known {
		device := uint64(stat.Dev) //nolint:unconvert // it is narrower on some processors
		mounts, _ := os.ReadFile("/proc/self/mountinfo")
		local = mountedWithLocalLocks(string(mounts), fmt.Sprintf("%d:%d", unix.Major(device), unix.Minor(device)))
		devices.Store(stat.Dev, local)
	}
	return local == true
}

// mountedWithLocalLocks reads lines of the form "id parent device ... - type source options".
func mountedWithLocalLocks(mounts, device string) bool {
	for line := range strings.Lines(mounts) {
		before, after, _ := strings.Cut(strings.TrimSpace(line), " - ")
		mount, system := strings.Split(before, " "), strings.Split(after, " ")
		if len(mount) < 3 || len(system) < 3 || mount[2] != device {
			continue
		}
		options := strings.Split(system[2], ",")
		switch system[0] {
		case "lustre":
			return slices.Contains(options, "localflock")
		case "nfs", "nfs4":
			return slices.Contains(options, "local_lock=all") || slices.Contains(options, "local_lock=flock")
		case "beegfs", "gpfs": // theirs stay local, or do so unless a setting elsewhere says otherwise
			return true
		}
	}
	return false
}
