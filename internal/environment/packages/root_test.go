package packages

import (
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pear/internal/config"
	"pear/internal/workspace"
)

type files map[string]string

func (f files) view() view {
	v := view{bytes: func(file workspace.File) []byte { return []byte(f[file.Path]) }}
	for _, name := range slices.Sorted(maps.Keys(f)) {
		v.files = append(v.files, workspace.File{Path: name})
	}
	return v
}

func TestOnlyWhatDecidesAnInstallChangesTheDigest(t *testing.T) {
	base := files{
		"package.json":        `{"version": "1", "workspaces": ["libs/*"], "dependencies": {"a": "file:a.tgz", "b": "^1"}}`,
		"libs/x/package.json": `{"name": "x"}`, "a.tgz": "one", "package-lock.json": "{\n}\n",
		"pyproject.toml":   "[project]\ndependencies = ['a']\n",
		"requirements.txt": "-r more/base.txt\n", "more/base.txt": "b==1\n",
	}
	for name, c := range map[string]struct {
		change       files
		node, python bool
	}{
		"scripts, version and order": {change: files{"package.json": "\uFEFF" + `{"scripts": {"test": "x"}, "dependencies": {"b": "^1", "a": "file:a.tgz"}, "workspaces": ["libs/*"]}`}},
		"line endings":               {change: files{"package-lock.json": "{\r\n}\r\n", "more/base.txt": "b==1  # why\r\n"}},
		"a runner's settings":        {change: files{"pyproject.toml": "[project]\ndependencies = ['a']\n[tool.pytest]\nx = 1\n"}},
		"other folders":              {change: files{"examples/package.json": `{"dependencies": {"c": "1"}}`, "docs/requirements.txt": "sphinx\n"}},
		"the lock file":              {change: files{"package-lock.json": "{ }"}, node: true},
		"a tarball":                  {change: files{"a.tgz": "two"}, node: true},
		"a patch":                    {change: files{"patches/b+1.patch": "x"}, node: true},
		"a new member":               {change: files{"libs/y/package.json": `{"name": "y"}`}, node: true},
		"an included file":           {change: files{"more/base.txt": "b==2\n"}, python: true},
		"a file for tests":           {change: files{"requirements/test.txt": "pytest\n"}, python: true},
		"a group":                    {change: files{"pyproject.toml": "[project]\ndependencies = ['a']\n[dependency-groups]\ndev = ['c']\n"}, python: true},
	} {
		head := maps.Clone(base)
		maps.Copy(head, c.change)
		differs := func(e ecosystem) bool {
			return e.load(base.view(), ".", inventory{}).digest() != e.load(head.view(), ".", inventory{}).digest()
		}
		if differs(node()) != c.node || differs(python()) != c.python {
			t.Errorf("%s: Node.js differs: %t; Python differs: %t", name, differs(node()), differs(python()))
		}
	}
}

func TestAMemberIsInstalledWithItsWorkspace(t *testing.T) {
	v := files{
		"package.json": `{"workspaces": {"packages": ["apps/*", "!apps/old"]}}`, "apps/web/package.json": "{}", "apps/old/package.json": "{}",
		"pyproject.toml": "[tool.uv.workspace]\nmembers = ['backend']\n", "backend/pyproject.toml": "[project]\n",
	}.view()
	suites := []config.Suite{{Runner: "vitest", Dir: "apps/web"}, {Runner: "pytest", Dir: "backend"}}
	for _, e := range ecosystems() {
		if dirs, _ := e.find(v, suites, nil); !slices.Equal(slices.Compact(dirs), []string{"."}) {
			t.Errorf("%s: %q", e.language, dirs)
		}
	}
	if dir := workspaceOf(v, "apps/old"); dir != "apps/old" {
		t.Errorf("an excluded package is installed in %s", dir)
	}
}

func TestExtrasNeverAskARegistryForTheProjectItself(t *testing.T) {
	v := files{"pyproject.toml": `[project]
name = "My.Shop"
[project.optional-dependencies]
pg = ["psycopg"]
test = ["my-shop[pg, test]", "pytest"]
docs = ["sphinx", "furo"]
`}.view()
	extras := loadPythonRoot(v, ".", inventory{}).python.extras
	if diff := cmp.Diff([]string{"psycopg", "pytest"}, extras["test"]); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"pg", "test"}, choose(extras, map[string]installed{"psycopg": {}, "sphinx": {}})); diff != "" {
		t.Error(diff)
	}
}

func TestVersionsContradictOnlyPlainPins(t *testing.T) {
	for _, c := range []struct {
		allowed, version string
		want             bool
	}{
		{"1.0.0", "2.0.0", true}, {"1.10", "1.1", true}, {"2.0", "2.0.0", false}, {"2.1.0", "2.1.0+cpu", false},
		{"", "1.0.0", false}, {"file:a.tgz", "1.0.0", false}, {"github:a/b#c", "1.0.0", false}, {"1.0.0", "", false},
	} {
		if got := contradicts([]string{c.allowed}, c.version); got != c.want {
			t.Errorf("%q against %q: %t", c.version, c.allowed, got)
		}
	}
}

func TestWhenARootIsInstalled(t *testing.T) {
	for name, c := range map[string]struct {
		situation
		want bool
	}{
		"the common case":                        {situation{tested: true, usersHave: true, locked: true}, false},
		"a manifest that was only saved again":   {situation{tested: true, usersHave: true, newer: true}, false},
		"a partial install":                      {situation{tested: true, usersHave: true, fit: fit{lacks: "a"}}, false},
		"the system's Python":                    {situation{tested: true, newer: true}, false},
		"a folder that nobody installed":         {situation{changed: true, otherManifests: true}, false},
		"a new project with no dependencies":     {situation{tested: true, empty: true, agentInstalled: true}, false},
		"a pull with no install":                 {situation{tested: true, usersHave: true, newer: true, fit: fit{lacks: "a"}}, true},
		"another version":                        {situation{tested: true, usersHave: true, fit: fit{differs: "a"}}, true},
		"the base of an upgrade":                 {situation{tested: true, usersHave: true, otherManifests: true}, true},
		"work that landed in an earlier run":     {situation{tested: true, usersHave: true, newer: true, shelved: true}, true},
		"an agent's install in a fresh clone":    {situation{agentInstalled: true}, true},
		"a changed lock file, which is to check": {situation{usersHave: true, changed: true, locked: true}, true},
	} {
		if why := c.reason(); (why != "") != c.want {
			t.Errorf("%s: the reason is %q", name, why)
		}
	}
}

func FuzzManifests(f *testing.F) {
	for _, seed := range []string{"-r requirements.txt\na[b]==1 ; x \\\n --hash=y\n", `{"dependencies": {"a": 1}, "workspaces": ["["]}`, "[dependency-groups]\na = [{include-group = 'a'}]\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, contents string) {
		v := files{"package.json": contents, "yarn.lock": contents, "pyproject.toml": contents, "requirements.txt": contents, "requirements.in": contents}.view()
		for _, e := range ecosystems() {
			r := e.load(v, ".", inventory{})
			r.notLocked()
			if r.digest() != e.load(v, ".", inventory{}).digest() {
				t.Error("the digest is not the same each time")
			}
		}
	})
}
