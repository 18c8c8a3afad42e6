package testrun

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pear/internal/config"
	"pear/internal/project"
	"pear/internal/testrun/setting"
)

// detectPackages finds the JavaScript suites. A package with a test command makes one suite
// with the packages inside it, as only a run can tell which of them the command starts.
func detectPackages(p Project) (suites []config.Suite) {
	dirs := slices.Compact(append([]string{"."}, p.holding("package.json")...))
	tested := p.owners(dirs, project.IsScriptTest)
	var found, leaders []config.Suite
	for _, dir := range dirs {
		command := p.testCommand(dir)
		if command != "" && !covered(leaders, dir) {
			leaders = append(leaders, config.Suite{Dir: dir, Through: command})
		}
		if command == "" && covered(found, dir) {
			continue
		}
		if suite := p.packageSuite(dir, tested[dir]); InBrowser(suite) {
			suites = append(suites, suite)
		} else if suite.Runner != "" {
			found = append(found, suite)
		}
	}
	for _, leader := range leaders {
		inside := func(suite config.Suite) bool { return Within(leader.Dir, suite.Dir) }
		parts := slices.DeleteFunc(slices.Clone(found), func(suite config.Suite) bool { return !inside(suite) })
		found = slices.DeleteFunc(found, inside)
		if len(parts) > 0 {
			suites = append(suites, lead(leader, parts))
		}
	}
	return append(found, suites...)
}

// lead makes one suite of a package's command and the suites in its folder.
func lead(leader config.Suite, parts []config.Suite) config.Suite {
	if parts[0].Dir == leader.Dir {
		if len(parts) == 1 {
			return parts[0]
		}
		parts[0].Through = "" // It has run by the time that the part runs alone.
	}
	known := slices.IndexFunc(parts, func(part config.Suite) bool { return part.Runner != "command" })
	leader.Runner, leader.Parts = parts[max(known, 0)].Runner, parts
	return leader
}

// packageSuite returns a package's own suite, which has no runner if there is none.
func (p Project) packageSuite(dir string, tested bool) config.Suite {
	if suite := p.plainSuite(dir); suite.Runner != "" {
		return suite
	}
	suite := config.Suite{Runner: mentionedRunner(p.script(dir, "test")), Dir: dir, Through: p.testCommand(dir)}
	if suite.Runner != "" || !tested {
		return suite
	}
	suite.Runner = cmp.Or(angularIn(p, dir), importedRunner(p, dir), declaredRunner(p, dir), declaredRunner(p, "."), mentionedRunner(p.manifest(dir).Get("scripts").Raw))
	if suite.Runner != "" || suite.Through == "" {
		return suite
	}
	if startsPlaywright.MatchString(p.manifest(dir).Get("scripts").Raw) {
		return config.Suite{} // The tests are for detectPlaywright.
	}
	suite.Runner = "command"
	return suite
}

func (p Project) manifest(dir string) gjson.Result {
	return gjson.Parse(p.text(path.Join(dir, "package.json")))
}

// script returns a package's script. Of two with one name it has the last, as npm does.
func (p Project) script(dir, name string) string {
	script, _ := setting.Scripts(p.text(path.Join(dir, "package.json")))[name].(string)
	return script
}

// testCommand returns the command that people run for a package's tests, or "".
func (p Project) testCommand(dir string) string {
	script := p.script(dir, "test")
	switch {
	case script != "" && !strings.Contains(script, "no test specified"):
		return p.managerOf(dir) + " test"
	case turboTest.MatchString(p.text(path.Join(dir, "turbo.json"))) && isWorkspace(p.text, dir):
		return "turbo run test"
	case p.text(path.Join(dir, "nx.json")) != "":
		return "nx run-many -t test"
	}
	return ""
}

var turboTest = regexp.MustCompile(`"test"\s*:`)

