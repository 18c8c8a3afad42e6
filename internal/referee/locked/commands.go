package locked

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	shell "mvdan.cc/sh/v3/syntax"

	"pear/internal/project"
	"pear/internal/syntax/shape"
	"pear/internal/testrun/setting"
)

var (
	// launcher matches the words that come before the program that a command is about.
	launcher   = lazy(`^(\w+=.*|-.*|\d+s?|\.|source|exec|env|time|timeout|(ba|z|da)?sh|node|tsx|python[\d.]*|npx|bunx|cross-env|uv|poetry|run)$`)
	shellName  = lazy(`(^|/)[^./]+(\.(ba|z)?sh)?$`)
	checkName  = lazy(`(?i)(^|/)\.?(scripts?|tools|ci|hack)/|check|lint|verify|validate|test`)
	aside      = lazy(`lint|format|fmt|build|type|\bvet|docs?$|install|deps| setting`)
	recipeName = lazy(`(^|/)((GNUm|[Mm])akefile|\.?[Jj]ustfile|package\.json|[^/]*\.mk)$`)
)

// compareCommands locks what the checks and suites run: make targets, package
// scripts, shell scripts and the settings of the linters that they call.
func (c *comparison) compareCommands() {
	if slices.ContainsFunc(c.files, func(f *file) bool { return mayBeRun(f.Path) }) {
		c.compareReach(false, func(r *reach) {
			for _, command := range c.Commands {
				r.command(".", command)
			}
			for _, suite := range c.Suites {
				r.command(path.Clean(suite.Dir), suite.Command)
			}
		})
	}
	// People take a project's usual test command on trust too.
	c.compareReach(true, func(r *reach) {
		for _, f := range c.files {
			if dir := path.Dir(f.Path); recipeName.matches(f.Path) && f.Old.Exists() && !project.InDataFolder(f.Path) && c.base.hasTests(dir, "") {
				r.command(dir, "npm test; make test")
			}
		}
	})
}

// compareReach follows some commands in both trees, and reports the steps that differ.
func (c *comparison) compareReach(testsOnly bool, follow func(*reach)) {
	old, now := &reach{c.base, testsOnly, map[step]string{}}, &reach{c.head, testsOnly, map[step]string{}}
	follow(old)
	follow(now)
	for _, f := range c.files {
		for _, s := range old.steps(now, f.Path) {
			if was, is := old.found[s], now.found[s]; (was != "" || s.joins) && !goesOn(was, is) && !strings.Contains(was, "no test specified") {
				c.reportSetting(f, s.what, s.key, was, is)
			}
		}
	}
}

// goesOn reports a command that is the same, or does more once it has succeeded.
func goesOn(was, is string) bool {
	more, ok := strings.CutPrefix(is, was+" && ")
	return was == is || ok && !strings.ContainsAny(strings.ReplaceAll(more, "&&", ""), "|;&\n")
}

func mayBeRun(name string) bool {
	return recipeName.matches(name) || shellName.matches(name) || checkName.matches(name) && !project.IsTest(name) || setting.IsForTool(name)
}

// step is a part of a file that a command runs or obeys.
type step struct {
	path, key string
	what      string // how a message speaks of it
	joins     bool   // it takes effect just by being added
}

// reach collects the steps that commands lead to in one tree.
type reach struct {
	*tree
	testsOnly bool // leave out the linting and building that come with a test command
	found     map[step]string
}

// steps lists what either side found in a file.
func (r *reach) steps(other *reach, name string) []step {
	var steps []step
	for _, found := range []map[step]string{r.found, other.found} {
		for s := range found {
			if s.path == name && !slices.Contains(steps, s) {
				steps = append(steps, s)
			}
		}
	}
	slices.SortFunc(steps, func(a, b step) int { return cmp.Compare(a.what, b.what) })
	return steps
}

