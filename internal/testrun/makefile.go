package testrun

import (
	"path"
	"regexp"
	"slices"

	"pear/internal/config"
	"pear/internal/text"
)

const makeTest = "make test"

var testTarget = regexp.MustCompile(`(?m)^([\w.-]+ +)*test( +[\w.-]+)* *::?([^=]|$)`)

// hasMakeTest reports whether a folder's Makefile has a target called test.
func (p Project) hasMakeTest(dir string) bool {
	return slices.ContainsFunc([]string{"GNUmakefile", "makefile", "Makefile"}, func(name string) bool {
		return testTarget.MatchString(text.Newlines(p.text(path.Join(dir, name))))
	})
}

// makefileAround returns the nearest folder whose `make test` may start a suite, or "".
func (p Project) makefileAround(suite config.Suite) string {
	if runnerOf(suite).starts == nil || InBrowser(suite) {
		return ""
	}
	for dir := suite.Dir; ; dir = path.Dir(dir) {
		if p.hasMakeTest(dir) {
			return dir
		}
		if dir == "." {
			return ""
		}
	}
}

// throughMake hands the suites that have no command to the `make test` around
// them. Those of one language become one suite, so that make runs once for them.
func (p Project) throughMake(found []config.Suite) (suites []config.Suite) {
	for _, suite := range found {
		dir := p.makefileAround(suite)
		if dir == "" || suite.Through != "" || suite.Command != "" {
			suites = append(suites, suite)
			continue
		}
		i := slices.IndexFunc(suites, func(other config.Suite) bool {
			return other.From == dir && runnerOf(other).family() == runnerOf(suite).family()
		})
		if i < 0 {
			suite.Through, suite.From = makeTest, dir
			suites = append(suites, suite)
			continue
		}
		suites[i] = config.Suite{Runner: suites[i].Runner, Dir: dir, Through: makeTest, From: dir, Parts: append(partsOf(suites[i]), suite)}
	}
	return suites
}
