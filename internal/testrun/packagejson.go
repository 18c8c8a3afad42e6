package testrun

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pear/internal/config"
	"pear/internal/project"
)

// detectPackages finds the JavaScript suites. A package's test script says how
// they run; without one, its dependencies or the tests' imports do.
func detectPackages(p Project) (suites []config.Suite) {
	dirs := slices.Compact(append([]string{"."}, p.holding("package.json")...))
	tested := p.owners(dirs, project.IsScriptTest)
	for _, dir := range dirs {
		manifest := gjson.Parse(p.text(path.Join(dir, "package.json")))
		found, _ := readScript(manifest.Get("scripts").Map(), dir)
		if len(found) == 0 && tested[dir] && !covered(suites, dir) {
			if runner := cmp.Or(declaredRunner(p, manifest), importedRunner(p, dir)); runner != "" {
				found = []config.Suite{{Runner: runner, Dir: dir}}
			} else if hasTestScript(manifest) && len(tested) == 1 {
				found = []config.Suite{{Runner: "command", Dir: dir, Command: "npm test"}}
			}
		}
		for i, suite := range found {
			if build := workspaceBuild(p); dir != "." && build != "" {
				found[i].Paths = []string{"**"}
				found[i].Command = "(cd " + strings.Repeat("../", depth(dir)) + " && " + build + ") && " + cmp.Or(suite.Command, runnerOf(suite).usual)
			}
		}
		suites = append(suites, found...)
	}
	return suites
}

func hasTestScript(manifest gjson.Result) bool {
	script := manifest.Get("scripts.test").Str
	return script != "" && !strings.Contains(script, "no test specified")
}

// workspaceBuild returns the steps that the root's test script takes before it hands over to the packages' own.
func workspaceBuild(p Project) string {
	var before []string
	for _, step := range steps(gjson.Parse(p.text("package.json")).Get("scripts").Map(), "test", 0) {
		line := strings.Join(step, " ")
		switch {
		case runnerIn(step) != "" || slices.ContainsFunc(step, func(word string) bool { return word == "test" || strings.HasPrefix(word, "test:") }):
			return strings.Join(before, " && ")
		case !installs.MatchString(line) && !linter.MatchString(line):
			before = append(before, line)
		}
	}
	return ""
}

var (
	installs = regexp.MustCompile(`^(npm|pnpm|yarn) (install|ci|i)\b`)
	tidiesUp = regexp.MustCompile(`^(cd|echo|rm|rimraf|del|open|nyc|c8|docker)\b|cover|codecov|publish|upload|report|clean`)
	// runnerImport captures the name of the runner that a test file imports.
	runnerImport = regexp.MustCompile(`["'](?:(node|bun):test|(vitest)|@(jest)/globals)["']`)
	// elsewhere matches the flags by which a package manager runs another package's script.
	elsewhere = regexp.MustCompile(`^(-w|-ws|-r|-F|-C|--(workspaces?|recursive|filter|prefix|dir|cwd))(=|$)`)
)

func declaredRunner(p Project, manifest gjson.Result) string {
	for _, manifest := range []gjson.Result{manifest, gjson.Parse(p.text("package.json"))} {
		for _, runner := range []string{"vitest", "jest", "mocha", "ava"} {
			if manifest.Get("devDependencies."+runner).Exists() || manifest.Get("dependencies."+runner).Exists() {
				return runner
			}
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

// readScript makes a suite of each runner that `npm test` would start, and a
// check of each linter, with their flags and the steps that prepare for them.
func readScript(scripts map[string]gjson.Result, dir string) (suites []config.Suite, checks []Check) {
	var before []string
	var after []Check // steps that no runner follows, and that so prepare for none
	for _, step := range append(steps(scripts, "test", 0), steps(scripts, "posttest", 0)...) {
		line := strings.Join(step, " ")
		command := strings.Join(append(slices.Clone(before), line), " && ")
		switch runner := runnerIn(step); {
		case runner != "":
			suites, after = append(suites, config.Suite{Runner: runner, Dir: dir, Command: command}), nil
		case installs.MatchString(line):
		case step[0] != "cd" && step[0] != "echo" && linter.MatchString(line):
			checks = append(checks, Check{command, dir})
		default:
			if len(suites) > 0 && !tidiesUp.MatchString(line) {
				after = append(after, Check{command, dir})
			}
			before = append(before, line)
		}
	}
	return suites, append(checks, after...)
}

// steps lists the commands of a script, with those of the scripts that it calls.
func steps(scripts map[string]gjson.Result, name string, depth int) (all [][]string) {
	if depth > 5 {
		return nil
	}
	var step []string
	ignoring := false // what a command's output or failure is handed to
	for _, word := range slices.Concat(words(scripts["pre"+name].Str), []string{"&&"}, words(scripts[name].Str), []string{"&&"}) {
		switch {
		case word == "&&" || word == ";":
			all, step, ignoring = append(all, expand(scripts, step, depth)...), nil, false
		case word == "||" || word == "|" || word == "&" || strings.HasPrefix(strings.TrimLeft(word, "12"), ">"):
			ignoring = true
		case !ignoring:
			step = append(step, word)
		}
	}
	return all
}

func expand(scripts map[string]gjson.Result, step []string, depth int) [][]string {
	if len(step) == 0 {
		return nil
	}
	rest := slices.DeleteFunc(slices.Clone(step[1:]), func(word string) bool {
		return slices.Contains([]string{"run", "run-script", "--run", "--silent", "-s", "--"}, word)
	})
	switch step[0] {
	case "npm", "pnpm", "yarn", "bun", "node":
		if len(rest) == 0 || !scripts[rest[0]].Exists() || step[0] == "node" && !slices.Contains(step, "--run") || step[0] == "bun" && step[1] == "test" ||
			slices.ContainsFunc(step[:slices.Index(append(slices.Clip(step), "--"), "--")], elsewhere.MatchString) {
			break
		}
		called := steps(scripts, rest[0], depth+1)
		if n := len(called); n > 0 {
			called[n-1] = append(called[n-1], rest[1:]...)
		}
		return called
	case "run-s", "run-p", "npm-run-all":
		var called [][]string
		for _, name := range slices.Sorted(maps.Keys(scripts)) {
			if slices.ContainsFunc(rest, func(glob string) bool { ok, _ := path.Match(strings.Trim(glob, `"'`), name); return ok }) {
				called = append(called, steps(scripts, name, depth+1)...)
			}
		}
		return called
	}
	return [][]string{step}
}

// runnerIn names the runner that a command starts, or returns "".
func runnerIn(step []string) string {
	if step[0] == "echo" {
		return ""
	}
	for i, word := range step {
		name := strings.TrimSuffix(strings.TrimSuffix(path.Base(word), ".js"), ".mjs")
		for _, r := range runners {
			if (word == name || strings.Contains(word, "node_modules/")) && r.starts != nil && r.starts(name, step[i+1:]) {
				return r.name
			}
		}
	}
	return ""
}