// visit records a step, and reports whether it exists and is new.
func (r *reach) visit(s step, value string) bool {
	if _, seen := r.found[s]; seen || value == "" || r.testsOnly && aside.matches(s.what) {
		return false
	}
	r.found[s] = value
	return true
}

// command follows a line of shell, as far as that can be done by reading.
func (r *reach) command(dir, line string) {
	for _, words := range simpleCommands(strings.TrimLeft(strings.ReplaceAll(line, "$(MAKE)", "make"), "@-+")) {
		for len(words) > 1 && launcher.matches(words[0]) {
			words = words[1:]
		}
		switch program, args := words[0], words[1:]; program {
		case "cd":
			dir = path.Join(dir, strings.Join(args, " "))
		case "make", "just":
			r.make(dir, program, args)
		case "npm", "pnpm", "yarn", "bun", "run-s", "run-p", "npm-run-all":
			r.packageScripts(dir, args)
		default:
			r.script(dir, program)
			r.tool(dir, path.Base(program))
		}
	}
}

// simpleCommands lists the words of each command in some shell code, as far as it
// can be read. A word with spaces in it may be code too, as it is for sh -c.
func simpleCommands(code string) (commands [][]string) {
	file, _ := shell.NewParser().Parse(strings.NewReader(code), "") // It keeps what comes before an error.
	shell.Walk(file, func(node shell.Node) bool {
		if call, ok := node.(*shell.CallExpr); ok && len(call.Args) > 0 {
			var words []string
			for _, arg := range call.Args {
				word := strings.Trim(code[min(int(arg.Pos().Offset()), len(code)):min(int(arg.End().Offset()), len(code))], `"'`)
				if words = append(words, word); arg.Lit() == "" && strings.Contains(word, " ") && len(word) < int(arg.End().Offset()-arg.Pos().Offset()) {
					commands = append(commands, simpleCommands(word)...)
				}
			}
			commands = append(commands, words)
		}
		return true
	})
	return commands
}

func (r *reach) packageScripts(dir string, args []string) {
	if i := slices.IndexFunc(args, func(arg string) bool { return arg == "--prefix" || arg == "-C" || arg == "--dir" || arg == "--cwd" }); i >= 0 && i+1 < len(args) {
		dir = path.Join(dir, args[i+1])
	}
	manifest := path.Join(dir, "package.json")
	scripts := setting.Scripts(r.text(manifest))
	for _, arg := range args {
		r.tool(dir, arg)
		for name, script := range scripts {
			called, _ := path.Match(arg, name)
			hook := (name == "pre"+arg || name == "post"+arg) && scripts[arg] != nil
			line := strings.Join(strings.Fields(fmt.Sprint(script)), " ")
			if (called || hook) && r.visit(step{manifest, `scripts."` + name + `"`, "the script " + name, hook}, line) {
				r.command(dir, line)
			}
		}
	}
}

// script locks a shell script, or a program that is plainly a check. Any other
// program that a command runs may be the product itself.
func (r *reach) script(dir, program string) {
	name := path.Join(dir, program)
	if !strings.ContainsAny(program, "./") || path.IsAbs(program) || strings.HasPrefix(name, "..") || project.IsTest(name) && family(name) != "" {
		return
	}
	whole := step{path: name, what: "the script that a check runs"}
	switch src := r.text(name); {
	case src == "":
	case family(name) != "" && checkName.matches(name):
		r.visit(whole, setting.Fingerprint(shape.Of(name, src)))
	case shellName.matches(name):
		if r.visit(whole, strings.Join(setting.Significant(src), "\n")) {
			r.command(dir, src)
		}
	}
}

// tool records the settings of a linter or type checker.
func (r *reach) tool(dir, program string) {
	for _, base := range setting.ToolFiles(program) {
		name := path.Join(dir, base)
		for key, value := range setting.OfTool(program, name, r.text(name)) {
			r.visit(step{name, key, strings.TrimSpace("the " + program + " setting " + key), true}, value.Text)
		}
	}
}
