package testrun

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestDetect(t *testing.T) {
	script := func(scripts string) map[string]string {
		return map[string]string{"package.json": `{"scripts": {` + scripts + `}}`}
	}
	for name, c := range map[string]struct {
		files map[string]string
		want  string
	}{
		"nothing":           {map[string]string{"README.md": ""}, ""},
		"npm's placeholder": {script(`"test": "echo \"Error: no test specified\" && exit 1"`), ""},
		"flags are kept":    {script(`"test": "TZ=UTC jest -c 'a b.js' 2>&1 | tee log"`), "jest . TZ=UTC jest -c 'a b.js'"},
		"builds are kept":   {script(`"pretest": "tsc", "test": "npm run lint && npm run unit -- -t 9000", "lint": "eslint .", "unit": "mocha dist"`), "mocha . tsc && mocha dist -t 9000"},
		"two runners":       {script(`"test": "run-s test:*", "test:a": "vitest run", "test:b": "node --import tsx --test x/"`), "vitest . vitest run; node . node --import tsx --test x/"},
		"by path":           {script(`"test": "node --experimental-vm-modules node_modules/jest/bin/jest.js || true"`), "jest . node --experimental-vm-modules node_modules/jest/bin/jest.js"},
		"a loop of scripts": {script(`"test": "npm test"`), ""},
		"a package called templates": {map[string]string{
			"packages/templates/package.json":       `{"scripts": {"test": "jest"}}`,
			"packages/templates/react/package.json": `{"scripts": {"test": "mocha"}}`,
			"examples/basic/package.json":           `{"scripts": {"test": "mocha"}}`,
		}, "jest packages/templates jest"},
		"a byte-order mark":  {map[string]string{"package.json": "\uFEFF{\"scripts\": {\"test\": \"jest\"}}\r\n"}, "jest . jest"},
		"no manifest at all": {map[string]string{"a.test.mjs": `import test from "node:test"`}, "node ."},
		"workspaces": {map[string]string{
			"package.json":   `{"scripts": {"test": "pnpm -r test"}, "devDependencies": {"vitest": "4"}}`,
			"a/package.json": `{"scripts": {"test": "jest"}}`, "b/package.json": `{}`, "b/b.test.ts": "", "c/package.json": `{}`,
		}, "jest a jest; vitest b"},
		"Go modules": {map[string]string{
			"go.mod": "", "tools/go.mod": "", "api/go.mod": "", "api/a_test.go": "", "testdata/x/go.mod": "", "testdata/x/x_test.go": "",
		}, "go .; go api"},
		"a script is no test": {map[string]string{"go.mod": "", "scripts/test_release.py": "print(1)"}, "go ."},
		"Python projects": {map[string]string{
			"pyproject.toml": "", "a/pyproject.toml": "", "a/tests/test_a.py": "", "a/tests/requirements.txt": "", "b/setup.py": "", "b/b_test.py": "",
		}, "pytest a; pytest b"},
		"unittest's names": {map[string]string{
			"tests.py": "class T(unittest.TestCase):\n  def test_a(self): pass", "x/test.py": "def test_b(): pass",
		}, "pytest .  -o 'python_files=test_*.py *_test.py test.py tests.py'"},
		"the project's own names": {map[string]string{
			"tox.ini": "[pytest]\npython_files = tests.py", "tests.py": "import pytest\ndef test_c(tmp_path): pass",
		}, "pytest ."},
		"named like tests, and no more": {map[string]string{
			"setup.py": "", "test.py": "import pytest\npytest.main()", "model/test.py": "def test(args): pass", "lib/tests.py": "def test_odd(value): pass",
			"app/tests.py": "from django.test import TestCase\nclass T(TestCase):\n  def test_a(self): pass",
		}, ""},
		"a lone test.js": {map[string]string{"package.json": `{"devDependencies": {"mocha": "9"}}`, "test.js": ""}, "mocha ."},
		"several languages": {map[string]string{
			"core/Cargo.toml": "", "core/sub/Cargo.toml": "", "tests/test_a.py": "def test_a(): pass", "web/package.json": `{"scripts": {"test": "vitest"}}`,
		}, "pytest .; cargo core; vitest web vitest"},
	} {
		var got []string
		for _, suite := range Detect(Project{Files: slices.Sorted(maps.Keys(c.files)), Read: func(name string) []byte { return []byte(c.files[name]) }}) {
			got = append(got, strings.TrimSpace(fmt.Sprint(suite.Runner, " ", suite.Dir, " ", suite.Command, " ", suite.Env["PYTEST_ADDOPTS"])))
		}
		if got := strings.Join(got, "; "); got != c.want {
			t.Errorf("%s: detected %q, want %q", name, got, c.want)
		}
	}
}

func TestWithoutLeavesEarlierCommandsAlone(t *testing.T) {
	got := without(`tsc -b && mocha -b -R dot --reporter=spec "a -b"`, "-b", "-R=", "--reporter=")
	if want := `tsc -b && mocha "a -b"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWords(t *testing.T) {
	for line, want := range map[string]string{
		`A="x y" jest --grep 'a && b'&&tsc`:      `A="x y"¦jest¦--grep¦'a && b'¦&&¦tsc`,
		`mocha $(find test -name "*.js" | sort)`: `mocha¦$(find test -name "*.js" | sort)`,
		"tsc\nmocha \\\n  -b 2>&1 | tee > log":   `tsc¦;¦mocha¦-b¦2>&1¦|¦tee¦> log`,
		`mocha "open`:                            `mocha¦"open`,
	} {
		if got := strings.Join(words(line), "¦"); got != want {
			t.Errorf("words(%q) = %s, want %s", line, got, want)
		}
	}
}
