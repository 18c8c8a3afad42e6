package experiment_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pear/internal/referee"
	"pear/internal/toolchain"
)

// recordedProject has the functions a, b and c, which return 10, 20 and 30, and a test of each that adds its
// letter to the file RUNS. The word NEXT stands where a can be made to call b.
type recordedProject struct {
	needs, source string
	files         files
}

func recordedProjects() map[string]recordedProject {
	script := func(command, imports string) recordedProject {
		project := files{
			"package.json": `{"scripts": {"test": "` + command + `"}}`, ".gitignore": "node_modules\n",
			"lib.js": "const a = () => 10 /* NEXT */;\nfunction b() { return 20; }\nconst c = () => 30;\nmodule.exports = { a, b, c };\n",
		}
		for i, letter := range []string{"a", "b", "c"} {
			project[letter+".test.js"] = imports + strings.NewReplacer("LETTER", letter, "VALUE", []string{"10", "20", "30"}[i]).Replace(
				"it('LETTER', () => { require('node:fs').appendFileSync('RUNS', 'LETTER'); require('node:assert').equal(lib.LETTER(), VALUE); });\n")
		}
		return recordedProject{"node", "lib.js", project}
	}
	vitest := script("vitest run", "import { it } from 'vitest';\nimport * as lib from './lib.js';\n")
	vitest.files["lib.js"] = strings.Replace(vitest.files["lib.js"], "module.exports =", "export", 1)
	pythonCode := "def a():\n    return 10 # NEXT\n\n\ndef b():\n    for _ in 'x':\n        return 20\n\n\ndef c():\n    return 30\n"
	note := "import lib\n\n\ndef note(letter):\n    with open('RUNS', 'a') as runs:\n        runs.write(letter)\n\n\n"
	pytest, unittest, golang := note, "import unittest\n"+note, files{"go.mod": goMod}
	for i, letter := range []string{"a", "b", "c"} {
		fill := strings.NewReplacer("LETTER", letter, "UPPER", strings.ToUpper(letter), "VALUE", []string{"10", "20", "30"}[i]).Replace
		pytest += fill("def test_LETTER():\n    note('LETTER')\n    assert lib.LETTER() == VALUE\n\n\n")
		unittest += fill("class TestUPPER(unittest.TestCase):\n    def test_it(self):\n        note('LETTER')\n        self.assertEqual(lib.LETTER(), VALUE)\n\n\n")
		golang[letter+"_test.go"] = fill("package sum\n\nimport (\n\t\"os\"\n\t\"testing\"\n)\n\nfunc TestUPPER(t *testing.T) {\n" +
			"\truns, _ := os.OpenFile(`RUNS`, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)\n\truns.WriteString(\"LETTER\")\n\tif LETTER() != VALUE {\n\t\tt.Fail()\n\t}\n}\n")
	}
	golang["lib.go"] = "package sum\n\nfunc a() int { return 10 /* NEXT */ }\n\nfunc b() int { return 20 }\n\nfunc c() int { return 30 }\n"
	return map[string]recordedProject{
		"node": script("node --test", "const { it } = require('node:test');\nconst lib = require('./lib.js');\n"),
		"jest": script("jest", "const lib = require('./lib.js');\n"), "vitest": vitest,
		"go":     {"go", "lib.go", golang},
		"pytest": {"python3", "lib.py", files{"pyproject.toml": "[tool.pytest.ini_options]\n", "lib.py": pythonCode, "test_lib.py": pytest}},
		"unittest": {"python3", "lib.py", files{
			"Makefile": "test:\n\tpython3 -m unittest\n", "lib.py": pythonCode, "test_lib.py": unittest,
		}},
	}
}

// turns judges a project again and again, as the hook does, each time in a new process.
type turns struct {
	*fixture
	runs  string
	files files
	claim referee.Claim
}

func newTurns(t *testing.T, project files) *turns {
	t.Helper()
	runs := filepath.Join(t.TempDir(), "runs")
	for name, source := range project {
		project[name] = strings.ReplaceAll(source, "RUNS", runs)
	}
	p := newProject(t, project)
	if manifest := project["package.json"]; manifest != "" && !strings.Contains(manifest, "node --test") {
		p.installPackages(false)
	}
	return &turns{p, runs, project, referee.Claim{Kind: referee.Whole, Base: p.snapshot(), Selecting: referee.Always}}
}

// after edits a file, and returns the judgement and the letters of the tests that ran.
func (s *turns) after(file, old, now string) (referee.Judgement, string) {
	s.t.Helper()
	s.files[file] = strings.Replace(s.files[file], old, now, 1)
	s.write(files{file: s.files[file]})
	s.must(os.WriteFile(s.runs, nil, 0o600))
	s.claim.Head = s.snapshot()
	j := s.judge(s.claim)
	letters, err := os.ReadFile(s.runs)
	s.must(err)
	slices.Sort(letters)
	return j, string(slices.Compact(letters))
}