// managerOf returns what runs a package's scripts, by the nearest lock file.
func (p Project) managerOf(dir string) string {
	locks := [][2]string{{"pnpm-lock.yaml", "pnpm"}, {"pnpm-workspace.yaml", "pnpm"}, {"package-lock.json", "npm"}, {"yarn.lock", "yarn"}, {"bun.lock", "bun run"}, {"bun.lockb", "bun run"}}
	for ; ; dir = path.Dir(dir) {
		if name, _, _ := strings.Cut(p.manifest(dir).Get("packageManager").Str, "@"); slices.Contains([]string{"npm", "pnpm", "yarn"}, name) {
			return name
		}
		for _, lock := range locks {
			if slices.Contains(p.Files, path.Join(dir, lock[0])) {
				return lock[1]
			}
		}
		if dir == "." {
			return "npm"
		}
	}
}

// isWorkspace reports whether a package manages the packages inside it.
func isWorkspace(read func(string) string, dir string) bool {
	has := func(name string) bool { return read(path.Join(dir, name)) != "" }
	return gjson.Get(read(path.Join(dir, "package.json")), "workspaces").Exists() || slices.ContainsFunc([]string{"pnpm-workspace.yaml", "lerna.json", "nx.json"}, has)
}

// plainSuite returns the suite of a package whose test script is one call of a runner and nothing
// else. There is then nothing to watch, and each run is spared the start of a package manager.
func (p Project) plainSuite(dir string) config.Suite {
	script := p.script(dir, "test")
	switch {
	case strings.ContainsAny(script, "&|;<>()$`#\n"), p.script(dir, "pretest")+p.script(dir, "posttest") != "":
		return config.Suite{}
	case p.managerOf(dir) == "yarn", strings.Contains(p.text(path.Join(dir, ".npmrc"))+p.text(".npmrc"), "node-options"):
		return config.Suite{} // These have a say in how Node starts.
	}
	line := words(script)
	for len(line) > 0 && strings.Contains(line[0], "=") {
		line = line[1:]
	}
	if len(line) == 0 {
		return config.Suite{}
	}
	if r, starts := runnerStartedBy(line[0], line[1:]); starts && r.language.Script() {
		return config.Suite{Runner: r.name, Dir: dir, Command: script}
	}
	return config.Suite{}
}

// lintScripts returns those of a package's scripts that are named for linting, as JSON.
func (p Project) lintScripts(dir string) string {
	scripts := setting.Scripts(p.text(path.Join(dir, "package.json")))
	maps.DeleteFunc(scripts, func(name string, _ any) bool { return !namedForLinting(name) })
	if len(scripts) == 0 {
		return ""
	}
	encoded, _ := json.Marshal(scripts) // What was decoded from JSON encodes.
	return string(encoded)
}

// What follows only guesses a runner. The guess names the suite, and serves where the command starts none.
var (
	runnerWord = regexp.MustCompile(`(?:^|[\s/"])(?:(vitest|jest|mocha|ava)|(node) [^&;]*--test|(bun) test)(?:$|[\s/"])`)
	// runnerImport captures the name of the runner that a test file imports.
	runnerImport = regexp.MustCompile(`["'](?:(node|bun):test|(vitest)|@(jest)/globals)["']`)
)

func mentionedRunner(script string) string {
	if match := runnerWord.FindStringSubmatch(script); match != nil {
		return cmp.Or(match[1:]...)
	}
	return ""
}

func declaredRunner(p Project, dir string) string {
	manifest := p.manifest(dir)
	for _, runner := range []string{"vitest", "jest", "mocha", "ava"} {
		if manifest.Get("devDependencies."+runner).Exists() || manifest.Get("dependencies."+runner).Exists() {
			return runner
		}
	}
	return ""
}

func importedRunner(p Project, dir string) string {
	tests := slices.DeleteFunc(slices.Clone(p.Files), func(file string) bool { return !Within(dir, file) || !project.IsScriptTest(file) })
	for _, file := range tests[:min(len(tests), 5)] {
		if match := runnerImport.FindStringSubmatch(p.text(file)); match != nil {
			return cmp.Or(match[1:]...)
		}
	}
	return ""
}
