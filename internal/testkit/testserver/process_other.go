//go:build !linux

package testserver

import "os/exec"

// dieWithParent is not possible here; the test's clean-up ends the server.
func dieWithParent(*exec.Cmd) {}
