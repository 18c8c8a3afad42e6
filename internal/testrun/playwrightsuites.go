package testrun

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pear/internal/config"
	"pear/internal/project"
	"pear/internal/text"
)

const playwrightSettings = `playwright([.-][\w.-]+)?\.config\.[cm]?[jt]s`

var (
	playwrightFile = regexp.MustCompile(`^` + playwrightSettings + `$`)
	// detectedCommand matches the commands that detectPlaywright gives.
	detectedCommand = regexp.MustCompile(`^(playwright test|(npm|yarn) run )`)

	startsPlaywright = regexp.MustCompile(`\bplaywright test\b`)
	namesSettings    = regexp.MustCompile(`\s(?:-c|--config)[= ]+["']?([^\s"']+)`)
	// notForPear matches a script that is for a person to watch, runs no tests, or runs others too.
	notForPear = regexp.MustCompile(`\s(--(ui|headed|debug|list|update-snapshots|shard|last-failed|only-changed)|-u)\b` +
		`|PWDEBUG|playwright install|\b(docker|vitest|jest|mocha|ava)\b|--test\b|\b(run|yarn|pnpm) test`)
	// usualScript matches the names of scripts that run the whole suite in the ordinary way.
	usualScript = regexp.MustCompile(`^((tests?[:-])?(e2e|playwright|pw|browser|integration|acceptance)([:-](tests?|run|ci))?|test)$`)
)

// detectPlaywright makes a suite of each settings file. It replaces those that were read from
// a test script, so that a suite is the same whether or not `npm test` starts it.
func detectPlaywright(p Project) (suites []config.Suite) {
	packages := p.holding("package.json")
	for _, file := range p.Files {
		if !IsBrowserSettings(file) || project.InDataFolder(file) {
			continue
		}
		dir := path.Dir(file)
		for _, outer := range packages {
			if Within(outer, file) {
				dir = outer
			}
		}
		// The application that it tests may lie anywhere.
		suite := config.Suite{Runner: playwright, Dir: dir, Paths: []string{"**"}}
		settings := strings.TrimPrefix(file, dir+"/")
		switch script := playwrightScript(p, dir, settings); {
		case script != "":
			suite.Command = p.runScript(script)
		case !isUsualSettings(settings): // It may be for production, or a part of other settings.
			continue
		case path.Dir(settings) != ".":
			suite.Command = "playwright test --config " + text.ShellQuote(settings)
		}
		// A folder may have its settings with two endings, of which Playwright reads one.
		same := func(other config.Suite) bool { return other.Dir == suite.Dir && other.Command == suite.Command }
		if !slices.ContainsFunc(suites, same) {
			suites = append(suites, suite)
		}
	}
	return suites
}

func isUsualSettings(file string) bool {
	return strings.HasPrefix(path.Base(file), "playwright.config.")
}

// playwrightScript names the package's script that runs the tests of some settings, or returns "".
// The script may build first, load variables, or choose projects.
func playwrightScript(p Project, dir, settings string) string {
	var names []string
	for name, script := range gjson.Get(p.text(path.Join(dir, "package.json")), "scripts").Map() {
		fits := startsPlaywright.MatchString(script.Str) && !notForPear.MatchString(script.Str)
		if fits && usualScript.MatchString(name) && usesSettings(script.Str, settings) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	// One for CI often counts on an earlier job's build, and `test` may do more than this.
	rank := func(name string) int { return 2*strings.Count(name+" ", "ci ") + strings.Count(" "+name+" ", " test ") }
	return slices.MinFunc(names, func(a, b string) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a, b)) })
}

func usesSettings(script, settings string) bool {
	named := "."
	if match := namesSettings.FindStringSubmatch(script[startsPlaywright.FindStringIndex(script)[0]:]); match != nil {
		named = path.Clean(match[1])
	}
	return named == settings || named == path.Dir(settings) && isUsualSettings(settings)
}

// withOnePlaywright leaves out the suites that were read from a test script, where detectPlaywright has found one.
func withOnePlaywright(suites []config.Suite) []config.Suite {
	bySettings := func(suite config.Suite) bool { return InBrowser(suite) && suite.Paths != nil }
	return slices.DeleteFunc(slices.Clone(suites), func(suite config.Suite) bool {
		if !InBrowser(suite) || bySettings(suite) {
			return false
		}
		return slices.ContainsFunc(suites, func(other config.Suite) bool { return bySettings(other) && Within(suite.Dir, other.Dir) })
	})
}
