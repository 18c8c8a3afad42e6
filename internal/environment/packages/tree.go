package packages

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pear/internal/text"
	"pear/internal/workspace"
)

// Tree says which commands a person would type in one version of a project.
type Tree struct{ view view }

// Open returns a tree. It reads a file when that is first needed.
func (c *Catalog) Open(ctx context.Context, tree workspace.Tree) (Tree, error) {
	files, err := c.ws.Files(ctx, tree)
	return Tree{c.treeView(ctx, tree, files)}, err
}

// Files lists the tree, in order.
func (t Tree) Files() []workspace.File { return t.view.files }

// Read returns a file's text, or "" if there is no such file.
func (t Tree) Read(name string) string { return t.view.read(".", name) }

// Has reports whether there is such a file.
func (t Tree) Has(name string) bool { return t.view.has(".", name) }

// Before returns the tree as it was before some changes.
func (t Tree) Before(edits []workspace.Edit) Tree {
	var changes []workspace.Change
	earlier := map[string][]byte{}
	for _, edit := range edits {
		changes, earlier[edit.Path] = append(changes, edit.Change), []byte(edit.Before.Text)
	}
	return Tree{view{files: before(t.view.files, changes), bytes: func(file workspace.File) []byte {
		if contents, changed := earlier[file.Path]; changed {
			return contents
		}
		return t.view.bytes(file)
	}}}
}

var (
	nodeFile   = regexp.MustCompile(`(^|/)(package\.json|(package-lock|npm-shrinkwrap)\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock|bun\.lockb?)$`)
	pythonFile = regexp.MustCompile(`(^|/)(pyproject\.toml|setup\.(py|cfg)|(uv|poetry)\.lock)$|(^|/)[\w.-]*requirements[\w./-]*\.(txt|in)$`)
)

// otherManagers are those with which Pear does not install. Go, Cargo, Maven and Gradle fetch what they lack as they build.
var otherManagers = []struct{ manifest, lock, install, run string }{
	{"Gemfile", "Gemfile.lock", "bundle install", ""},
	{"composer.json", "composer.lock", "composer install", ""},
	{"Pipfile", "Pipfile.lock", "pipenv install --dev", "pipenv run "},
	{"pdm.lock", "pdm.lock", "pdm install", "pdm run "},
	{"mix.lock", "mix.lock", "mix deps.get", ""},
}

// InstallFor returns the command that a changed file calls for, if it alters which packages the project needs.
func (t Tree) InstallFor(name string, earlier Tree) (dir, command string) {
	v := t.view
	for _, m := range otherManagers {
		dir = path.Dir(name)
		base := path.Base(name)
		if v.has(dir, m.manifest) && (base == m.lock || base == m.manifest && !v.has(dir, m.lock)) {
			return dir, m.install
		}
	}
	var load func(view, string, inventory) root
	switch {
	case nodeFile.MatchString(name):
		dir, load = workspaceOf(v, path.Dir(name)), loadNodeRoot
	case pythonFile.MatchString(name):
		dir, load = t.pythonRootOf(name), loadPythonRoot
	default:
		return "", ""
	}
	now := load(v, dir, inventory{})
	if !now.needsMoreThan(load(earlier.view, dir, inventory{})) || v.has(dir, "pdm.lock") || v.has(dir, "Pipfile") {
		return "", ""
	}
	return dir, now.installByHand(strings.TrimPrefix(name, dir+"/"))
}

func (t Tree) pythonRootOf(name string) string {
	dirs := upward(path.Dir(name))
	i := slices.IndexFunc(dirs, func(dir string) bool { return isPythonRoot(t.view, dir) })
	return uvWorkspaceOf(t.view, dirs[max(i, 0)])
}

