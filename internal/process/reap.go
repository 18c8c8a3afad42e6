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
func Reap(mark string) { reap(mark, 0) }

// reapAfter is Reap for the descendants of a child that has ended. Within a
// second, process ids cannot come full circle, so the lower ones need no search.
func reapAfter(mark string, child int, ran time.Duration) {
	if ran > time.Second {
		child = 0
	}
	reap(mark, child)
}

func reap(mark string, since int) {
	start := time.Now()
	for pids := marked(mark, since); len(pids) > 0 && time.Since(start) < 2*grace; pids = marked(mark, since) {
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
