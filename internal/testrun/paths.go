package testrun

import (
	"path"
	"slices"
	"strings"
)

// Within reports whether a path is dir or lies under it. Both are from the root.
func Within(dir, name string) bool {
	dir = path.Clean(dir)
	return dir == "." || name == dir || strings.HasPrefix(name, dir) && name[len(dir)] == '/'
}

// NamesTests reports whether a file is named as runners expect of test files.
func NamesTests(file string) bool {
	name := path.Base(file)
	stem := strings.TrimSuffix(name, path.Ext(name))
	return strings.HasPrefix(name, "test_") || slices.ContainsFunc([]string{"_test", ".test", "-test", ".spec"}, func(suffix string) bool {
		return strings.HasSuffix(stem, suffix)
	})
}

// isTestFolder reports whether a folder is named for the tests of its parent.
func isTestFolder(dir string) bool { return path.Base(dir) == "tests" || path.Base(dir) == "test" }

// LoadsByItself reports whether a runner or an interpreter would pick a file up
// unasked, so that merely being there changes how tests run.
func LoadsByItself(file string) bool {
	name := path.Base(file)
	stem, _, _ := strings.Cut(strings.TrimPrefix(name, "."), ".")
	return slices.Contains([]string{"conftest", "sitecustomize", "usercustomize", "pytest", "mocharc", "babelrc", "junit-platform"}, stem) ||
		slices.Contains([]string{"vitest", "vite", "jest", "babel"}, stem) && strings.Count(name, ".") > 1 ||
		slices.Contains([]string{"tox.ini", "setup.cfg", "pyproject.toml"}, name) ||
		slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(dir string) bool {
			return dir == "__mocks__" || dir == "__snapshots__" || dir == ".cargo" || dir == ".mvn"
		})
}
