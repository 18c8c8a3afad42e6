package testrun

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// packageBins lists the folders in which npm would look for a program.
func packageBins(dir string) []string {
	var bins []string
	for ; ; dir = filepath.Dir(dir) {
		bin := filepath.Join(dir, "node_modules", ".bin")
		if _, err := os.Stat(bin); err == nil {
			bins = append(bins, bin)
		}
		if dir == filepath.Dir(dir) {
			return bins
		}
	}
}

// runScript runs one of the JavaScript runners, whose reporter is among the arguments.
func (s *session) runScript(ctx context.Context, line string, args ...string) error {
	bins := packageBins(s.dir)
	s.prepend("PATH", bins...)
	if err := s.start(ctx, line, args, nil); err != nil {
		return err
	}
	complete, running := s.readEvents()
	if !complete && len(bins) == 0 && s.Suite.Runner != "node" && strings.Contains(s.output, "MODULE_NOT_FOUND") {
		return missing(s.Suite, "its packages are not installed")
	}
	if !complete && s.Suite.Runner == "mocha" && strings.HasPrefix(strings.TrimSpace(s.output), "Error: No test files found") {
		return nil
	}
	s.conclude(complete, running)
	return nil
}
