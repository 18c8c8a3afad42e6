package locked

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"pear/internal/project"
	"pear/internal/syntax"
)

var (
	// loading matches a setting that names code for a runner to load, and captures its value.
	loading         = lazy(`(\bsetupFiles\w*|global(?:Setup|Teardown)|test(?:Environment|Runner|ResultsProcessor|Sequencer)|\bpreset|\brequire|\bfile|\bfrom|--import)["']?\s*[:=( ]\s*(\[[^\]]*\]|\S+)`)
	interpreterHook = lazy(`(^|/)((site|user)customize(\.py|/__init__\.py))$|^(src/|tests?/)?(_?pytest|unittest|pluggy)(\.py|/__(init|main)__\.py)$`)
)

// mayLoad finds, more loosely and faster than loading, the settings files that are worth reading.
const mayLoad = `setupFiles|global(Setup|Teardown)|test(Env|Run|Res|Seq)|preset|require|--import|file"?:|from ["']\.`

// loadedBySettings returns the scripts that a runner's settings have it load.
func (c *comparison) loadedBySettings(sources []string) map[string]bool {
	scripts := slices.DeleteFunc(slices.Clone(sources), func(source string) bool { return family(source) != syntax.JavaScript })
	loaded := map[string]bool{}
	for _, name := range c.base.grep(mayLoad, settingsAbove(scripts)...) {
		for _, match := range loading().FindAllStringSubmatch(c.base.text(name), -1) {
			if isAboutProduct(path.Base(name), match[1], match[0]) {
				continue
			}
			for _, script := range scripts {
				relative := strings.TrimSuffix(strings.TrimPrefix(script, path.Dir(name)+"/"), path.Ext(script))
				if regexp.MustCompile(`(^|["'/\s])` + regexp.QuoteMeta(relative) + `(\.\w+)?(["'\s]|$)`).MatchString(match[2]) {
					loaded[script] = true
				}
			}
		}
	}
	return loaded
}

// isAboutProduct reports what a package exports, and what a build imports.
func isAboutProduct(file, key, setting string) bool {
	return file == "package.json" && strings.HasPrefix(setting, `require"`) && !strings.Contains(setting, "[") ||
		strings.HasPrefix(file, "vite.") && (key == "from" || key == "require")
}

// settingsAbove spells out where some scripts' settings could be, since with
// wildcards git would walk the whole tree.
func settingsAbove(scripts []string) []string {
	dirs := map[string]bool{}
	for _, dir := range scripts {
		for dir != "." {
			dir = path.Dir(dir)
			dirs[dir] = true
		}
	}
	var pathspecs []string
	for dir := range dirs {
		pathspecs = append(pathspecs, literal(path.Join(dir, "package.json")))
		for _, base := range []string{"jest.config", "vite.config", "vitest.config", ".mocharc"} {
			for _, extension := range []string{".js", ".cjs", ".mjs", ".ts", ".mts", ".json", ".yml", ".yaml"} {
				pathspecs = append(pathspecs, literal(path.Join(dir, base+extension)))
			}
		}
	}
	return pathspecs
}

// findStandIns reports new files that a runner loads in place of, or ahead of, what the tests ask for.
func (c *comparison) findStandIns() {
	for _, f := range c.files {
		if f.Old.Exists() || project.InDataFolder(f.Path) {
			continue
		}
		_, mocked, isMock := strings.Cut("/"+f.Path, "/__mocks__/")
		switch {
		case isMock && c.base.testsSay(`(from|require\(|import\() ?["']`+regexp.QuoteMeta(strings.TrimSuffix(mocked, path.Ext(mocked)))+`["']`):
			f.note(Governs, 0, "the new mock stands in for a module that the existing tests import")
		case interpreterHook.matches(f.Path) && c.base.hasTests(".", syntax.Python):
			f.note(Governs, 0, "Python loads the new file ahead of the test runner, or in its place")
		}
	}
}

func isVendoredGo(name string) bool {
	return family(name) == syntax.Go && strings.Contains("/"+name, "/vendor/")
}

// compareVendored reports a vendored package that tests import, if it changed while no go.mod did.
func (c *comparison) compareVendored() {
	if slices.ContainsFunc(c.files, func(f *file) bool { return path.Base(f.Path) == "go.mod" }) {
		return
	}
	for _, f := range c.files {
		_, library, _ := strings.Cut("/"+path.Dir(f.Path), "/vendor/")
		if isVendoredGo(f.Path) && c.base.testsSay(`"`+regexp.QuoteMeta(library)+`"`) {
			f.note(Governs, 0, "the tests' library "+library+" was changed, though its version was not")
		}
	}
}
