package packages

import (
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// This file reads what a Python project declares.

// pythonOptions is what a Python root's install commands are made from.
type pythonOptions struct {
	requirementFiles []string            // from the root
	dependencies     []string            // of its pyproject.toml
	extras, groups   map[string][]string // the optional requirements
	builds           bool                // it is a package itself
}

// table is a TOML table.
type table map[string]any

func pyprojectIn(v view, dir string) (t table) {
	_ = toml.Unmarshal([]byte(v.read(dir, "pyproject.toml")), &t) // The install reports what is wrong with it.
	return t
}

// at returns the value at a dotted path, or nil.
func (t table) at(keys string) any {
	var value any = map[string]any(t)
	for key := range strings.SplitSeq(keys, ".") {
		inner, _ := value.(map[string]any)
		value = inner[key]
	}
	return value
}

func (t table) table(keys string) table {
	inner, _ := t.at(keys).(map[string]any)
	return inner
}

func stringsIn(value any) (texts []string) {
	list, _ := value.([]any)
	for _, item := range list {
		if text, isText := item.(string); isText {
			texts = append(texts, text)
		}
	}
	return texts
}

func isPythonRoot(v view, dir string) bool {
	if v.has(dir, "setup.py") || len(requirementFiles(v, dir)) > 0 {
		return true
	}
	project := pyprojectIn(v, dir)
	for _, key := range []string{"project", "dependency-groups", "tool.poetry", "tool.uv"} {
		if project.at(key) != nil {
			return true
		}
	}
	return strings.Contains(v.read(dir, "setup.cfg"), "install_requires")
}

func uvMembers(v view, dir string) []string {
	project := pyprojectIn(v, dir)
	patterns := stringsIn(project.at("tool.uv.workspace.members"))
	for _, excluded := range stringsIn(project.at("tool.uv.workspace.exclude")) {
		patterns = append(patterns, "!"+excluded)
	}
	return v.members(dir, "pyproject.toml", patterns)
}

func uvWorkspaceOf(v view, dir string) string {
	for _, above := range upward(dir)[1:] {
		if slices.Contains(uvMembers(v, above), dir) {
			return above
		}
	}
	return dir
}

func loadPythonRoot(v view, dir string, _ inventory) root {
	r := newRoot(dir)
	r.python.extras, r.python.groups = map[string][]string{}, map[string][]string{}
	project := pyprojectIn(v, dir)
	r.manager = pythonManagerOf(v, dir, project)
	r.takeLock(v)
	r.readPyproject(v, dir, project)
	switch r.manager.name {
	case "uv":
		r.members = uvMembers(v, dir)
		for _, member := range r.members {
			r.readPyproject(v, member, pyprojectIn(v, member))
		}
		r.inputText(v, "uv.toml")
	case "pip":
		r.readForPip(v, project)
	}
	return r
}

func pythonManagerOf(v view, dir string, project table) manager {
	switch {
	case v.has(dir, "uv.lock"):
		return uv()
	case v.has(dir, "poetry.lock"):
		return poetry()
	case project.at("tool.poetry") != nil:
		return poetry()
	case project.at("tool.uv") != nil && len(requirementFiles(v, dir)) == 0:
		return uv()
	}
	return pip()
}

func (r *root) readPyproject(v view, dir string, project table) {
	file, _ := filepath.Rel(r.dir, path.Join(dir, "pyproject.toml")) // Both are relative.
	decisive := []string{
		"project.dependencies", "project.optional-dependencies", "project.requires-python", "project.scripts", "project.entry-points",
		"dependency-groups", "tool.uv", "tool.poetry.dependencies", "tool.poetry.dev-dependencies", "tool.poetry.group",
		"tool.poetry.extras", "tool.poetry.source", "tool.poetry.scripts",
	}
	if r.manager.name == "uv" { // Its lock file has them too.
		decisive = append(decisive, "project.name", "project.version")
	}
	for _, key := range decisive {
		if value := project.at(key); value != nil {
			r.input(file, table{key: value})
		}
	}
	for _, key := range []string{"project.name", "tool.poetry.name"} {
		if name, named := project.at(key).(string); named {
			r.own = append(r.own, canonical(name))
		}
	}
	r.python.dependencies = append(r.python.dependencies, stringsIn(project.at("project.dependencies"))...)
	for _, line := range slices.Concat(stringsIn(project.at("project.dependencies")), stringsIn(project.at("tool.uv.dev-dependencies"))) {
		r.require(line, false)
	}
	r.readOptional(project.table("project.optional-dependencies"), r.python.extras)
	r.readOptional(project.table("dependency-groups"), r.python.groups)
	r.readPoetry(v, dir, project.table("tool.poetry"))
	for _, source := range project.table("tool.uv.sources") {
		r.inputSource(v, dir, source)
	}
}

func (r *root) readOptional(lists table, into map[string][]string) {
	for _, name := range slices.Sorted(maps.Keys(lists)) {
		into[name] = append(into[name], r.expand(lists, name, nil)...)
		for _, line := range stringsIn(lists[name]) {
			r.require(line, true)
		}
	}
}

var extrasOf = regexp.MustCompile(`^[\w.-]+ *\[([^]]*)\]`)

// expand returns an extra's or a group's requirements, with those of the others that it includes.
// The project's own name must never be asked of a registry, where it may be a stranger's.
func (r *root) expand(lists table, name string, seen []string) (lines []string) {
	if slices.Contains(seen, name) {
		return nil
	}
	items, _ := lists[name].([]any)
	for _, item := range items {
		var included []string
		switch item := item.(type) {
		case map[string]any:
			group, _ := item["include-group"].(string)
			included = []string{group}
		case string:
			if !slices.Contains(r.own, parseRequirement(item).name) {
				lines = append(lines, item)
			} else if match := extrasOf.FindStringSubmatch(item); match != nil {
				included = strings.Split(strings.ReplaceAll(match[1], " ", ""), ",")
			}
		}
		for _, other := range included {
			if lists[other] == nil {
				lines = append(lines, r.python.extras[other]...)
			}
			lines = append(lines, r.expand(lists, other, append(seen, name))...)
		}
	}
	return lines
}

func (r *root) readPoetry(v view, dir string, poetry table) {
	declare := func(listed table, optional bool) (names []string) {
		for _, name := range slices.Sorted(maps.Keys(listed)) {
			if name == "python" {
				continue
			}
			spec, plain := listed[name].(string) // A table may make it optional, or limit it to a platform.
			r.declared = append(r.declared, dependency{name: canonical(name), spec: spec, exact: plainVersion.FindString(spec), optional: optional || !plain})
			r.inputSource(v, dir, listed[name])
			names = append(names, name)
		}
		return names
	}
	declare(poetry.table("dependencies"), false)
	declare(poetry.table("dev-dependencies"), true)
	groups := poetry.table("group")
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		group, _ := groups[name].(map[string]any)
		r.python.groups[name] = append(r.python.groups[name], declare(table(group).table("dependencies"), true)...)
	}
	for name, extra := range poetry.table("extras") {
		r.python.extras[name] = stringsIn(extra)
	}
}

