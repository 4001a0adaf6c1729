//go:build !linux

package access

func inheritList(File, string) {}
