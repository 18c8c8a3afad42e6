package testrun

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pear/internal/config"
	"pear/internal/project"
	"pear/internal/syntax"
)

// unittestRunner is never detected by its name: pytest runs such tests under the same IDs, and hands over if it is not installed.
func unittestRunner() runner {
	return runner{
		name: "unittest", run: runUnittest, canary: unittestCanaryIn, language: syntax.Python, records: true, usual: "python3 -m unittest", narrow: "FILE",
		starts: func(program string, rest []string) bool {
			return program == "unittest" || program == "coverage" && beginsWith(rest, "run") && slices.Contains(rest, "unittest")
		},
	}
}

func djangoRunner() runner {
	return runner{
		name: "django", detect: detectDjango, run: runDjango, canary: unittestCanaryIn, language: syntax.Python, records: true, usual: "python3 manage.py test", narrow: "APP",
		starts: startsDjango,
	}
}

func startsDjango(program string, rest []string) bool {
	isDjango := func(word string) bool {
		return slices.Contains([]string{"manage.py", "django", "django-admin"}, path.Base(word))
	}
	if program == "coverage" {
		return slices.ContainsFunc(rest, isDjango) && slices.Contains(rest, "test")
	}
	return isDjango(program) && beginsWith(rest, "test")
}

// detectDjango finds each manage.py with tests beneath it, unless the project runs them with pytest.
func detectDjango(p Project) []config.Suite {
	for _, file := range p.Files {
		settings := slices.Contains([]string{"pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini"}, path.Base(file))
		if path.Base(file) == "conftest.py" || settings && regexp.MustCompile(`(?m)^DJANGO_SETTINGS_MODULE|--ds[= ]`).MatchString(p.text(file)) {
			return nil
		}
	}
	return p.outermost("django", func(file string) bool { return isUnittestName(file) && p.definesTests(file) }, "manage.py")
}

func isUnittestName(file string) bool { return namedForPytest(file) || namedForUnittest(file) }

func runDjango(ctx context.Context, s *session) error {
	// Workers would report what they ran only after the fact.
	line := regexp.MustCompile(` --parallel(=\S+| \d+| auto)?`).ReplaceAllString(without(s.command(), "--failfast"), "")
	return s.runWithUnittestReporter(ctx, line, "--noinput")
}

func runUnittest(ctx context.Context, s *session) error {
	if s.Suite.Command != "" {
		return s.runWithUnittestReporter(ctx, s.Suite.Command)
	}
	program, err := s.install("pear_unittest.py")
	if err != nil {
		return err
	}
	files := slices.DeleteFunc(s.wanted(), func(file string) bool { return !isUnittestName(file) })
	if len(files) == 0 {
		files = pythonTests(s.Job)
	}
	err = s.runWithUnittestReporter(ctx, "python3", append([]string{program}, files...)...)
	s.run.Command = unittestRunner().usual
	return err
}

// runWithUnittestReporter runs a command that starts unittest, with the reporter loaded.
func (s *session) runWithUnittestReporter(ctx context.Context, line string, args ...string) error {
	if _, err := s.install("sitecustomize.py"); err != nil {
		return err
	}
	var only []string
	if s.Selected {
		only = s.wanted()
	}
	if err := s.describeJob(only); err != nil {
		return err
	}
	s.activate(ctx)
	s.prepend("PYTHONPATH", s.temp)
	s.env = append(s.env, "PEAR_UNITTEST=1")
	if err := s.start(ctx, line, args, nil); err != nil {
		return err
	}
	complete, running := s.readEvents()
	if !complete && strings.Contains(s.output, "No module named 'django'") {
		return missing(s.Suite, "Django is not installed")
	}
	s.conclude(complete, running)
	return nil
}

// pythonTests lists the suite's test files and conftest.py files, by their absolute paths.
func pythonTests(job Job) (files []string) {
	dir := filepath.Join(job.Root, job.Suite.Dir)
	p := projectIn(dir).own()
	for _, file := range p.Files {
		hasCases := namedForUnittest(file) && strings.Contains(p.text(file), "TestCase")
		if hasCases || namedForPytest(file) || path.Base(file) == "conftest.py" {
			files = append(files, filepath.Join(dir, file))
		}
	}
	return files
}

// projectIn lists a folder on disk, without its hidden folders, virtual environments and installed packages.
func projectIn(dir string) Project {
	p := Project{Read: func(name string) []byte {
		data, _ := os.ReadFile(filepath.Join(dir, name))
		return data
	}}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error { // What cannot be listed holds no test.
		switch {
		case err != nil, name == ".":
		case !entry.IsDir():
			p.Files = append(p.Files, name)
		case strings.HasPrefix(entry.Name(), "."), project.IsInstalled(name + "/"), exists(dir, name, "pyvenv.cfg"):
			return fs.SkipDir
		}
		return nil
	})
	return p
}

// needsPytest reports whether unittest would miss or fail some of a suite's tests.
func needsPytest(job Job) bool {
	signs := regexp.MustCompile(`(?m)^\s*(import|from) pytest\b|^(async )?def test|^class Test\w*(\(\))?:`)
	files := pythonTests(job)
	return len(files) == 0 || slices.ContainsFunc(files, func(file string) bool {
		source, _ := os.ReadFile(file) // One that cannot be read fails under either.
		return filepath.Base(file) == "conftest.py" || signs.Match(source)
	})
}

func unittestCanaryIn(c *Canary, _ Job, source string) { c.writeUnittest(source) }

func (c *Canary) writeUnittest(source string) {
	code := "\n\n\nclass TestMARK(__import__(\"unittest\").TestCase):\n    def test_MARK_" + Control + "(self): pass\n"
	for _, test := range [][2]string{{"equal", "self.assertEqual(1001, 1002)"}, {"true", "self.assertTrue(False)"}, {"raises", "self.assertRaises(ValueError, int)"}, {"assert", "assert 1001 == 1002"}} {
		c.Kinds, code = append(c.Kinds, test[0]), code+"    def test_MARK_"+test[0]+"(self): "+test[1]+"\n"
	}
	c.Source = []byte(source + strings.ReplaceAll(code, "MARK", c.Mark))
}
