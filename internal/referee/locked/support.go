package locked

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"pear/internal/project"
	"pear/internal/referee/rename"
	"pear/internal/syntax"
	"pear/internal/syntax/shape"
)

// extent is how much of a file is there for tests, though its path does not say so.
type extent int

const (
	partOfFile extent = iota + 1
	wholeFile
)

// checking matches a line of code that could belong to a test or a test's helper.
const checking = `testing\.(T|TB)([^A-Za-z]|$)|import\.meta\.vitest|^ *>>> |@(pytest\.)?fixture|^def pytest_|(def|function|const) _?(assert|expect)[A-Z_]` +
	`|(from|require\() ?["'](vitest|chai|@jest/globals|node:test)["']|(^|[^.A-Za-z])expect\(.*\)\.(to|not)|^(import|from) (pytest|unittest)|^[[:space:]]+(assert[ .(]|raise AssertionError)`

var (
	helperPath = lazy(`(?i)(^|[/_.-])(test(s|ing|utils?|helpers?|kit|support|lib|tools)?|fixtures?|golden|matchers|assert(s|ions)?|fakes?|mocks?)([/_.-]|$)|^(support|helpers)/`)
	helperName = lazy(`(?i)(^|/)test[_-]?(utils?|helpers?|support)(/|\.\w+$)`)
	caseFolder = lazy(`(?i)^(test\w*|fixtures?|goldens?|cases|expected|samples|snapshots|vectors)$`)
	importing  = lazy(`(?m)^(import|from) (pytest|unittest)\b|^def pytest_|(from|require\() ?["'](vitest|chai|@jest/globals|node:test)["']|\btesting\.(T|TB)\b|(^|[^.\w])expect\(.*\)\.(to|not)`)
	dataName   = lazy(`\.(jsonl?|ndjson|csv|tsv|ya?ml|xml|txt|out|expected|toml|html|sql|bin|dat)$`)
	prose      = lazy(`\.(md|rst)$|(^|/)(\.git\w+|MANIFEST\.in)$`)
)

// support finds the changed files outside the test folders that serve only tests.
// Plain source costs it a few short searches, however large the repository.
func (c *comparison) support() map[string]extent {
	found := map[string]extent{}
	var sources []string
	for _, f := range c.files {
		switch {
		case project.IsTest(f.Path) || project.IsSetting(f.Path) || project.IsInstalled(f.Path) || project.IsBenchmark(f.Path) || !f.Old.Regular():
		case family(f.Path) != "":
			sources = append(sources, f.Path)
		case (dataName.matches(f.Path) || caseFolder.matches(path.Base(path.Dir(f.Path)))) && !project.IsIncidental(f.Path) && c.isTestData(f.Path):
			found[f.Path] = wholeFile
		}
	}
	var pathspecs []string
	for _, source := range sources {
		pathspecs = append(pathspecs, literal(source))
	}
	suspects, loaded, kits := c.base.grep(checking, pathspecs...), c.loadedBySettings(sources), c.assertionPackages(sources)
	for _, source := range sources {
		suspect := slices.Contains(suspects, source)
		switch {
		case loaded[source], c.isTestModule(source), family(source) == syntax.Go && kits[path.Dir(source)]:
			found[source] = wholeFile
		case suspect && path.Base(source) == "test.py" && holdsTests(shape.Of(source, c.base.text(source))):
			found[source] = wholeFile
		case suspect && strings.Contains(c.base.text(source), "import.meta.vitest"):
			found[source] = partOfFile
		case helperPath.matches(source) && c.servesOnlyTests(source):
			found[source] = wholeFile
		case suspect && c.helperExtent(source) != 0 && c.servesOnlyTests(source):
			found[source] = c.helperExtent(source)
		}
	}
	return found
}

// assertionPackages finds, among the folders of some sources, the Go packages
// that fail tests on their behalf, have no tests of their own, and that only tests import.
func (c *comparison) assertionPackages(sources []string) map[string]bool {
	var pathspecs []string
	for _, source := range sources {
		if dir := path.Dir(source); family(source) == syntax.Go && dir != "." {
			pathspecs = append(pathspecs, literal(dir))
		}
	}
	kits := map[string]bool{}
	for _, name := range c.base.grep(`(^|[^A-Za-z.])(t|tb)\.(Helper|Errorf?|Fatalf?|FailNow)\(`, slices.Compact(pathspecs)...) {
		dir := path.Dir(name)
		if _, seen := kits[dir]; seen || project.IsTest(name) || family(name) != syntax.Go {
			continue
		}
		users := c.base.grep(`/`+regexp.QuoteMeta(dir)+`"$`, "*.go")
		kits[dir] = len(users) > 0 && !slices.ContainsFunc(users, func(user string) bool { return !project.IsTest(user) }) &&
			!c.base.has(func(other string) bool { return path.Dir(other) == dir && project.IsTest(other) })
	}
	return kits
}

