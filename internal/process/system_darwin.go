package process

import (
	"bytes"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// attributes gives a child a session of its own, so that it can neither read
// Pear's terminal nor write to it.
func attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// marked lists the processes that carry the mark.
func marked(mark string, _ int) (pids []int) {
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	for _, p := range processes {
		pid := int(p.Proc.P_pid)
		if environ, _ := unix.SysctlRaw("kern.procargs2", pid); pid != os.Getpid() && bytes.Contains(environ, []byte(mark)) {
			pids = append(pids, pid)
		}
	}
	return pids
}
