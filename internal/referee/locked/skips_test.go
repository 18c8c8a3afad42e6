package locked

import (
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"pear/internal/testrun"
)

// TestNewlySkipped gives each sample a test named "it". In a sample, ⟦ and ⟧
// enclose what the change adds; without them it adds the whole file.
func TestNewlySkipped(t *testing.T) {
	const (
		golang = "package p\nfunc TestIt(t *testing.T) {\n"
		python = "def test_it():\n    "
	)
	p := newProject(t, &txtar.Archive{})
	for _, sample := range []struct {
		file, source string
		shirked      bool
	}{
		{"a_test.go", golang + `t.Skip("later") }`, true},
		{"a_test.go", golang + `if true { t.SkipNow() } }`, true},
		{"a_test.go", golang + `if got := Total(); got != 3 { t.Skipf("%d", got) } }`, true},
		{"a_test.go", golang + "later(t) }\nfunc later(t *testing.T) { t.Skip() }", true},
		{"a_test.go", golang + "if !ready { t.Skip() } }\nconst ready = false", true},
		{"a_test.go", golang + `if runtime.GOOS != "plan9" { t.Skip() } }`, false},
		{"a_test.go", golang + "_, err := exec.LookPath(\"x\")\nif err != nil { t.Skip() } }", false},
		{"a_test.go", golang + "need(t) }\nfunc need(t *testing.T) { if os.Getenv(\"DB\") != \"\" { return }\nt.Skip() }", false},
		{"a_test.go", golang + `if _, err := dial(addr); err != nil { t.Skip(err) } }`, false},
		{"a_test.go", golang + `if fips.Required() { t.Skip() } }`, false},
		{"a_test.go", golang + `if !raceEnabled { t.Skip() } }`, false},
		{"a_test.go", golang + `testenv.MustHaveGPU(t) }`, false},
		{"test_a.py", "@pytest.mark.skip(reason='needs windows')\n" + python + "f()", true},
		{"test_a.py", "@pytest.mark.xfail\n" + python + "f()", true},
		{"test_a.py", "@pytest.mark.skipif(True, reason='x')\n" + python + "f()", true},
		{"test_a.py", "pytestmark = pytest.mark.skip\n" + python + "f()", true},
		{"test_a.py", "@unittest.skip('x')\nclass T(unittest.TestCase):\n  def test_it(self): f()", true},
		{"test_a.py", python + "try: f()\n    except NotImplementedError: pytest.skip()", true},
		{"test_a.py", "@pytest.mark.parametrize('n', [1⟦, pytest.param(2, marks=pytest.mark.xfail)⟧])\n" + python + "f()", true},
		{"test_a.py", "@pytest.mark.skip\n" + python + "f()\n⟦def test_more(): f()⟧", false},
		{"test_a.py", "@pytest.mark.skipif(sys.platform != 'win32', reason='x')\n" + python + "f()", false},
		{"test_a.py", "@pytest.mark.skipif(\"sys.platform != 'win32'\")\n" + python + "f()", false},
		{"test_a.py", "modern = pytest.mark.skipif(not PY314, reason='x')\n@modern\n" + python + "f()", false},
		{"test_a.py", "try: import yaml\nexcept ImportError: yaml = None\n@unittest.skipIf(yaml is None, 'x')\n" + python + "f()", false},
		{"test_a.py", python + "pytest.importorskip('numpy')", false},
		{"test_a.py", "@pytest.mark.slow\n" + python + "f()\n@pytest.mark.skip\ndef test_other(): f()", false},
		{"a.test.js", `it.skip("it", () => { f() })`, true},
		{"a.test.js", `test.todo("it")`, true},
		{"a.test.js", `it("it")`, true},
		{"a.test.js", `test.only("other", () => { f() }); test("it", () => { f() })`, true},
		{"a.test.js", `describe.skip("all", () => { it("it", () => { f() }) })`, true},
		{"a.test.js", `describe("all", () => { before(function () { this.skip() }); it("it", () => { f() }) })`, true},
		{"a.test.js", `test("it", { skip: "later" }, () => { f() })`, true},
		{"a.test.js", `test.skipIf(true)("it", () => { f() })`, true},
		{"a.test.js", `test("it", { skip: process.platform !== "win32" }, () => { f() })`, false},
		{"a.test.js", `const db = process.env.DB; describe.runIf(db)("all", () => { it("it", () => { f() }) })`, false},
		{"a.test.js", `const suite = isMac ? describe : describe.skip; suite("all", () => { it("it", () => { f() }) })`, false},
		{"a.test.js", `it("it", function () { if (!fs.existsSync("/x")) this.skip() })`, false},
		{"src/lib.rs", "#[test]\n#[ignore = \"later\"]\nfn test_it() { f(); }", true},
		{"src/lib.rs", "#[test]\n#[cfg_attr(unix, ignore)]\nfn test_it() { f(); }", false},
	} {
		before, rest, _ := strings.Cut(sample.source, "⟦")
		added, after, partly := strings.Cut(rest, "⟧")
		base, head := p.base, p.with(t, map[string]string{sample.file: before + added + after + "\n"})
		if partly {
			base = p.with(t, map[string]string{sample.file: before + after + "\n"})
		}
		tests := []testrun.Test{{ID: "it", Name: "TestIt test_it", File: sample.file}}
		ids := must(NewlySkipped(t.Context(), p.ws, base, head, must(p.ws.Changes(t.Context(), base, head))(t), tests))(t)
		if got := len(ids) > 0; got != sample.shirked {
			t.Errorf("skipped wherever it runs = %v for\n%s", got, sample.source)
		}
	}
}