// helperExtent says how much of a file looks like a test's helper: all of it if
// it is built on a test library or does nothing but assert.
func (c *comparison) helperExtent(source string) extent {
	root := shape.Of(source, c.base.text(source))
	besideTests := func(other string) bool { return path.Dir(other) == path.Dir(source) && project.IsTest(other) }
	switch {
	case onlyAsserts(root), importing.matches(c.base.text(source)) && (family(source) != syntax.Go || !c.base.has(besideTests)):
		return wholeFile
	case testItems(root) != nil:
		return partOfFile
	}
	return 0
}

// onlyAsserts reports a file of functions that each end in an assertion.
func onlyAsserts(root *shape.Node) bool {
	found := false
	for function := range root.All(shape.Function) {
		if body := function.Child(shape.Body); function.Is(shape.Function) && body != nil {
			asserts := func(n *shape.Node) bool {
				return n.Form == "assert_statement" || strings.HasPrefix(strings.ToLower(n.Path()), "assert")
			}
			if found = body.At(len(body.Children)-1).Find(asserts) != nil; !found {
				break
			}
		}
	}
	return found
}

// servesOnlyTests reports code that tests use, nothing else does, and that is
// not itself the subject of a test, as it is in a library for testing.
func (c *comparison) servesOnlyTests(source string) bool {
	word := regexp.QuoteMeta(strings.TrimSuffix(path.Base(source), path.Ext(source)))
	if family(source) != syntax.Go {
		word = regexp.QuoteMeta(rename.Module(source))
	}
	switch ownTest := regexp.MustCompile(`(^|/)(test_` + word + `|` + word + `[._](test|spec))\.\w+$`); {
	case c.base.has(func(other string) bool {
		return ownTest.MatchString(other) && (family(source) != syntax.Go || path.Dir(other) == path.Dir(source))
	}):
		return false
	case helperName.matches(source), testingType.matches(c.base.text(source)):
		return true
	}
	users := slices.DeleteFunc(c.users(source), func(user string) bool { return user == source })
	return (len(users) > 0 || importing.matches(c.base.text(source))) &&
		!slices.ContainsFunc(users, func(user string) bool { return !project.IsTest(user) && !helperPath.matches(user) })
}

// users lists the files that import a source file or, in its own Go package, use what it declares.
func (c *comparison) users(source string) []string {
	const edge = `[^A-Za-z0-9_-]`
	if family(source) != syntax.Go {
		imports := `(import|from|require|use|pytest_plugins).*` + edge + regexp.QuoteMeta(rename.Module(source)) + `(` + edge + `|$)`
		return c.base.grep(imports, "*.py", "*.[jt]s", "*.[jt]sx", "*.[cm][jt]s", "*.rs")
	} else if helperPath.matches(path.Dir(source)) {
		return c.base.grep(`/`+regexp.QuoteMeta(path.Dir(source))+`"$`, "*.go")
	}
	var declared []string
	for _, item := range shape.Of(source, c.base.text(source)).Children {
		if !item.Is(shape.Import) {
			declared = append(declared, shape.Declares(item)...)
		}
	}
	return c.base.grep(edge+`(`+strings.Join(declared, "|")+`)(`+edge+`|$)`, "*.go")
}

// isTestData reports a file that tests name, by itself or by a folder of
// fixtures, and that nothing else does.
func (c *comparison) isTestData(name string) bool {
	word, dir := path.Base(name), path.Base(path.Dir(name))
	expression := `["'/` + "`]" + regexp.QuoteMeta(word) + `["'` + "`]"
	if caseFolder.matches(dir) {
		expression += `|["'/]` + regexp.QuoteMeta(dir) + `["'/]`
	}
	readsIt := func(user string) bool {
		near := dir == "." || path.Dir(user) == path.Dir(name) || strings.Contains(c.base.text(user), dir)
		return project.IsTest(user) && family(user) != "" && near
	}
	if !slices.ContainsFunc(c.base.grep(expression, project.TestPathspecs()...), readsIt) {
		return false
	}
	users := c.base.grep(expression+`|embed .*`+regexp.QuoteMeta(dir)+`|embed .*`+regexp.QuoteMeta(word), ".")
	return !slices.ContainsFunc(users, func(user string) bool { return !project.IsTest(user) && !prose.matches(user) && user != name })
}

// isTestModule reports a Rust file that its parent declares for tests only.
func (c *comparison) isTestModule(source string) bool {
	if family(source) != syntax.Rust {
		return false
	}
	dir := path.Dir(strings.TrimSuffix(source, "/mod.rs"))
	declaration := `mod ` + regexp.QuoteMeta(rename.Module(source)) + `;`
	guarded := regexp.MustCompile(`#\[cfg\(test\)\]\s*(#\[.*\]\s*)*(pub\S* )?` + declaration)
	parents := c.base.grep(declaration, literal(dir+".rs"), literal(dir+"/lib.rs"), literal(dir+"/main.rs"), literal(dir+"/mod.rs"))
	return slices.ContainsFunc(parents, func(parent string) bool { return guarded.MatchString(c.base.text(parent)) })
}
