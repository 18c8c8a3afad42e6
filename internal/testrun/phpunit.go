package testrun

import (
	"context"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pear/internal/config"
	"pear/internal/testrun/setting"
)

func phpunitRunner() runner {
	return runner{
		name: "phpunit", run: runPHPUnit, canary: phpCanaryIn, usual: "phpunit", narrow: "FILE",
		settings: []settingsFile{{`phpunit(\.xml|\.xml\.dist|\.dist\.xml)`, setting.Lines(``)}},
		detect:   detectPHPUnit, programs: []string{"php", "phpunit"},
		starts: func(program string, rest []string) bool {
			return program == "phpunit" || program == "php" && slices.ContainsFunc(rest, phpRunner.MatchString)
		},
		installed: func(_ context.Context, job Job) error {
			if _, err := exec.LookPath("phpunit"); err != nil && job.Suite.Command == "" && !exists(job.Root, job.Suite.Dir, "vendor/bin/phpunit") {
				return missing(job.Suite, "phpunit is not installed")
			}
			return nil
		},
	}
}

var phpRunner = regexp.MustCompile(`(^|/)(phpunit|pest)(\.phar)?$`)

// detectPHPUnit has Pest start the tests of a project that uses it, as those refuse to run under phpunit.
func detectPHPUnit(p Project) []config.Suite {
	suites := p.outermost("phpunit", func(file string) bool { return strings.HasSuffix(file, "Test.php") }, "phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml")
	for i, suite := range suites {
		if strings.Contains(p.text(path.Join(suite.Dir, "composer.json")), `"pestphp/pest"`) {
			suites[i].Command = "vendor/bin/pest"
		}
	}
	return suites
}

func runPHPUnit(ctx context.Context, s *session) error {
	s.prepend("PATH", filepath.Join(s.dir, "vendor", "bin"))
	err := s.runForJUnit(ctx, s.command(), "--log-junit", filepath.Join(s.temp, "junit.xml"), "--do-not-cache-result")
	for i, test := range s.tests {
		test.File, _, _ = strings.Cut(test.File, "::") // Pest adds the test's name.
		if path.Ext(test.File) != ".php" && strings.Contains(s.command(), "pest") {
			test.File = s.Suite.Dir // For a class of tests it gives a title.
		}
		s.tests[i].File = test.File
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
	if regexp.MustCompile(`(?m)^(it|test|describe|arch)\(`).MatchString(source) { // Pest's tests are calls, beside any helpers.
		return
	}
	code := "public function test_MARK_" + Control + "(): void { $this->assertTrue(true); }"
	for _, test := range [][2]string{{"same", "assertSame(1001, 1002)"}, {"equals", "assertEquals(1001, 1002)"}, {"true", "assertTrue(false)"}} {
		c.Kinds, code = append(c.Kinds, test[0]), code+" public function test_MARK_"+test[0]+"(): void { $this->"+test[1]+"; }"
	}
	c.Source = []byte(source[:end] + strings.ReplaceAll(code, "MARK", c.Mark) + source[end:])
}
