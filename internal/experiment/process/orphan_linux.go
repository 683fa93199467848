package process

import (
	"os/exec"
	"syscall"
)

// DieWithParent keeps a command from outliving a parent that is killed outright.
func DieWithParent(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