// needsMoreThan reports whether packages that were installed for an earlier version lack something.
func (r root) needsMoreThan(earlier root) bool {
	if len(r.newSince(earlier)) > 0 || r.opaque && r.digest() != earlier.digest() {
		return true
	}
	had := earlier.pins()
	for name, allowed := range r.pins() {
		isNew := func(version string) bool { return !slices.Contains(had[name], version) }
		if !slices.Contains(r.own, name) && slices.ContainsFunc(allowed, isNew) {
			return true
		}
	}
	return false
}

func (r root) installByHand(changed string) string {
	switch name := r.manager.name; {
	case name == "uv" && len(r.members) > 0:
		return "uv sync --all-packages"
	case name == "uv":
		return "uv sync"
	case name != "pip":
		return name + " install"
	case path.Ext(changed) == ".txt", path.Ext(changed) == ".in":
		return "pip install -r " + text.ShellWords(strings.TrimSuffix(changed, path.Ext(changed))+".txt")
	}
	return "pip install -e ."
}

// Declared names the dependencies of a package.json, a pyproject.toml or a requirements file. It is not ok for any other file.
func Declared(name, contents string) (names []string, ok bool) {
	base := path.Base(name)
	v := view{files: []workspace.File{{Path: base}}, bytes: func(workspace.File) []byte { return []byte(contents) }}
	r := newRoot(".")
	switch {
	case base == "package.json":
		r.readPackageJSON(v, ".")
		gjson.Get(contents, "peerDependencies").ForEach(func(peer, _ gjson.Result) bool {
			names = append(names, peer.Str)
			return true
		})
	case base == "pyproject.toml":
		r = loadPythonRoot(v, ".", inventory{})
	case pythonFile.MatchString(name) && (path.Ext(name) == ".txt" || path.Ext(name) == ".in"):
		for _, line := range requirementLines(v.read(".", base)) {
			r.require(line, false)
		}
	default:
		return nil, false
	}
	for _, d := range r.declared {
		if d.name != "" && !strings.HasPrefix(d.spec, "workspace:") {
			names = append(names, d.name)
		}
	}
	return names, true
}

// RunnerIn returns what goes before the name of a program among a folder's packages, such as "uv run ".
func (t Tree) RunnerIn(dir string, python bool) string {
	v := t.view
	if !python {
		manager := nodeManagerOf(v, workspaceOf(v, dir), "").name
		return map[string]string{"npm": "npx ", "pnpm": "pnpm exec ", "yarn": "yarn ", "bun": "bunx "}[manager]
	}
	dir = t.pythonRootOf(path.Join(dir, "pyproject.toml"))
	for _, m := range otherManagers {
		if m.run != "" && v.has(dir, m.manifest) {
			return m.run
		}
	}
	if manager := pythonManagerOf(v, dir, pyprojectIn(v, dir)).name; manager != "pip" {
		return manager + " run "
	}
	return ""
}

// Script returns the command for the first script or Make target, at or above a folder, that wanted picks by its name and its text.
func (t Tree) Script(from string, wanted func(name, body string) bool) (dir, line string) {
	return t.script(from, wanted, func(dir string) string { return nodeManagerOf(t.view, workspaceOf(t.view, dir), "").name })
}

var makeRule = regexp.MustCompile(`(?m)^(\w[\w./-]*) *:(?:[^=\n].*)?\n((?:\t.*\n?)*)`)

func (t Tree) script(from string, wanted func(name, body string) bool, runner func(dir string) string) (dir, line string) {
	for _, dir := range upward(from) {
		gjson.Get(t.view.read(dir, "package.json"), "scripts").ForEach(func(name, body gjson.Result) bool {
			if plainName.MatchString(name.Str) && wanted(name.Str, body.Str) {
				line = runner(dir) + " run " + name.Str
			}
			return line == ""
		})
		if line != "" {
			return dir, line
		}
		for _, rule := range makeRule.FindAllStringSubmatch(t.view.read(dir, "Makefile"), -1) {
			if wanted(rule[1], rule[2]) {
				return dir, "make " + rule[1]
			}
		}
	}
	return "", ""
}

var plainName = regexp.MustCompile(`^\w[\w:./-]*$`)
