//go:build !linux

package access

func listOf(string) []byte { return nil }

func setList(File, []byte) {}
