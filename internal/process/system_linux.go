package process

import (
	"bytes"
	"os"
	"strconv"
	"syscall"
)

// attributes gives a child a session of its own, so that it can neither read
// Pear's terminal nor write to it, and ends it if Pear is killed.
func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}

// marked lists the processes that carry the mark, and may pass over those that
// got their ids before the process since did.
func marked(mark string, since int) (pids []int) {
	entries, _ := os.ReadDir("/proc")
	if newestPID() < since {
		since = 0 // The ids have started again from the bottom.
	}
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil || pid < since || pid == os.Getpid() {
			continue
		}
		// Other people's processes are unreadable, and are not ours to end.
		if environ, _ := os.ReadFile("/proc/" + entry.Name() + "/environ"); bytes.Contains(environ, []byte(mark)) {
			pids = append(pids, pid)
		}
	}
	return pids
}

// newestPID returns the id that the kernel gave out last, or 0 if it does not say.
func newestPID() int {
	load, _ := os.ReadFile("/proc/loadavg")
	pid, _ := strconv.Atoi(string(bytes.TrimSpace(load[bytes.LastIndexByte(load, ' ')+1:])))
	return pid
}
