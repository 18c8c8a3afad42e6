package testrun

import (
	"context"
	"path"
	"path/filepath"
	"strings"

	"pear/internal/syntax"
)

// angularBuilder runs an Angular project's tests with Vitest, once it has compiled them.
const angularBuilder = "@angular/build:unit-test"

func angularRunner() runner {
	return runner{
		name: "angular", run: runAngular, canary: scriptCanaryIn, language: syntax.JavaScript, usual: "ng test --watch=false", narrow: "--include FILE",
		starts: func(program string, rest []string) bool { return program == "ng" && beginsWith(rest, "test", "t") },
	}
}

// angularIn names the runner of a folder that is an Angular workspace, or returns "".
func angularIn(p Project, dir string) string {
	if p.text(path.Join(dir, "angular.json")) == "" {
		return ""
	}
	return "angular"
}

func runAngular(ctx context.Context, s *session) error {
	s.env = append(s.env, "CI=true", "NG_CLI_ANALYTICS=false") // Otherwise a missing snapshot is written, and passes.
	line := without(s.command(), "--watch", "--ui", "--coverage", "--code-coverage", "--reporters...", "--output-file=") + " --watch=false"
	if settings := s.read(path.Join(s.Suite.Dir, "angular.json")); !strings.Contains(settings, angularBuilder) || strings.Contains(settings, `"karma"`) {
		// Karma takes no reporter from outside its settings, and says nothing of a test's file.
		s.prepend("PATH", packageBins(s.dir)...)
		s.Suite.Runner, s.Suite.Command = "command", line
		return runCommand(ctx, s)
	}
	reporter, err := s.install("vitest.mjs")
	if err != nil {
		return err
	}
	args := []string{"--reporters=" + reporter}
	for _, file := range s.wanted() {
		if rel, err := filepath.Rel(s.dir, file); err == nil {
			args = append(args, "--include="+rel)
		}
	}
	return s.runScript(ctx, line, args...)
}
