package testrun

import (
	"fmt"
	"strings"
	"testing"

	"pear/internal/config"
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
		"a plain call":      {script(`"test": "TZ=UTC jest -c 'a b.js'"`), "jest . TZ=UTC jest -c 'a b.js'"},
		"a step before it":  {script(`"pretest": "tsc", "test": "mocha dist"`), "mocha . through npm test"},
		"by path":           {script(`"test": "node --experimental-vm-modules node_modules/jest/bin/jest.js || true"`), "jest . through npm test"},
		"the project's manager": {map[string]string{
			"pnpm-lock.yaml": "", "a/package.json": `{"scripts": {"test": "./t.sh"}, "devDependencies": {"jest": "30"}}`, "a/a.test.js": "",
		}, "jest a through pnpm test"},
		"a task runner and no script": {map[string]string{
			"package.json": `{"workspaces": ["a"]}`, "turbo.json": `{"tasks": {"test": {}}}`, "a/package.json": `{"scripts": {"test": "jest"}}`,
		}, "jest . through turbo run test (jest a jest)"},
		"a Makefile": {map[string]string{
			"Makefile": "test: lint\r\n", "a/go.mod": "", "b/go.mod": "", "c/setup.py": "", "c/test_c.py": "",
		}, "go . through make test (go a; go b); pytest c through make test"},
		"Pest": {map[string]string{
			"composer.json": `{"require-dev": {"pestphp/pest": "^3"}}`, "phpunit.xml": "", "tests/SumTest.php": "",
		}, "phpunit . vendor/bin/pest"},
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
		}, "jest . through npm test (jest a jest; vitest b)"},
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
		if got := spell(Detect(projectWith(c.files))); got != c.want {
			t.Errorf("%s: detected %q, want %q", name, got, c.want)
		}
	}
}

func spell(suites []config.Suite) string {
	var all []string
	for _, suite := range suites {
		line := strings.TrimSpace(fmt.Sprint(suite.Runner, " ", suite.Dir, " ", suite.Command, " ", suite.Env["PYTEST_ADDOPTS"]))
		if suite.Through != "" {
			line += " through " + suite.Through
		}
		if suite.Parts != nil {
			line += " (" + spell(suite.Parts) + ")"
		}
		all = append(all, line)
	}
	return strings.Join(all, "; ")
}

func TestWithoutTakesAFlagWithItsValue(t *testing.T) {
	for line, want := range map[string]string{
		`tsc -b && mocha -b -R dot --reporter=spec "a -b"`: `tsc -b && mocha "a -b"`,
		`jest --watchAll false src`:                        `jest src`,
		`jest --watch-all src`:                             `jest src`,
		`jest --no-watchAll -b 2 -i`:                       `jest -i`,
		`jest --reporters default junit -i`:                `jest -i`,
		`jest '--reporters=a b' src`:                       `jest src`,
	} {
		if got := without(line, "-b", "-R=", "--reporter=", "--watchAll", "--reporters..."); got != want {
			t.Errorf("%s gives %s, want %s", line, got, want)
		}
	}
}

func TestReadGoCommand(t *testing.T) {
	for line, want := range map[string]string{
		`go test -race -tags 'a b' -run X ./x ./y/... -args z`:  "[./x ./y/...] [race a b] [-args z]",
		`go test -ldflags '-s -w' -v '-tags=a,b' example.com/x`: "[example.com/x] [a b] []",
		`cd x && GOFLAGS=-tags=a go test -count 1`:              "[] [a] []",
	} {
		c := readGoCommand(line)
		if got := fmt.Sprint(c.packages, c.tags(), c.tail); got != want {
			t.Errorf("%s gives %s, want %s", line, got, want)
		}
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
