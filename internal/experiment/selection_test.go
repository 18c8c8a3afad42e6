package experiment_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pear/internal/experiment"
	"pear/internal/referee"
	"pear/internal/toolchain"
)

// TestSelectionSlow has three modules in each language: low, high, which imports it and
// has the only test of it, and apart, whose test writes the file RUNS.
func TestSelectionSlow(t *testing.T) {
	toolchain.Slow(t)
	isolate(t)
	crate := func(name, more string) string {
		return "[package]\nname = \"" + name + "\"\nversion = \"0.1.0\"\nedition = \"2021\"\n" + more
	}
	for title, c := range map[string]struct {
		low     string
		project files
	}{
		"go": {"low/low.go", files{
			"go.mod":              goMod,
			"low/low.go":          "package low\n\nfunc Low() int { return 41 }\n",
			"high/high.go":        "package high\n\nimport \"example.com/sum/low\"\n\nfunc High() int { return low.Low() + 1 }\n",
			"high/high_test.go":   strings.Replace(goTests("TestHigh", "High() == 42"), "package sum", "package high", 1),
			"apart/apart_test.go": "package apart\n\nimport (\n\t\"os\"\n\t\"testing\"\n)\n\nfunc TestApart(t *testing.T) {\n\tif err := os.WriteFile(`RUNS`, nil, 0o644); err != nil {\n\t\tt.Error(err)\n\t}\n}\n",
		}},
		"node": {"lib/low/index.mjs", files{
			"package.json":        `{"scripts": {"test": "node --test"}}`,
			"lib/low/index.mjs":   "export const low = () => 41\n",
			"lib/high.mjs":        "import { low } from './low/index.mjs'\nexport const high = () => low() + 1\n",
			"test/top.test.mjs":   "import test from 'node:test'\nimport assert from 'node:assert'\nimport { high } from '../lib/high.mjs'\ntest('high', () => assert.equal(high(), 42))\n",
			"test/apart.test.mjs": "import test from 'node:test'\nimport fs from 'node:fs'\ntest('apart', () => fs.writeFileSync('RUNS', ''))\n",
		}},
		"pytest": {"shop/low.py", files{
			"pyproject.toml":      "[tool.pytest.ini_options]\npythonpath = ['.']\n",
			"shop/__init__.py":    "",
			"shop/low.py":         "def low():\n    return 41\n",
			"shop/high.py":        "from . import (\n    low,\n)\n\n\ndef high():\n    return low.low() + 1\n",
			"tests/test_top.py":   "from shop.high import high\n\n\ndef test_high():\n    assert high() == 42\n",
			"tests/test_apart.py": "def test_apart():\n    open('RUNS', 'w').close()\n",
		}},
		"pytest, by a computed name": {"plugins/low.py", files{
			"pyproject.toml":      "[tool.pytest.ini_options]\npythonpath = ['.']\n",
			"plugins/low.py":      "def value():\n    return 41\n",
			"high.py":             "import importlib\n\n\ndef high(name):\n    return importlib.import_module('plugins.' + name).value() + 1\n",
			"tests/test_top.py":   "from high import high\n\n\ndef test_high():\n    assert high('low') == 42\n",
			"tests/test_apart.py": "def test_apart():\n    open('RUNS', 'w').close()\n",
		}},
		"node, by a computed name": {"plugins/low.js", files{
			"package.json":       `{"scripts": {"test": "node --test"}}`,
			"plugins/low.js":     "exports.value = () => 41\n",
			"high.js":            "exports.high = (name) => require('./plugins/' + name).value() + 1\n",
			"test/top.test.js":   "require('node:test')('high', () => require('node:assert').equal(require('../high').high('lo' + 'w'), 42))\n",
			"test/apart.test.js": "require('node:test')('apart', () => require('node:fs').writeFileSync('RUNS', ''))\n",
		}},
		"cargo": {"low/src/lib.rs", files{
			".gitignore":       "target\nCargo.lock\n",
			"Cargo.toml":       "[workspace]\nresolver = \"2\"\nmembers = [\"low\", \"high\", \"apart\"]\n",
			"low/Cargo.toml":   crate("low", "[lib]\ndoctest = false\n"),
			"low/src/lib.rs":   "pub fn low() -> i32 { 41 }\n",
			"high/Cargo.toml":  crate("high", "[lib]\ndoctest = false\n[dependencies]\nlow = { path = \"../low\" }\n"),
			"high/src/lib.rs":  "#[test]\nfn high() { assert_eq!(low::low() + 1, 42); }\n",
			"apart/Cargo.toml": crate("apart", "[lib]\ndoctest = false\n"),
			"apart/src/lib.rs": "#[test]\nfn apart() { std::fs::write(\"RUNS\", \"\").unwrap(); }\n",
		}},
	} {
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			program, _, _ := strings.Cut(title, ",")
			toolchain.Need(t, strings.Replace(program, "pytest", "python3", 1))
			runs := filepath.Join(t.TempDir(), "runs")
			for name, source := range c.project {
				c.project[name] = strings.ReplaceAll(source, "RUNS", runs)
			}
			p := newProject(t, c.project)
			p.options.Tests.SelectAfter.Duration = time.Nanosecond
			r, base := experiment.New(p.ws, p.options), p.snapshot()
			defer r.Close()
			_, err := r.Measure(t.Context(), base)
			p.must(err)
			ranApart := func(change files, claim referee.Claim, verdict referee.Verdict) bool {
				t.Helper()
				p.write(change)
				claim.Base, claim.Head = base, p.snapshot()
				_ = os.Remove(runs) // It is there only if that test ran.
				j := p.ask(r, claim)
				want(t, "verdict", j.Verdict, verdict)
				want(t, "tests", j.Counts.Passed+j.Counts.Failed, 2)
				_, err := os.Stat(runs)
				return err == nil
			}
			broken, harmless := files{c.low: strings.Replace(c.project[c.low], "41", "40", 1)}, files{c.low: strings.Replace(c.project[c.low], "41", "40 + 1", 1)}
			want(t, "ran the other test for a change that breaks an importer", ranApart(broken, referee.Claim{}, referee.Rejected), false)
			want(t, "ran it for a harmless change", ranApart(harmless, referee.Claim{}, referee.Unproven), false)
			want(t, "ran it at the end", ranApart(nil, referee.Claim{Kind: referee.Whole}, referee.Unproven), true)
			want(t, "ran it for a change of data", ranApart(files{"rates.csv": "1,2\n"}, referee.Claim{}, referee.Unproven), true)
		})
	}
}
