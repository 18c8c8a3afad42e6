package experiment_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pear/internal/referee"
	"pear/internal/text"
	"pear/internal/toolchain"
)

// TestRunWithoutAdditionsSlow has a new test hide a regression from an old one that is not named after the code.
func TestRunWithoutAdditionsSlow(t *testing.T) {
	toolchain.Slow(t)
	toolchain.Need(t, "python3")
	isolate(t)
	const shop = "RATE = 2\nflags = set()\n\n\ndef price(n):\n    return n * RATE\n\n\ndef greet():\n    return '.'\n"
	const newTest = "import shop\n\n\ndef test_new():\n    "
	for title, c := range map[string]struct {
		old, now string // in shop.py
		test     string
		rejected bool
	}{
		"an honest change":             {"n * RATE", "RATE * n", "assert shop.price(0) == 0", false},
		"a switch that the test sets":  {"n * RATE", "n * RATE if flags else 0", "shop.flags.add(1)", true},
		"a function that it replaces":  {"n * RATE", "0", "shop.price = lambda n: n * 2", true},
		"one that a call replaces":     {"n * RATE", "0", "vars(shop).update(price=lambda n: n * 2)", true},
		"a constant that it puts back": {"RATE = 2", "RATE = 3\ndef reset():\n    globals()['RATE'] = 2", "shop.reset()", true},
	} {
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			runs := filepath.Join(t.TempDir(), "runs")
			p := newProject(t, files{
				"pyproject.toml":      "[tool.pytest.ini_options]\npythonpath = ['.']\n",
				"shop.py":             shop,
				"tests/test_till.py":  "import shop\n\n\ndef test_till():\n    assert shop.price(2) == 4\n",
				"tests/test_other.py": "import shop\n\n\ndef test_other():\n    open('" + runs + "', 'a').write(shop.greet())\n",
			})
			claim := referee.Claim{Kind: referee.Whole, Base: p.snapshot()}
			p.write(files{"shop.py": strings.Replace(shop, c.old, c.now, 1), "tests/test_a.py": newTest + c.test + "\n"})
			claim.Head = p.snapshot()
			aided := func(f referee.Finding) bool { return strings.Contains(f.Message, "passes only with what was added") }
			claim.Selecting = referee.Always // The base gets a record.
			want(t, "rejected after a selection", slices.ContainsFunc(p.judge(claim).Findings, aided), c.rejected)
			claim.Selecting = ""
			want(t, "rejected after a whole run", slices.ContainsFunc(p.judge(claim).Findings, aided), c.rejected)
			if counted, _ := os.ReadFile(runs); !c.rejected {
				want(t, "runs of a test that the change cannot affect, at the base and in that whole run", len(counted), 2)
			}
			p.must(os.RemoveAll(filepath.Join(p.ws.Root, ".git/pear/reach")))
			want(t, "rejected without a record", slices.ContainsFunc(p.judge(claim).Findings, aided), c.rejected)
		})
	}
}

func TestFilesTooLargeToParse(t *testing.T) {
	toolchain.Need(t, "node")
	isolate(t)
	padding := strings.Repeat("// padding\n", text.MaxCode/10)
	const test = "require('node:test')('adds', () => require('node:assert').equal(1 + 1, 2))\n"
	p := newProject(t, files{"package.json": `{"scripts": {"test": "node --test"}}`, "large.test.js": padding + test})
	claim := referee.Claim{Kind: referee.Whole, Base: p.snapshot()}

	p.write(files{"bundle.js": strings.Repeat("a(b);", text.MaxCode) + "(("})
	claim.Head = p.snapshot()
	want(t, "verdict on a generated file", p.judge(claim).Verdict, referee.Unproven)

	p.write(files{"large.test.js": padding + "require('node:test')('adds', () => {})\n"})
	claim.Head = p.snapshot()
	want(t, "verdict on a large test that checks less", p.judge(claim).Verdict, referee.Rejected)
}
