package testrun

import (
	"context"
	"path/filepath"
	"strings"

	"pear/internal/syntax"
	"pear/internal/testrun/setting"
)

func bunRunner() runner {
	return runner{
		name: "bun", run: runBun, canary: scriptCanaryIn, language: syntax.JavaScript, usual: "bun test", narrow: "FILE",
		settings: []settingsFile{{`bunfig\.toml`, setting.Bunfig}},
		programs: []string{"bun"},
		starts: func(program string, rest []string) bool {
			return program == "bun" && len(rest) > 0 && rest[0] == "test"
		},
	}
}

func runBun(ctx context.Context, s *session) error {
	s.prepend("PATH", packageBins(s.dir)...)
	s.env = append(s.env, "CI=true") // Otherwise a missing snapshot is written, and passes.
	line := without(s.command(), "--watch", "--update-snapshots", "-u", "--bail", "--coverage", "--reporter=", "--reporter-outfile=")
	err := s.runForJUnit(ctx, line, append([]string{"--reporter=junit", "--reporter-outfile=" + filepath.Join(s.temp, "junit.xml")}, s.wanted()...)...)
	sources := map[string]*literals{}
	for i, test := range s.tests { // Its class is only the titles of the groups around it.
		s.tests[i].ID, s.tests[i].Family = identify(test.File, strings.TrimPrefix(strings.TrimPrefix(test.ID, s.Suite.Dir), "/")), ""
		if sources[test.File] == nil {
			sources[test.File] = &literals{source: s.read(test.File)}
		}
		if _, literal := sources[test.File].locate([]string{test.Name}); !literal {
			s.tests[i].Family = test.File
		}
		if test.Status == Failed {
			s.tests[i].Output += s.output // Its report leaves the message out.
		}
	}
	return err
}
