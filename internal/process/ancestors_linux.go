package process

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
)

func startOf(pid int) (started Started, err error) {
	files := os.DirFS(fmt.Sprintf("/proc/%d", pid))
	args, err := fs.ReadFile(files, "cmdline")
	if err != nil {
		return started, err
	}
	environ, err := fs.ReadFile(files, "environ")
	if err != nil {
		return started, err
	}
	status, err := fs.ReadFile(files, "status")
	if err != nil {
		return started, err
	}
	started = Started{Args: nulSeparated(args), Environ: nulSeparated(environ)}
	_, parent, _ := bytes.Cut(status, []byte("\nPPid:"))
	_, err = fmt.Sscan(string(parent), &started.parent)
	return started, err
}
