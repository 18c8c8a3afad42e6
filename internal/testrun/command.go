package testrun

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pear/internal/config"
	"pear/internal/project"
)

// commandRunner stands in for a runner that Pear does not know. It learns only whether the project's own command succeeds.
func commandRunner() runner { return runner{name: "command", detect: detectCommand, run: runCommand} }

// Opaque reports a run that names no tests.
func (r Run) Opaque() bool { return r.Runner == "command" }

// detectCommand finds the usual command of a project that has tests, and no suite.
func detectCommand(p Project) []config.Suite {
	var command string
	switch {
	case len(p.taken) > 0 || !slices.ContainsFunc(p.Files, project.SuggestsTests):
		return nil
	case p.hasMakeTest("."):
		command = makeTest
	case strings.Contains(p.text("Rakefile"), "TestTask"):
		command = "rake test"
	default:
		return nil
	}
	return []config.Suite{{Runner: "command", Dir: ".", Command: command}}
}

func runCommand(ctx context.Context, s *session) error {
	if err := s.start(ctx, s.Suite.Command, nil, nil); err != nil {
		return err
	}
	if s.result.ExitCode != 0 && !s.result.TimedOut {
		s.broke("", fmt.Sprintf("failed: `%s` ended with exit code %d", s.Suite.Command, s.result.ExitCode), s.output)
	}
	s.conclude(true, nil)
	return nil
}
