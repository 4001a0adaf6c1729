//go:build linux

package filestore

import (
	"bytes"
	"encoding/binary"
	"os"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

const mounts = `25 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw
40 25 0:41 / /home rw - nfs4 server:/home rw,vers=4.2,local_lock=none,addr=192.0.2.1
41 25 0:42 / /a\040-\040b rw shared:7 master:2 - nfs server:/data rw,vers=3,nolock,local_lock=all
42 25 0:43 / /c rw - nfs4  rw,local_lock=flock
43 25 0:44 / /d rw - nfs4 server:/d rw,local_lock=posix
44 25 711:5 / /scratch rw - lustre 192.0.2.2@o2ib:/scratch rw,localflock,lazystatfs
45 25 711:6 / /work rw - lustre 192.0.2.2@o2ib:/work rw,flock
46 25 0:47 / /gpfs rw - gpfs fs1 rw
`

func TestLocksThatStayOnOneMachine(t *testing.T) {
	for device, want := range map[string]bool{
		"8:1": false, "0:41": false, "0:42": true, "0:43": true, "0:44": false, "711:5": true, "711:6": false, "0:47": true, "0:4": false,
	} {
		if mountedWithLocalLocks(mounts, device) != want {
			t.Errorf("%s: want %t", device, want)
		}
	}

	s := open(t, t.TempDir())
	var stat syscall.Stat_t
	must(t, syscall.Stat(s.root, &stat))
	devices.Store(stat.Dev, true)
	defer devices.Clear()
	put(t, s, "k", "x")
	if s.Capabilities().Lock {
		t.Error("the store relies on such locks")
	}
}

func FuzzMounts(f *testing.F) {
	f.Add(mounts)
	f.Fuzz(func(t *testing.T, text string) {
		if mountedWithLocalLocks(text, "no device") {
			t.Error("a device that cannot be listed is found")
		}
	})
}

func TestAnAccessListIsPassedOn(t *testing.T) {
	const name = "system.posix_acl_access"
	list := binary.LittleEndian.AppendUint32(nil, 2)
	// The owner, the group, a named group, the mask and all others, each with its permissions.
	for _, entry := range [][3]uint32{{0x01, 6, 1<<32 - 1}, {0x04, 0, 1<<32 - 1}, {0x08, 6, 4242}, {0x10, 6, 1<<32 - 1}, {0x20, 0, 1<<32 - 1}} {
		list = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(list, entry[0]|entry[1]<<16), entry[2])
	}
	s := open(t, t.TempDir())
	put(t, s, "k", "old")
	if err := unix.Setxattr(s.root+"/k", name, list, 0); err != nil {
		t.Skip("the file system has no access lists: ", err)
	}
	put(t, s, "k", "new")
	got := make([]byte, len(list))
	if _, err := unix.Getxattr(s.root+"/k", name, got); err != nil || !bytes.Equal(got, list) {
		t.Errorf("the list is %x, with %v", got, err)
	}
}

func TestTheGroupIsPassedOn(t *testing.T) {
	groups, _ := os.Getgroups()
	owner := os.Getuid()
	if owner == 0 {
		owner, groups = 4241, []int{4242}
	}
	for _, group := range groups {
		s := open(t, t.TempDir())
		put(t, s, "k", "old")
		if os.Chown(s.root+"/k", owner, group) != nil {
			continue // it has no number in this namespace
		}
		put(t, s, "k", "new")
		var stat syscall.Stat_t
		must(t, syscall.Stat(s.root+"/k", &stat))
		if int(stat.Uid) != owner || int(stat.Gid) != group {
			t.Errorf("the file belongs to %d:%d, want %d:%d", stat.Uid, stat.Gid, owner, group)
		}
	}
}
