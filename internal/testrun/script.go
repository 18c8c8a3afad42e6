package testrun

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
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

// ownFlags returns the suite's command, or else a program. A package manager
// may hand on the "--" that was meant for it, which would end the flags before Pear's.
func (s *session) ownFlags(program string) string {
	if s.call == nil {
		return cmp.Or(s.Suite.Command, program)
	}
	return strings.Join(slices.DeleteFunc(words(s.Suite.Command), func(word string) bool { return word == "--" }), " ")
}

// scriptVariables returns what a package manager tells a test script about its package.
func (s *session) scriptVariables() []string {
	manifest := gjson.Parse(s.read(path.Join(s.Suite.Dir, "package.json")))
	return []string{
		"npm_lifecycle_event=test", "npm_package_json=" + filepath.Join(s.dir, "package.json"), "INIT_CWD=" + s.dir,
		"npm_package_name=" + manifest.Get("name").Str, "npm_package_version=" + manifest.Get("version").Str,
	}
}

// runScript runs one of the JavaScript runners, whose reporter is among the arguments.
func (s *session) runScript(ctx context.Context, line string, args ...string) error {
	bins := packageBins(s.dir)
	if s.call == nil {
		s.prepend("PATH", bins...)
		s.env = append(s.env, s.scriptVariables()...)
	}
	if s.Suite.Command == "" && s.Suite.Runner != "node" && plugAndPlay(s.Root, s.Suite.Dir) != "" {
		line = s.yarn() + " run --binaries-only " + line
	}
	if err := s.start(ctx, line, args, nil); err != nil {
		return err
	}
	complete, running := s.readEvents()
	if !complete && s.call == nil && len(bins) == 0 && s.Suite.Runner != "node" && strings.Contains(s.output, "MODULE_NOT_FOUND") {
		return missing(s.Suite, "its packages are not installed")
	}
	if !complete && s.Suite.Runner == "mocha" && strings.HasPrefix(strings.TrimSpace(s.output), "Error: No test files found") {
		return nil
	}
	// Before version 3, Vitest tells its reporter nothing when it has no file to run.
	if !complete && s.Suite.Runner == "vitest" && s.result.OK() && strings.Contains(s.output, "No test files found, exiting with code 0") {
		return nil
	}
	s.conclude(complete, running)
	return nil
}
