package testrun

import (
	"context"

	"pear/internal/syntax"
	"pear/internal/testrun/setting"
)

func vitestRunner() runner {
	return runner{
		name: "vitest", detect: detectPackages, run: runVitest, canary: scriptCanaryIn, language: syntax.JavaScript, isolated: true, filters: true, records: true, usual: "vitest run", narrow: "FILE",
		settings: []settingsFile{
			{`vitest\.(workspace|projects)\.json`, setting.RunnerJSON},
			{`vitest((\.\w+)?\.config|\.workspace|\.projects)\.[cm]?[jt]s`, setting.RunnerScript},
			{`vite\.config\.[cm]?[jt]s`, setting.Vite},
		},
		starts: func(program string, rest []string) bool {
			return program == "vitest" && !beginsWith(rest, "bench", "list", "init")
		},
	}
}

func runVitest(ctx context.Context, s *session) error {
	reporter, err := s.install("vitest.mjs")
	if err != nil {
		return err
	}
	s.env = append(s.env, "CI=true") // Otherwise a missing snapshot is written, and passes.
	line := without(s.ownFlags("vitest"),
		"--run", "--watch", "-w", "--ui", "--update", "-u", "--changed=", "--allowOnly", "--passWithNoTests",
		"--coverage", "--coverage.enabled", "--bail=", "--reporter=", "--outputFile=")
	return s.runScript(ctx, line, append(append(s.wanted(), s.byTitle("--testNamePattern")...),
		"--run", "--reporter="+reporter, "--allowOnly=false", "--passWithNoTests", "--coverage.enabled=false")...)
}
