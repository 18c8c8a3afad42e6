package locked

import (
	"path"
	"slices"
	"strings"

	"pear/internal/testrun/setting"
)

var (
	makeVariable  = lazy(`^(?:(?:export|override)\s+)*([\w.]+)\s*(?:[:?+!]*=)`)
	makeRule      = lazy(`^@?([^\s:#=][^:#=]*)::?([^#]*)`)
	makeInclude   = lazy(`^[-s]?include\s+(.*)`)
	makeReference = lazy(`\$[({]([\w.]+)[)}]|\{\{\s*(\w+)\s*\}\}`)
)

// definition is what one file says about a target or a variable.
type definition struct {
	path  string
	needs []string // a target's prerequisites
	lines []string
}

// makefile holds definitions by name. A variable's name starts with "$".
type makefile struct {
	definitions map[string][]*definition
	first       string // the default target
}

// make follows a call of make, or of just, whose files are alike enough.
func (r *reach) make(dir, program string, args []string) {
	files := []string{"Makefile", "makefile", "GNUmakefile"}
	if program == "just" {
		files = []string{"justfile", "Justfile", ".justfile"}
	}
	var targets []string
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "-C" && i+1 < len(args):
			i, dir = i+1, path.Join(dir, args[i+1])
		case arg == "-f" && i+1 < len(args):
			i, files = i+1, args[i+1:i+2]
		case !strings.HasPrefix(arg, "-") && !strings.Contains(arg, "="):
			targets = append(targets, arg)
		}
	}
	m := &makefile{definitions: map[string][]*definition{}}
	for _, name := range files {
		m.read(r.tree, dir, name, 0)
	}
	if targets == nil {
		targets = []string{m.first, "$.DEFAULT_GOAL"}
	}
	if slices.ContainsFunc(targets, func(target string) bool { return m.definitions[target] != nil }) {
		for _, name := range append(targets, ".IGNORE", ".ONESHELL", "$SHELL", "$.SHELLFLAGS", "$MAKEFLAGS") {
			r.define(m, dir, name, !slices.Contains(targets, name))
		}
	}
}

// define records a target or variable, and everything that it leads to.
func (r *reach) define(m *makefile, dir, name string, joins bool) {
	key, isVariable := strings.CutPrefix(name, "$")
	what := "the target " + key
	if isVariable {
		what = "the variable " + key
	}
	for i, d := range m.definitions[name] {
		if !r.visit(step{d.path, key + strings.Repeat(" ", i), what, joins || i > 0 || isVariable}, strings.Join(slices.Concat(d.needs, []string{":"}, d.lines), "\n")) {
			continue
		}
		for _, need := range d.needs {
			r.define(m, dir, need, false)
		}
		for _, line := range slices.Concat(d.needs, d.lines) {
			for _, match := range makeReference().FindAllStringSubmatch(line, -1) {
				r.define(m, dir, "$"+match[1]+match[2], false)
			}
			r.command(dir, line)
		}
	}
}

func (m *makefile) read(t *tree, dir, name string, depth int) {
	var rule *definition
	name = path.Join(dir, name)
	for line := range strings.Lines(strings.ReplaceAll(t.text(name), "\\\n", " ")) {
		words := setting.Significant(line)
		if words == nil {
			continue
		}
		variable, included, targets := makeVariable().FindStringSubmatch(words[0]), makeInclude().FindStringSubmatch(line), makeRule().FindStringSubmatch(line)
		switch {
		case rule != nil && (line[0] == '\t' || line[0] == ' '):
			rule.lines = append(rule.lines, strings.TrimPrefix(words[0], "@"))
		case variable != nil:
			rule = nil
			m.add("$"+variable[1], &definition{path: name, lines: []string{strings.TrimSpace(words[0][len(variable[0]):])}})
		case included != nil && depth < 3:
			for other := range strings.FieldsSeq(included[1]) {
				m.read(t, dir, other, depth+1)
			}
		case targets != nil:
			rule = &definition{path: name, needs: strings.Fields(targets[2])}
			for target := range strings.FieldsSeq(targets[1]) {
				if m.add(target, rule); m.first == "" && target[0] != '.' {
					m.first = target
				}
			}
		}
	}
}

func (m *makefile) add(name string, d *definition) {
	m.definitions[name] = append(m.definitions[name], d)
}
