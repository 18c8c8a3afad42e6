package main

import (
	"fmt"
	"os"
	"strings"
	"time"
)

// memory is what one process, without its children, had resident, in megabytes.
type memory struct {
	peak   float64
	mapped float64 // the part that is files, chiefly the program's own, which the system can drop
}

// watchMemory follows Linux's figures for a process until it ends. The peak that
// wait gives will not do: it is that of the largest descendant, Go's linker.
func watchMemory(pid int, ended <-chan struct{}) (m memory) {
	for ticks := time.Tick(20 * time.Millisecond); ; {
		select {
		case <-ended:
			return m
		case <-ticks:
		}
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		if peak := megabytesAfter(string(status), "VmHWM:"); peak > m.peak {
			m = memory{peak: peak, mapped: megabytesAfter(string(status), "RssFile:")}
		}
	}
}

func megabytesAfter(status, label string) float64 {
	_, figure, _ := strings.Cut(status, label)
	var kibibytes float64
	_, _ = fmt.Sscan(figure, &kibibytes) // A process that has ended has no figures.
	return kibibytes * 1024 / 1e6
}

func memoryRow(measure string, m memory, target float64) row {
	return row{measure: measure, result: m.peak, target: target, unit: megabytes, detail: megabytes.of(m.mapped) + " of it mapped files"}
}
