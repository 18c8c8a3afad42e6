package checkout

import (
	"io/fs"
	"syscall"
	"time"
)

// changedAt tells of a file that was moved or unpacked there, which its modification time does not.
func changedAt(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctim.Unix())
}
