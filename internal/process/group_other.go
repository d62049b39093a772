//go:build !unix

package process

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

const shell, shellFlag = "cmd", "/C"

func isolate(cmd *exec.Cmd) {
	cmd.Cancel = func() error {
		tree := exec.CommandContext(context.Background(), "taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid))
		if tree.Run() == nil {
			return nil
		}
		return cmd.Process.Kill()
	}
}

// hold keeps a file in dir open, which Windows then lets nobody remove.
func hold(dir string) (release func(), err error) {
	f, err := os.Create(filepath.Join(dir, "held"))
	return func() { _ = f.Close() }, err
}

func abandoned(dir string) bool { return os.Remove(filepath.Join(dir, "held")) == nil }
