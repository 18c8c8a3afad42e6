package testrun

import (
	"context"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"pear/internal/config"
	"pear/internal/testrun/setting"
)

func phpunitRunner() runner {
	return runner{
		name: "phpunit", run: runPHPUnit, canary: phpCanaryIn, usual: "phpunit", narrow: "FILE",
		settings: []settingsFile{{`phpunit(\.xml|\.xml\.dist|\.dist\.xml)`, setting.Lines(``)}},
		detect: func(p Project) []config.Suite {
			return p.outermost("phpunit", func(file string) bool { return strings.HasSuffix(file, "Test.php") }, "phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml")
		},
		installed: func(_ context.Context, job Job) error {
			if _, err := exec.LookPath("phpunit"); err != nil && job.Suite.Command == "" && !exists(job.Root, job.Suite.Dir, "vendor/bin/phpunit") {
				return missing(job.Suite, "phpunit is not installed")
			}
			return nil
		},
	}
}

func runPHPUnit(ctx context.Context, s *session) error {
	s.prepend("PATH", filepath.Join(s.dir, "vendor", "bin"))
	err := s.runForJUnit(ctx, s.command(), "--log-junit", filepath.Join(s.temp, "junit.xml"), "--do-not-cache-result")
	for i, test := range s.tests {
		if method, _, generated := strings.Cut(test.Name, " with data set "); generated {
			s.tests[i].Family = identify(test.File, method)
		}
	}
	return err
}

// phpCanaryIn adds methods to the class with which a file ends.
func phpCanaryIn(c *Canary, _ Job, source string) {
	end := strings.LastIndex(source, "}")
	if end < 0 || len(regexp.MustCompile(`(?m)^\s*(final |abstract )?(class|trait|enum|interface) \w+|^function `).FindAllString(source, 2)) != 1 || strings.Contains(source, "abstract class") {
		return
	}
	code := "public function test_MARK_" + Control + "(): void { $this->assertTrue(true); }"
	for _, test := range [][2]string{{"same", "assertSame(1001, 1002)"}, {"equals", "assertEquals(1001, 1002)"}, {"true", "assertTrue(false)"}} {
		c.Kinds, code = append(c.Kinds, test[0]), code+" public function test_MARK_"+test[0]+"(): void { $this->"+test[1]+"; }"
	}
	c.Source = []byte(source[:end] + strings.ReplaceAll(code, "MARK", c.Mark) + source[end:])
}
