package testrun

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// words splits a command line, keeping its quotes. Operators are words too.
func words(line string) []string {
	return regexp.MustCompile(`&&|\|\||[;|]|(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|\d?>&\d|[^\s;|&])+|&`).FindAllString(line, -1)
}

// without takes flags out of the last command of a line, so that Pear can give
// its own. A flag that ends in "=" has a value, which may be the next word.
func without(line string, flags ...string) string {
	var kept []string
	all := words(line)
	for i := 0; i < len(all); i++ {
		name, _, joined := strings.Cut(all[i], "=")
		switch {
		case slices.Contains(all[i:], "&&"):
			kept = append(kept, all[i])
		case slices.Contains(flags, name+"="):
			if !joined {
				i++
			}
		case !slices.Contains(flags, name):
			kept = append(kept, all[i])
		}
	}
	return strings.Join(kept, " ")
}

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
