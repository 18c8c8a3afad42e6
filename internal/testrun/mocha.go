package testrun

import (
	"context"

	"pear/internal/syntax"
	"pear/internal/testrun/setting"
)

func mochaRunner() runner {
	return runner{
		name: "mocha", run: runMocha, canary: scriptCanaryIn, language: syntax.JavaScript, usual: "mocha", narrow: "--grep TITLE",
		settings: []settingsFile{
			{`\.mocharc\.json`, setting.RunnerJSON},
			{`\.mocharc\.[cm]?[jt]s`, setting.RunnerScript},
			{`\.mocharc(\.(ya?ml|jsonc))?|mocha\.opts`, setting.Lines(``)},
		},
		starts: func(program string, _ []string) bool {
			return program == "mocha" || program == "_mocha" || program == "ts-mocha"
		},
	}
}

func runMocha(ctx context.Context, s *session) error {
	reporter, err := s.install("mocha.cjs")
	if err != nil {
		return err
	}
	line := without(s.ownFlags("mocha"), "--watch", "-w", "--bail", "-b", "--reporter=", "-R=")
	return s.runScript(ctx, line, append(append(s.wanted(), s.byTitle("--grep")...), "--reporter", reporter, "--forbid-only", "--no-bail", "--node-option", "unhandled-rejections=strict")...)
}
