package testrun

import (
	"context"
	"regexp"
	"slices"

	"pear/internal/syntax"
	"pear/internal/testrun/setting"
)

func jestRunner() runner {
	return runner{
		name: "jest", run: runJest, canary: scriptCanaryIn, language: syntax.JavaScript, isolated: true, filters: true, records: true, usual: "jest", narrow: "FILE",
		settings: []settingsFile{{`jest\.config\.json`, setting.RunnerJSON}, {`jest(\.\w+)?\.config\.[cm]?[jt]s`, setting.RunnerScript}},
		starts: func(program string, rest []string) bool {
			return program == "jest" || (program == "react-scripts" || program == "craco") && slices.Contains(rest, "test")
		},
	}
}

func runJest(ctx context.Context, s *session) error {
	reporter, err := s.install("jest.cjs")
	if err != nil {
		return err
	}
	line := without(s.ownFlags("jest"),
		"--watch", "--watchAll", "--updateSnapshot", "-u", "--onlyChanged", "-o", "--ci", "--passWithNoTests",
		"--coverage", "--collectCoverage", "--bail", "-b", "--json", "--reporters...", "--outputFile=",
		"--forceExit", "--watchman", "--lastCommit", "--changedSince=")
	// An application's tests often leave a pool of connections open, which would keep Jest alive.
	args := []string{"--reporters=" + reporter, "--forceExit", "--ci", "--bail=0", "--coverage=false", "--watchAll=false", "--no-watchman", "--passWithNoTests"}
	for _, file := range s.wanted() {
		args = append(args, regexp.QuoteMeta(file)+"$")
	}
	return s.runScript(ctx, line, append(args, s.byTitle("--testNamePattern")...)...)
}
