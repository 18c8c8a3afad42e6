package testrun

import (
	"context"
	"path"
	"regexp"
	"slices"

	"pear/internal/config"
	"pear/internal/syntax"
	"pear/internal/testrun/setting"
)

func gradleRunner() runner {
	return runner{
		name: "gradle", detect: detectGradle, run: runGradle, usual: "gradle test", narrow: "--tests CLASS",
		settings: []settingsFile{{`build\.gradle(\.kts)?`, setting.Gradle}},
		canary: func(c *Canary, _ Job, source string) {
			if syntax.LanguageOf(c.Path) == syntax.Java {
				c.writeJava(source)
			}
		},
	}
}

// detectGradle finds each outermost build that has tests, unless Maven runs them.
func detectGradle(p Project) []config.Suite {
	suites := p.outermost("gradle", inJavaTests, "settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts")
	for i, suite := range suites {
		if slices.Contains(p.Files, path.Join(suite.Dir, "gradlew")) {
			suites[i].Command = "./gradlew test"
		}
	}
	return slices.DeleteFunc(suites, func(suite config.Suite) bool {
		return slices.ContainsFunc(p.taken, func(other config.Suite) bool { return other.Runner == "junit" && other.Dir == suite.Dir })
	})
}

// runGradle uses no daemon, which would outlive the run. Its reporter keeps failed
// tests from failing the build, so any other failure shows in the exit code.
func runGradle(ctx context.Context, s *session) error {
	reporter, err := s.install("gradle.gradle")
	if err != nil {
		return err
	}
	line := without(s.command(), "--daemon", "--fail-fast", "--continuous", "-t", "--configuration-cache", "--console=")
	args := []string{"--init-script", reporter, "--no-daemon", "--continue", "--console=plain", "-Dorg.gradle.configuration-cache=false"}
	if err := s.start(ctx, line, args, nil); err != nil {
		return err
	}
	complete, running := s.readEvents()
	if complete && s.result.ExitCode != 0 && !s.result.TimedOut {
		problem := failedOutside
		if regexp.MustCompile(`Execution failed for task '[^']*:compile\w*'`).MatchString(s.output) {
			problem = DidNotCompile
		}
		s.broke("", problem, s.output)
	}
	s.conclude(complete, running)
	return nil
}
