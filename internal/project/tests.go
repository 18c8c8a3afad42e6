package project

import (
	"path"
	"strings"

	"pear/internal/syntax"
)

var (
	// testName matches the names that say, wherever the file lies, that it holds tests.
	testName = lazy(`^test_.*\.py$|_test\.go$|[._-](test|spec)\.[cm]?[jt]sx?$|_tests?\.rs$|\.bats$` +
		`|_(test|spec)\.(py|rb|exs|c|cc|cpp|cxx|sh|dart|lua|zig|cr|clj[cs]?|pl|php|ml|jl|nim|odin|gleam)$|\.test\.sh$|\.Tests\.ps1$`)
	// bareTestName matches the other names that runners look for. Scripts and helpers have them too.
	bareTestName = lazy(`^(tests\.(py|rs)|test(-.*)?\.[cm]?js|test\.[cm]?ts)$`)
	// testByPlace matches the paths that hold tests only because of their folder: src/SpeedTest.cs holds none.
	testByPlace = lazy(`(^|[/._-])[tT]ests?/` + testClass + `|[a-z]Tests?/` + testClass +
		`|(^|/)tests?/(.*/)?(test[_-][^/]*\.(rb|c|cc|cpp|cxx|sh|lua|[rR])|[^/]*_(tests|SUITE)\.erl)$` +
		`|(^|/)(tests/[^/]*\.rs|__tests__/[^/]*\.[cm]?[jt]sx?|t/[^/]*\.t)$`)
	// helperName matches what holds no tests, though its name or its folder suggests that it does.
	helperName = lazy(`(?i)^(test[_-]?)?(helpers?|utils?|common|support|set-?up|mod|fixtures?|mocks?)\.([cm]?[jt]sx?|rs|rb|c|cc|cpp|sh|lua)$` +
		`|^export_test\.go$|^(abstract\w*|base)tests?\.\w+$`)

	// looseTestName matches, in any language, names that are usual for tests and not unusual for scripts.
	looseTestName = lazy(`^test_|[._-](test|spec)\.\w+$`)
	// scriptTest matches where JavaScript's runners look when nothing tells them.
	scriptTest = lazy(`(^|/)((tests?|__tests__)/|test\.[^/]*$)`)

	testFolder  = lazy(`(^|/)(tests?|e2e|testdata|test[-_]data|__tests?|__(tests?|snapshots|mocks|fixtures)__)/`)
	specFolder  = lazy(`(^|/)specs?/`)
	dataFolder  = lazy(`(^|/)(testdata|test[-_]data|__snapshots__|snapshots|golden)/`)
	supportName = lazy(`\.(snap|golden|ambr|test-d\.ts)$|[jt]sx?\.snapshot$|^\.env\.test$`)
	setUpName   = lazy(`^(conftest\.py|((vitest|jest|mocha|tests?)[._-]?[sS]etup|setup[._-]?([tT]ests?|[jJ]est|[vV]itest))\.[cm]?[jt]sx?)$`)

	benchmarkName  = lazy(`\.bench(mark)?\.[cm]?[jt]sx?$`)
	incidentalName = lazy(`(?i)^(readme|licen[cs]e|changelog|contributing|agents|claude)(\.(md|rst|txt))?$` +
		`|^\.(git|eslint|prettier|editorconfig|ds_store)|^requirements.*\.(txt|in)$|\.(pyc|lock|d\.ts)$|^(package-lock\.json|go\.sum)$`)
)

const testClass = `(.*/)?[^/]*(Tests?|Spec|IT)\.(java|kt|scala|groovy|cs|fs|vb|swift|php|hs)$`

// servesTests reports tests, and their helpers and data.
func servesTests(name string) bool {
	base := path.Base(name)
	switch {
	case IsBenchmark(name), IsIncidental(name):
		return false
	case NamedAsTest(name), hasBareTestName(name), IsSetUp(name), supportName().MatchString(base):
		return true
	case syntax.LanguageOf(name) == syntax.Java && strings.Contains(name, "src/main/"):
		return false
	}
	return InTestFolder(name) || testByPlace().MatchString(name)
}

// namesItsTests tells, among the files that serve tests, those that hold some.
func namesItsTests(name string) bool {
	if IsSetUp(name) || helperName().MatchString(path.Base(name)) {
		return false
	}
	return NamedAsTest(name) || hasBareTestName(name) || testByPlace().MatchString(name)
}

// NamedAsTest reports whether a file's own name marks it as a test, wherever it lies.
func NamedAsTest(name string) bool { return testName().MatchString(path.Base(name)) }

// SuggestsTests reports a file whose path hints that its project has tests, even if it is too weak a hint to lock the file.
func SuggestsTests(name string) bool {
	return IsTest(name) || looseTestName().MatchString(path.Base(name))
}

// IsScriptTest reports JavaScript or TypeScript that a runner with no settings would take for a test.
func IsScriptTest(name string) bool {
	if !syntax.LanguageOf(name).Script() {
		return false
	}
	return looseTestName().MatchString(path.Base(name)) || scriptTest().MatchString(name)
}

// hasBareTestName takes test.py only at the root. Further down, it is often a library's test client.
func hasBareTestName(name string) bool {
	return name == "test.py" || bareTestName().MatchString(path.Base(name))
}

// InTestFolder reports a file that lies, however deep, in a folder that is named for tests.
func InTestFolder(name string) bool {
	if testFolder().MatchString(name) {
		return true
	}
	// Elsewhere a spec is a document.
	hasSpecs := syntax.LanguageOf(name).Script() || path.Ext(name) == ".rb"
	return hasSpecs && specFolder().MatchString(name)
}

// InDataFolder reports a file that is only data, even if it looks like code or a manifest.
func InDataFolder(name string) bool { return dataFolder().MatchString(name) }

// IsSetUp reports code that a runner loads, unasked, for every test near it.
func IsSetUp(name string) bool { return setUpName().MatchString(path.Base(name)) }

// IsBenchmark reports a file that times code, and checks nothing.
func IsBenchmark(name string) bool { return benchmarkName().MatchString(name) }

// IsIncidental reports a file that may lie among tests without being part of them, such as a README.
func IsIncidental(name string) bool {
	if InDataFolder(name) {
		return false
	}
	if path.Ext(name) == ".md" && strings.HasPrefix(path.Base(path.Dir(name)), "test") {
		return true
	}
	return incidentalName().MatchString(path.Base(name))
}

// TestPathspecs are git pathspecs that cover the tests, so that git need not search the rest.
func TestPathspecs() []string { return []string{":(icase)*test*", "*spec*", "*e2e/*", "*__mocks__/*"} }
