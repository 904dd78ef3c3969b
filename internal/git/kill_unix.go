//go:build unix

package git

import (
	"os/exec"
	"syscall"
)

// killChildrenOnCancel stops git's helpers with it. They hold the connection, and would finish a push alone.
func killChildrenOnCancel(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
