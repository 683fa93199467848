//go:build !linux

package process

import "os/exec"

// DieWithParent does nothing: only Linux is asked to end an orphan.
func DieWithParent(*exec.Cmd) {}
