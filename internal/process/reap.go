package process

import (
	"crypto/rand"
	"syscall"
	"time"
)

// self names this Pear process in the environment of its descendants, who keep
// it even when they leave their process group.
var self = "PEAR_CHILD_" + rand.Text()[:12] + "="

// Mark returns the environment entry that every descendant of this process
// starts with. A later Pear passes it to Reap if this one was killed.
func Mark() string { return self }

// Reap ends every process that carries the mark. SIGTERM comes first, so that
// git removes its lock files.
func Reap(mark string) {
	start := time.Now()
	for pids := marked(mark); len(pids) > 0 && time.Since(start) < 2*grace; pids = marked(mark) {
		signal := syscall.SIGTERM
		if time.Since(start) > grace/4 {
			signal = syscall.SIGKILL
		}
		for _, pid := range pids {
			_ = syscall.Kill(pid, signal)
		}
		time.Sleep(10 * time.Millisecond)
	}
}