// inputSource notes the archive that a table such as {path = "x.whl"} names.
func (r *root) inputSource(v view, dir string, source any) {
	settings, _ := source.(map[string]any)
	if file, isPath := settings["path"].(string); isPath {
		r.inputArchive(v, path.Join(dir, file))
	}
}

var (
	setupRequires = regexp.MustCompile(`(install_requires|extras_require)\b`)
	setupNoise    = regexp.MustCompile(`(?m)^\s*(#|_*version_*\s*=|(long_)?description\s*=|author\w*\s*=).*\n`)
	setupOptions  = regexp.MustCompile(`(?m)^\[options[^]]*\]\n(?:[^[\n].*\n|\n)*`)
)

func (r *root) readForPip(v view, project table) {
	r.python.requirementFiles = requirementFiles(v, r.dir)
	for _, name := range r.python.requirementFiles {
		r.readRequirements(v, path.Join(r.dir, name))
	}
	if v.has(r.dir, "requirements.in") && v.has(r.dir, "requirements.txt") {
		r.lock, r.locked = path.Join(r.dir, "requirements.txt"), v.read(r.dir, "requirements.txt")
		r.readUncompiled(v)
	}
	script := setupNoise.ReplaceAllString(v.read(r.dir, "setup.py"), "")
	setup := script + strings.Join(setupOptions.FindAllString(v.read(r.dir, "setup.cfg"), -1), "")
	if r.opaque = setupRequires.MatchString(setup); r.opaque {
		r.input("setup.py", setup)
	}
	hasSourceFolder := project.at("project") != nil && len(v.under(path.Join(r.dir, "src"))) > 0
	r.python.builds = hasSourceFolder || project.at("build-system") != nil || script != ""
}

// forTests matches the names of the extras, groups and requirements files that tests are taken to need.
var forTests = regexp.MustCompile(`^(dev|develop|development|test|tests|testing|lint)$`)

// choose returns the extras or groups to install: those for tests, and those that the user has most of.
func choose(lists map[string][]string, users map[string]installed) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(lists)) {
		had := 0
		for _, line := range lists[name] {
			if _, found := users[parseRequirement(line).name]; found {
				had++
			}
		}
		if forTests.MatchString(name) || 2*had > len(lists[name]) {
			names = append(names, name)
		}
	}
	return names
}