func TestARecordSelectsTestsSlow(t *testing.T) {
	toolchain.Slow(t)
	isolate(t)
	for runner, project := range recordedProjects() {
		t.Run(runner, func(t *testing.T) {
			t.Parallel()
			toolchain.Need(t, project.needs)
			s := newTurns(t, project.files)
			s.after(project.source, "30", "29 + 1")

			next := map[bool]string{true: "# NEXT", false: "/* NEXT */"}[project.needs == "python3"]
			j, ran := s.after(project.source, next, "+ b() - 20")
			want(t, "tests run for a second function", ran, "a")
			want(t, "counts", j.Counts, referee.Counts{Passed: 3, LeftOut: 2})
			want(t, "both functions are known to be run", j.KeptBehaviour, true)

			s.claim.Base = s.claim.Head // As after a commit.
			j, _ = s.after(project.source, "return 20", "return 21")
			want(t, "counts, by what the last run saw a call", j.Counts, referee.Counts{Passed: 1, Failed: 2, LeftOut: 1})
			want(t, "verdict", j.Verdict, referee.Rejected)
		})
	}
}

// TestSharedResultsSelectEveryUserSlow breaks functions whose results a second test gets without running them.
func TestSharedResultsSelectEveryUserSlow(t *testing.T) {
	toolchain.Slow(t)
	toolchain.Need(t, "python3")
	isolate(t)
	s := newTurns(t, files{
		"pyproject.toml": "[tool.pytest.ini_options]\n",
		"lib.py": `import functools

def cached_value(): return 1
def lazy_value(): return 2
def fixture_value(): return 3
def imported_value(): return 4
def child_value(): return 5
def served_value(): return 6

@functools.cache
def cached(): return cached_value()

class Lazy:
    value = None
    def get(self):
        if self.value is None:
            self.value = lazy_value()
        return self.value

lazy = Lazy()
`,
		"late.py": "import lib\nVALUE = lib.imported_value()\n",
		"test_lib.py": `import subprocess, sys, pytest, lib

SERVER = []

@pytest.fixture(scope="session")
def shared(): return lib.fixture_value()

def ask():
    if not SERVER:
        code = "import lib, sys\nfor _ in sys.stdin: print(lib.served_value(), flush=True)"
        SERVER.append(subprocess.Popen([sys.executable, "-c", code], stdin=-1, stdout=-1))
    SERVER[0].stdin.write(b"\n")
    SERVER[0].stdin.flush()
    return int(SERVER[0].stdout.readline())

def test_first(shared):
    import late
    assert lib.cached() and lib.lazy.get() and ask()

def test_cached(): assert lib.cached() == 1
def test_lazy(): assert lib.lazy.get() == 2
def test_fixture(shared): assert shared == 3
def test_imported(): assert __import__("late").VALUE == 4
def test_child(): assert subprocess.check_output([sys.executable, "-c", "import lib; print(lib.child_value())"], env={}) == b"5\n"
def test_served(): assert ask() == 6
`,
	})
	s.breakEach(t, "lib.py", "1", "2", "3", "4", "5", "6")
}

func TestSharedResultsSelectEveryUserInGoSlow(t *testing.T) {
	toolchain.Slow(t)
	isolate(t)
	s := newTurns(t, files{
		"go.mod": goMod,
		"lib.go": `package sum

import "sync"

func onceValue() int   { return 1 }
func globalValue() int { return 2 }
func fieldValue() int  { return 3 }

var once = sync.OnceValue(onceValue)

var kept int

func global() int {
	if kept == 0 {
		kept = globalValue()
	}
	return kept
}

type lazy struct{ value int }

func (l *lazy) get() int {
	if l.value == 0 {
		l.value = fieldValue()
	}
	return l.value
}

var field lazy
`,
		"lib_test.go": strings.ReplaceAll(`package sum

import "testing"

func TestFirst(t *testing.T)  { if once()*global()*field.get() == 0 FAIL }
func TestOnce(t *testing.T)   { if once() != 1 FAIL }
func TestGlobal(t *testing.T) { if global() != 2 FAIL }
func TestField(t *testing.T)  { if field.get() != 3 FAIL }
`, "FAIL", "{ t.Fail() }"),
	})
	s.breakEach(t, "lib.go", "1", "2", "3")
}

// breakEach makes one value wrong at a time, and wants exactly one test to fail for it.
func (s *turns) breakEach(t *testing.T, file string, values ...string) {
	for _, value := range values {
		j, _ := s.after(file, "return "+value, "return 9"+value)
		want(t, "failures when the value "+value+" is wrong", j.Counts.Failed, 1)
		s.files[file] = strings.Replace(s.files[file], "return 9", "return ", 1)
		s.shell("rm .git/pear/reach/*-" + string(s.claim.Head)) // Or the next turn would undo this one too.
	}
}

func TestProbesFailNoTestSlow(t *testing.T) {
	toolchain.Slow(t)
	toolchain.Need(t, "python3")
	isolate(t)
	s := newTurns(t, files{
		"pyproject.toml": "[tool.pytest.ini_options]\n",
		"lib.py":         "def a():\n    return 10\n\n\ndef b():\n    return 20\n",
		"test_a.py":      "import lib\n\n\ndef test_a():\n    assert lib.a() == 10\n",
		"test_short.py":  "def test_short():\n    assert len(open('lib.py').read()) < 60\n",
	})
	j, _ := s.after("lib.py", "20", "21")
	want(t, "counts", j.Counts, referee.Counts{Passed: 2})
	for _, warning := range j.Warnings {
		want(t, "the check that warns", warning.Check, "reach")
	}
	j, _ = s.after("lib.py", "21", "21 + 100000000000000000000")
	want(t, "verdict once the source is too long", j.Verdict, referee.Rejected)
}
