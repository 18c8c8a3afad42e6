package locked

import (
	"path"
	"strings"

	"pear/internal/syntax"
)

var (
	testFolder = lazy(`(^|/)(tests?|e2e|testdata|test[-_]data|__(tests?|snapshots|mocks|fixtures)__)/`)
	specFolder = lazy(`(^|/)specs?/`)
	testName   = lazy(`(_test\.go|[._-](test|spec)\.[cm]?[jt]sx?|\.test-d\.ts|_(test|spec)\.(py|rb|exs|c|cc|cpp|sh)|_tests?\.rs|\.(snap|golden|ambr|bats)|[jt]sx?\.snapshot)$` +
		`|^(test_.*\.py|tests\.(py|rs)|test(-.*)?\.[cm]?js|test\.[cm]?ts|\.env\.test)$`)
	// loadedName matches what a runner loads for every test near it, unasked.
	loadedName = lazy(`^(conftest\.py|((vitest|jest|mocha|tests?)[._-]?[sS]etup|setup[._-]?([tT]ests?|[jJ]est|[vV]itest))\.[cm]?[jt]sx?)$`)
	dataFolder = lazy(`(^|/)(testdata|test[-_]data|__snapshots__|snapshots|golden)/`)
	incidental = lazy(`(?i)^(readme|licen[cs]e|changelog|contributing|agents|claude)(\.(md|rst|txt))?$` +
		`|^\.(git|eslint|prettier|editorconfig|ds_store)|^requirements.*\.(txt|in)$|\.(pyc|lock|d\.ts)$|^(package-lock\.json|go\.sum)$`)
	benchmarkName = lazy(`\.bench(mark)?\.[cm]?[jt]sx?$`)
	foreign       = lazy(`(^|/)(node_modules|vendor|site-packages|__pycache__)/`)
	manifest      = lazy(`^(go\.sum|requirements.*\.txt|setup\.py|pnpm-workspace\.yaml|\.?babel(rc|\.config\..*)|settings\.gradle(\.kts)?)$`)
)

// IsTest reports whether a path from the root names a test, a test's helper or test data.
func IsTest(name string) bool {
	base := path.Base(name)
	switch {
	case isForeign(name), benchmarkName.matches(name), incidental.matches(base) && !dataFolder.matches(name):
		return false
	case path.Ext(name) == ".md" && strings.HasPrefix(path.Base(path.Dir(name)), "test") && !dataFolder.matches(name):
		return false
	case testName.matches(base), loadedName.matches(base), name == "test.py": // Further down, it is often a library's test client.
		return true
	case family(name) == syntax.Java && strings.Contains(name, "src/main/"):
		return false
	case specFolder.matches(name) && (family(name) == syntax.JavaScript || path.Ext(name) == ".rb"):
		return true
	}
	return testFolder.matches(name) && (dataFolder.matches(name) || !IsSetting(name))
}

// IsSetting reports whether a path from the root names a manifest or a runner's settings.
func IsSetting(name string) bool {
	if isForeign(name) || dataFolder.matches(name) {
		return false
	}
	return formatOf(name) != nil || manifest.matches(path.Base(name))
}

// isTestCode reports test files that are run, unlike code that is only a test's input.
func isTestCode(name string) bool {
	return IsTest(name) && family(name) != "" && !dataFolder.matches(name)
}

func isLoaded(name string) bool {
	return loadedName.matches(path.Base(name)) || path.Base(name) == "__init__.py"
}

// isForeign reports the files of dependencies, and what tools leave behind.
func isForeign(name string) bool { return foreign.matches(name) }

// family returns a file's language, with JavaScript standing for its dialects.
func family(name string) syntax.Language { return syntax.LanguageOf(name).Family() }

// testPathspecs covers every test, so that git need not search the rest.
func testPathspecs() []string { return []string{":(icase)*test*", "*spec*", "*e2e/*", "*__mocks__/*"} }

func literal(name string) string { return ":(literal)" + name }

func within(dir, name string) bool { return dir == "." || strings.HasPrefix(name, dir+"/") }
