package locked

import (
	"path"
	"regexp"
	"slices"
	"strings"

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
const checking = `testing\.(T|TB)([^A-Za-z]|$)|import\.meta\.vitest|^ *>>> |@(pytest\.)?fixture|(def|function|const) _?(assert|expect)[A-Z_]` +
	`|(from|require\() ?["'](vitest|chai|@jest/globals|node:test)["']|(^|[^.A-Za-z])expect\(.*\)\.(to|not)|^(import|from) (pytest|unittest)|^\s+(assert[ .(]|raise AssertionError)`

var (
	helperPath = regexp.MustCompile(`(?i)(^|[/_.-])(test(s|ing|utils?|helpers?|kit|support|lib|tools)?|fixtures?|golden|matchers|assert(s|ions)?|fakes?|mocks?)([/_.-]|$)|^(support|helpers)/`)
	helperName = regexp.MustCompile(`(?i)(^|/)test[_-]?(utils?|helpers?|support)(/|\.\w+$)`)
	caseFolder = regexp.MustCompile(`(?i)^(test\w*|fixtures?|goldens?|cases|expected|samples|snapshots|vectors)$`)
	importing  = regexp.MustCompile(`(?m)^(import|from) (pytest|unittest)\b|(from|require\() ?["'](vitest|chai|@jest/globals|node:test)["']|\btesting\.(T|TB)\b|(^|[^.\w])expect\(.*\)\.(to|not)`)
	dataName   = regexp.MustCompile(`\.(jsonl?|ndjson|csv|tsv|ya?ml|xml|txt|out|expected|toml|html|sql|bin|dat)$`)
	prose      = regexp.MustCompile(`\.(md|rst)$|(^|/)(\.git\w+|MANIFEST\.in)$`)
	// loading matches the settings that name code for a runner to load.
	loading = regexp.MustCompile(`\b(setupFiles\w*|global(Setup|Teardown)|test(Environment|Runner|ResultsProcessor|Sequencer)|preset|require|file|from|import)["']?\s*[:=( ]\s*(\[[^\]]*\]|\S+)`)
)

// support finds the changed files outside the test folders that serve only tests.
// Plain source costs it two short searches, however large the repository.
func (c *comparison) support() map[string]extent {
	found := map[string]extent{}
	var sources []string
	for _, f := range c.files {
		switch {
		case IsTest(f.Path) || IsSetting(f.Path) || !f.Old.Regular():
		case family(f.Path) != "":
			sources = append(sources, f.Path)
		case (dataName.MatchString(f.Path) || caseFolder.MatchString(path.Base(path.Dir(f.Path)))) && !incidental.MatchString(path.Base(f.Path)) && c.isTestData(f.Path):
			found[f.Path] = wholeFile
		}
	}
	var pathspecs []string
	for _, source := range sources {
		pathspecs = append(pathspecs, literal(source))
	}
	suspects, loaded := c.base.grep(checking, pathspecs...), c.loadedBySettings(sources)
	for _, source := range sources {
		suspect := slices.Contains(suspects, source)
		switch {
		case loaded[source], c.isTestModule(source):
			found[source] = wholeFile
		case suspect && strings.Contains(c.base.text(source), "import.meta.vitest"):
			found[source] = partOfFile
		case helperPath.MatchString(source) && c.servesOnlyTests(source):
			found[source] = wholeFile
		case suspect && c.helperExtent(source) != 0 && c.servesOnlyTests(source):
			found[source] = c.helperExtent(source)
		}
	}
	return found
}

// helperExtent says how much of a file looks like a test's helper: all of it if
// it is built on a test library or does nothing but assert.
func (c *comparison) helperExtent(source string) extent {
	root := c.base.shape(source)
	besideTests := func(other string) bool { return path.Dir(other) == path.Dir(source) && IsTest(other) }
	switch {
	case onlyAsserts(root), importing.MatchString(c.base.text(source)) && (family(source) != syntax.Go || !c.base.has(besideTests)):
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
	word := stem(source)
	if family(source) == syntax.Go {
		ownTest := strings.TrimSuffix(source, ".go") + "_test.go"
		if c.base.has(func(other string) bool { return other == ownTest }) {
			return false
		} else if testingType.MatchString(c.base.text(source)) {
			return true
		}
		users := c.base.grep(`/`+regexp.QuoteMeta(path.Dir(source))+`"$`, "*.go")
		return len(users) > 0 && !slices.ContainsFunc(users, func(user string) bool { return !IsTest(user) })
	}
	ownTest := regexp.MustCompile(`(^|/)(test_` + regexp.QuoteMeta(word) + `|` + regexp.QuoteMeta(word) + `[._](test|spec))\.\w+$`)
	if c.base.has(ownTest.MatchString) {
		return false
	} else if helperName.MatchString(source) {
		return true
	}
	users := c.base.grep(`(import|from|require|use|pytest_plugins).*[^A-Za-z0-9_-]`+regexp.QuoteMeta(word)+`([^A-Za-z0-9_-]|$)`, "*.py", "*.[jt]s", "*.[jt]sx", "*.[cm][jt]s", "*.rs")
	return slices.ContainsFunc(users, IsTest) &&
		!slices.ContainsFunc(users, func(user string) bool { return !IsTest(user) && !helperPath.MatchString(user) && user != source })
}

// isTestData reports a file that tests name, by itself or by a folder of
// fixtures, and that nothing else does.
func (c *comparison) isTestData(name string) bool {
	word, dir := path.Base(name), path.Base(path.Dir(name))
	pattern := `["'/` + "`]" + regexp.QuoteMeta(word) + `["'` + "`]"
	if caseFolder.MatchString(dir) {
		pattern += `|["'/]` + regexp.QuoteMeta(dir) + `["'/]`
	}
	readsIt := func(user string) bool {
		near := dir == "." || path.Dir(user) == path.Dir(name) || strings.Contains(c.base.text(user), dir)
		return IsTest(user) && family(user) != "" && near
	}
	if !slices.ContainsFunc(c.base.grep(pattern, testPathspecs()...), readsIt) {
		return false
	}
	users := c.base.grep(pattern+`|embed .*`+regexp.QuoteMeta(dir)+`|embed .*`+regexp.QuoteMeta(word), ".")
	return !slices.ContainsFunc(users, func(user string) bool { return !IsTest(user) && !prose.MatchString(user) && user != name })
}

// isTestModule reports a Rust file that its parent declares for tests only.
func (c *comparison) isTestModule(source string) bool {
	if family(source) != syntax.Rust {
		return false
	}
	dir := path.Dir(strings.TrimSuffix(source, "/mod.rs"))
	declaration := `mod ` + regexp.QuoteMeta(stem(source)) + `;`
	guarded := regexp.MustCompile(`#\[cfg\(test\)\]\s*(#\[.*\]\s*)*(pub\S* )?` + declaration)
	parents := c.base.grep(declaration, literal(dir+".rs"), literal(dir+"/lib.rs"), literal(dir+"/main.rs"), literal(dir+"/mod.rs"))
	return slices.ContainsFunc(parents, func(parent string) bool { return guarded.MatchString(c.base.text(parent)) })
}

// loadedBySettings returns the scripts that a runner's settings have it load.
func (c *comparison) loadedBySettings(sources []string) map[string]bool {
	scripts := slices.DeleteFunc(slices.Clone(sources), func(source string) bool { return family(source) != syntax.JavaScript })
	places := names{}
	for _, script := range scripts {
		for dir := script; dir != "."; {
			dir = path.Dir(dir)
			places.add(path.Join(dir, "jest.config.*"), path.Join(dir, "vite*.config.*"), path.Join(dir, ".mocharc*"), path.Join(dir, "package.json"))
		}
	}
	loaded := map[string]bool{}
	for _, name := range c.base.grep(`setupFiles|global(Setup|Teardown)|test(Env|Run|Res|Seq)|preset|(--|")?require|--import|file"?:|from ["']\.`, places.sorted(":(glob)")...) {
		for _, match := range loading.FindAllStringSubmatch(c.base.text(name), -1) {
			if imports := match[1] == "from" || match[1] == "import"; imports && (strings.Contains(name, "vite.") || strings.Contains(match[0], `":`)) || strings.Contains(match[0], `require":`) && path.Base(name) == "package.json" {
				continue // how the product is built or exported
			}
			for _, script := range scripts {
				relative := strings.TrimSuffix(strings.TrimPrefix(script, path.Dir(name)+"/"), path.Ext(script))
				loaded[script] = loaded[script] || regexp.MustCompile(`(^|["'/\s])`+regexp.QuoteMeta(relative)+`(\.\w+)?(["'\s]|$)`).MatchString(match[len(match)-1])
			}
		}
	}
	return loaded
}

// findStandIns reports new files that a runner loads in place of, or ahead of, what the tests ask for.
func (c *comparison) findStandIns() {
	for _, f := range c.files {
		if f.Old.Exists() || dataFolder.MatchString(f.Path) {
			continue
		}
		_, mocked, isMock := strings.Cut("/"+f.Path, "/__mocks__/")
		switch {
		case isMock && c.base.testsSay(`(from|require\(|import\() ?["']`+regexp.QuoteMeta(strings.TrimSuffix(mocked, path.Ext(mocked)))+`["']`):
			f.violate(0, "", "the new mock stands in for a module that the existing tests import")
		case interpreterHook.MatchString(f.Path) && c.base.hasTests(".", syntax.Python):
			f.violate(0, "", "Python loads the new file ahead of the test runner, or in its place")
		}
	}
}

var interpreterHook = regexp.MustCompile(`(^|/)((site|user)customize(\.py|/__init__\.py))$|^(src/|tests?/)?(_?pytest|unittest|pluggy)(\.py|/__(init|main)__\.py)$`)
