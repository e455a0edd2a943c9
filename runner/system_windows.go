package runner

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// detached lists the ways to start a service, the best first: a job may forbid leaving it.
func detached() []*syscall.SysProcAttr {
	const apart = windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP
	return []*syscall.SysProcAttr{{CreationFlags: apart | windows.CREATE_BREAKAWAY_FROM_JOB}, {CreationFlags: apart}}
}

func commonTemp() string { return os.TempDir() }

func shellCommand(line string) *exec.Cmd {
	cmd := exec.Command("cmd.exe")
	// With /s, cmd.exe drops the outer quotes and takes the rest as it is.
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + line + `"`}
	return cmd
}

// Become runs a program, or the shell if args is empty, and exits as it did.
func Become(args []string) error {
	if len(args) == 0 {
		args = []string{"cmd.exe"}
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		return err
	}
	os.Exit(cmd.ProcessState.ExitCode())
	return nil
}
