package testrun

import (
	"context"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"pear/internal/config"
	"pear/internal/process"
	"pear/internal/project"
	"pear/internal/testrun/setting"
)

func rspecRunner() runner {
	return runner{
		name: "rspec", run: runRSpec, usual: "rspec", narrow: "FILE", installed: rubyInstalled,
		programs: []string{"rspec", "bundle"},
		starts: func(program string, rest []string) bool {
			return program == "rspec" || program == "bundle" && beginsWith(rest, "exec") && beginsWith(rest[1:], "rspec")
		},
		settings: []settingsFile{{`\.rspec`, setting.Lines(``)}},
		detect: func(p Project) []config.Suite {
			return p.outermost("rspec", func(file string) bool { return strings.HasSuffix(file, "_spec.rb") }, "Gemfile", ".rspec", "Rakefile")
		},
		canary: func(c *Canary, _ Job, source string) {
			c.writeRuby(source, "RSpec.describe('MARK') do\nTESTS\nend", "it('MARK_KIND') { CODE }", "expect(1).to eq(1)", "expect(1001).to eq(1002)", "expect {}.to raise_error(TypeError)")
		},
	}
}

func minitestRunner() runner {
	return runner{
		name: "minitest", run: runMinitest, usual: "ruby -Ilib -Itest", narrow: "FILE", installed: rubyInstalled,
		detect: detectMinitest,
		canary: func(c *Canary, _ Job, source string) {
			c.writeRuby(source, "class TestMARK < Minitest::Test\nTESTS\nend", "def test_MARK_KIND; CODE; end", "pass", "assert_equal 1001, 1002", "assert_raises(TypeError) {}")
		},
	}
}

// railsTest starts Rails's own runner, which also prepares the test database.
const railsTest = "ruby bin/rails test"

func detectMinitest(p Project) []config.Suite {
	suites := p.outermost("minitest", func(file string) bool {
		return path.Ext(file) == ".rb" && strings.Contains(file, "test/") && usesMinitest.MatchString(p.text(file))
	}, "Gemfile", "Rakefile")
	for i, suite := range suites {
		if slices.Contains(p.Files, path.Join(suite.Dir, "bin/rails")) && slices.Contains(p.Files, path.Join(suite.Dir, "config/application.rb")) {
			suites[i].Command = railsTest
		}
	}
	return suites
}

var usesMinitest = regexp.MustCompile(`(?i)minitest|rails/test_help`)

func rubyInstalled(_ context.Context, job Job) error {
	if _, err := exec.LookPath("ruby"); err != nil {
		return missing(job.Suite, "ruby is not installed")
	}
	return nil
}

// bundled runs the usual command through Bundler, if that has the project's gems.
func (s *session) bundled() string {
	if s.Suite.Command != "" || !exists(s.dir, "Gemfile") {
		return s.command()
	}
	return "$(bundle check >/dev/null 2>&1 && echo bundle exec) " + s.command()
}

func runRSpec(ctx context.Context, s *session) error {
	reporter, err := s.install("rspec.rb")
	if err != nil {
		return err
	}
	return s.runRuby(ctx, append([]string{"--require", reporter, "--format", "PearFormatter", "--format", "progress", "--no-fail-fast"}, s.wanted()...))
}

func runMinitest(ctx context.Context, s *session) error {
	if _, err := s.install("pear_minitest.rb"); err != nil {
		return err
	}
	files := s.wanted()
	if strings.Contains(s.Suite.Command, "rails test") { // It loads the files itself. Spring would serve an earlier tree's code.
		s.prepend("RUBYLIB", s.temp)
		s.env = append(s.env, "RUBYOPT="+process.Getenv(s.environ(), "RUBYOPT")+" -rpear_minitest", "DISABLE_SPRING=1")
		return s.runRuby(ctx, files)
	}
	loader, err := s.install("minitest_files.rb")
	if err != nil {
		return err
	}
	if files == nil {
		files, _ = doublestar.Glob(os.DirFS(s.dir), "test/**/{*_test,test_*,*_spec,spec_*}.rb") // The pattern is sound.
		files = slices.DeleteFunc(files, func(file string) bool { return !project.IsOwn(file) || path.Base(file) == "test_helper.rb" })
	}
	return s.runRuby(ctx, append([]string{loader}, files...))
}

func (s *session) runRuby(ctx context.Context, args []string) error {
	if err := s.start(ctx, s.bundled(), args, nil); err != nil {
		return err
	}
	s.run.Command = s.command()
	s.conclude(s.readEvents())
	return nil
}

// writeRuby fills in a group with a test that passes, one that compares wrongly, and one that expects an error.
func (c *Canary) writeRuby(source, group, test, passes, compares, raises string) {
	if path.Ext(c.Path) != ".rb" || strings.Contains(source, "\n__END__") {
		return
	}
	c.Kinds = []string{"equal", "raises"}
	tests := ""
	for _, each := range [][2]string{{Control, passes}, {"equal", compares}, {"raises", raises}} {
		tests += strings.NewReplacer("KIND", each[0], "CODE", each[1]).Replace(test) + "\n"
	}
	c.Source = []byte(source + "\n" + strings.ReplaceAll(strings.Replace(group, "TESTS", tests, 1), "MARK", c.Mark) + "\n")
}
