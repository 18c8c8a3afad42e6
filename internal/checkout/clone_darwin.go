package checkout

import (
	"os"

	"golang.org/x/sys/unix"
)

// clone makes a new file that shares the original's blocks, and reports whether it could. It takes APFS, and one volume.
func clone(original *os.File, to string) bool {
	return unix.Fclonefileat(int(original.Fd()), unix.AT_FDCWD, to, unix.CLONE_NOOWNERCOPY) == nil
}
