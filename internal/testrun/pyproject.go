package testrun

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"pear/internal/config"
	"pear/internal/project"
)

// detectPytest finds each Python project with tests. One inside another is left
// to the outer one, unless that says where its own tests are.
func detectPytest(p Project) (suites []config.Suite) {
	settings := []string{"pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini"}
	sets := func(dir, option string) bool {
		return slices.ContainsFunc(settings, func(name string) bool { return strings.Contains(p.text(path.Join(dir, name)), option) })
	}
	manifests := p.holding(append(settings, "setup.py", "requirements.txt")...)
	modules := p.testModules()
	isTest := func(file string) bool { return namedForPytest(file) || slices.Contains(modules, file) }
	dirs := slices.Compact(append([]string{"."}, slices.DeleteFunc(slices.Clone(manifests), isTestFolder)...))
	tested, narrowed := p.owners(dirs, isTest), map[string]bool{}
	if !slices.Contains(manifests, ".") {
		// With no manifest, a name such as test_release.py may be a mere script.
		tested["."] = tested["."] && slices.ContainsFunc(p.Files, func(file string) bool { return isTest(file) && p.definesTests(file) })
	}
	for _, dir := range dirs {
		if !tested[dir] || slices.ContainsFunc(p.taken, func(s config.Suite) bool {
			return s.Runner == "django" && (Within(s.Dir, dir) || Within(dir, s.Dir) && p.onlyIn(s.Dir, isTest))
		}) || slices.ContainsFunc(suites, func(outer config.Suite) bool { return Within(outer.Dir, dir) && !narrowed[outer.Dir] }) {
			continue
		}
		suite := config.Suite{Runner: "pytest", Dir: dir}
		if names := namesWithin(dir, modules); len(names) > 0 && !sets(dir, "python_files") {
			suite.Env = map[string]string{"PYTEST_ADDOPTS": "-o 'python_files=test_*.py *_test.py " + strings.Join(names, " ") + "'"}
		}
		suites = append(suites, suite)
		narrowed[dir] = len(tested) > 1 && sets(dir, "testpaths")
	}
	return suites
}

// namedForPytest matches the names that pytest finds by default.
func namedForPytest(file string) bool {
	return path.Ext(file) == ".py" && project.NamedAsTest(file) && !strings.HasSuffix(file, "_spec.py")
}

// namedForUnittest matches the names that unittest finds, and pytest only when told.
func namedForUnittest(file string) bool {
	return path.Base(file) == "tests.py" || path.Base(file) == "test.py"
}

func (p Project) definesTests(file string) bool {
	return strings.Contains(p.text(file), "def test")
}

// testModules lists the files named for unittest that plainly hold tests. Scripts
// and libraries have such names too, and Django's tests need Django's runner.
func (p Project) testModules() (modules []string) {
	const signs = `(?m)unittest\.\w*TestCase|^from unittest import .*TestCase|^(import|from) pytest\b|^(async )?def test_\w+\(\)`
	for _, file := range p.Files {
		if namedForUnittest(file) && p.definesTests(file) && regexp.MustCompile(signs).MatchString(p.text(file)) {
			modules = append(modules, file)
		}
	}
	return modules
}

// namesWithin returns the distinct base names of the files under dir, sorted.
func namesWithin(dir string, files []string) (names []string) {
	for _, file := range files {
		if Within(dir, file) {
			names = append(names, path.Base(file))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// onlyIn reports whether every matching file lies in a folder.
func (p Project) onlyIn(dir string, matches func(string) bool) bool {
	return !slices.ContainsFunc(p.Files, func(file string) bool { return matches(file) && !Within(dir, file) })
}
