package process

import (
	"os"
	"path/filepath"
	"strings"
)

// Started is how a running process was started.
type Started struct {
	Args    []string
	Environ []string

	parent int
}

// Ancestor finds the nearest of the processes that led to this one whose program's name has some prefix.
// It does not look past a process that the system keeps from this user.
func Ancestor(prefix string) (Started, bool) {
	for pid := os.Getppid(); pid > 0; {
		started, err := startOf(pid)
		if err != nil || len(started.Args) == 0 {
			break
		}
		if strings.HasPrefix(filepath.Base(started.Args[0]), prefix) {
			return started, true
		}
		pid = started.parent
	}
	return Started{}, false
}

// nulSeparated splits a list of strings as the kernel keeps it.
func nulSeparated(list []byte) []string {
	return strings.Split(strings.TrimSuffix(string(list), "\x00"), "\x00")
}
