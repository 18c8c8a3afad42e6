package testrun

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

var (
	typeCheckName = regexp.MustCompile(`^((test|lint|check)[:-])?(type[:-]?checks?|check[:-]?types?|types[:-]check|types?|tsc|ts[:-]?check|check)$`)
	// typeChecker matches a step that checks types.
	typeChecker = regexp.MustCompile(`(^|&& *|; *)((npx|pnpm|yarn) )?((vue-)?tsc|tsgo|svelte-check|astro check|nux[it] typecheck)( |$)`)
	// handsOver matches a script that runs those of a workspace's packages.
	handsOver = regexp.MustCompile(`\b(turbo|nx|lerna)\b|\s(-r|--recursive|-ws|--workspaces)\b|workspaces foreach`)
	// noCheck matches a script that never ends, or that mends what it finds.
	noCheck = regexp.MustCompile(`\s(--watch|-w|--write|--fix)(\s|$)`)
	// bundler matches a step that bundles a front end, and so finds an import that leads nowhere.
	bundler = regexp.MustCompile(`^(\w+=\S+ |cross-env |npx )*(vite build|react-scripts build|vue-cli-service build|ng build|webpack|parcel build)\b`)
)

// withTypeChecks adds each package's own type check to those of the test scripts. Test
// runners strip types and load only what a test imports, so they pass code that does not build.
func withTypeChecks(p Project, checks []Check) []Check {
	var whole []string // folders whose check covers the packages in them
	for _, dir := range p.holding("package.json") {
		if slices.ContainsFunc(whole, func(outer string) bool { return Within(outer, dir) }) {
			continue
		}
		command, script := typeCheck(p, dir)
		if handsOver.MatchString(script) {
			whole = append(whole, dir)
		}
		test := p.script(dir, "test")
		inTestScript := typeChecker.MatchString(test) || slices.Contains(strings.Split(test, " && "), command)
		if command != "" && !inTestScript {
			checks = append(checks, Check{Command: command, Dir: dir})
		}
	}
	return checks
}

// typeCheck returns the command that checks a package's types, if it has one, and the script which that runs.
func typeCheck(p Project, dir string) (command, script string) {
	scripts := gjson.Get(p.text(path.Join(dir, "package.json")), "scripts")
	scripts.ForEach(func(name, line gjson.Result) bool {
		// A script called `types` may generate them, and one called `check` may run anything.
		plain := !slices.Contains([]string{"type", "types", "check"}, name.Str)
		if typeCheckName.MatchString(name.Str) && !noCheck.MatchString(line.Str) && (plain || typeChecker.MatchString(line.Str)) {
			command, script = p.runScript(name.Str), line.Str
		}
		return command == ""
	})
	if command != "" {
		return command, script
	}
	return checksInBuild(scripts.Get("build").Str, slices.Contains(p.Files, path.Join(dir, "tsconfig.json"))), ""
}

// checksInBuild picks the steps of a build that check types or bundle. The others may migrate or deploy.
func checksInBuild(build string, typed bool) string {
	var picked []string
	for step := range strings.SplitSeq(strings.ReplaceAll(build, ";", "&&"), "&&") {
		switch step = strings.TrimSpace(step); {
		case noCheck.MatchString(step):
		case typeChecker.MatchString(step), bundler.MatchString(step):
			picked = append(picked, step)
		case strings.HasPrefix(step, "next build") && typed: // It does this, and may also fetch the data of its pages.
			picked = append(picked, "tsc --noEmit --incremental false")
		}
	}
	return strings.Join(picked, " && ")
}

// runScript returns the command that runs one of a package's scripts. Only Yarn can run those of its own newer versions.
func (p Project) runScript(name string) string {
	if slices.Contains(p.Files, ".yarnrc.yml") {
		return "yarn run " + name
	}
	return "npm run " + name
}
