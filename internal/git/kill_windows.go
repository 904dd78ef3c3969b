package git

import (
	"os/exec"
	"strconv"
)

// killChildrenOnCancel stops git's helpers with it. They hold the connection, and would finish a push alone.
func killChildrenOnCancel(cmd *exec.Cmd) {
	cmd.Cancel = func() error {
		if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() != nil {
			return cmd.Process.Kill()
		}
		return nil
	}
}
