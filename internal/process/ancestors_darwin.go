package process

import (
	"bytes"
	"encoding/binary"
	"slices"

	"golang.org/x/sys/unix"
)

func startOf(pid int) (Started, error) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return Started{}, err
	}
	// This holds the number of arguments, the program's path with padding, the arguments, and the environment up to an empty string.
	block, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(block) < 4 {
		return Started{}, err
	}
	_, rest, _ := bytes.Cut(block[4:], []byte{0})
	words := nulSeparated(bytes.TrimLeft(rest, "\x00"))
	count := min(int(binary.NativeEndian.Uint32(block)), len(words))
	environ := words[count:]
	if end := slices.Index(environ, ""); end >= 0 {
		environ = environ[:end]
	}
	return Started{Args: words[:count], Environ: environ, parent: int(info.Eproc.Ppid)}, nil
}
