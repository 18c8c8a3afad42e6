package experiment_test

import (
	"fmt"
	"strings"
	"testing"

	"pear/internal/referee"
	"pear/internal/toolchain"
)

// reachProject has a function `twice` that the change writes, and a test of it in which CHECK stands for a condition.
type reachProject struct {
	base                files
	source, code        string
	testFile, test      string
	calls, onlyMentions string
}

func reachProjects() map[string]reachProject {
	script := func(runner, imports string) reachProject {
		return reachProject{
			files{"package.json": `{"scripts": {"test": "` + runner + `"}}`, ".gitignore": "node_modules\n", "sum.js": "exports.one = () => 1;\n"},
			"sum.js", "'use strict';\nexports.one = () => 1;\nexports.twice = (n) => ({ n: n * 2 }).n;\nexports.unused = function () {\n  'use strict';\n  return 0;\n};\n",
			"test/sum.test.js", imports + "const sum = require('../sum.js');\nit('twice', () => require('node:assert').ok(CHECK));\n",
			"sum.twice(2) === 4", "typeof sum.twice === 'function'",
		}
	}
	return map[string]reachProject{
		"go": {
			files{"go.mod": goMod, "sum.go": goCode("")},
			"sum.go", goCode("func Twice[N int | int8](n N) N { return n * 2 }\nfunc unused() {\n\n\treturn\n}"),
			"sum_test.go", goTests("TestTwice", "CHECK"), "Twice(2) == 4", "len([]any{Twice[int]}) == 1",
		},
		"pytest": {
			files{"pyproject.toml": "[tool.pytest.ini_options]\n", "sum_.py": ""},
			"sum_.py", "\"\"\"Sums.\"\"\"\nfrom __future__ import annotations\ndef twice(n):\n    \"\"\"Doubles.\"\"\"\n    return n * 2\ndef unused():\n\tif True:\n\t\treturn 0\n",
			"test_sum.py", "import sum_\n\ndef test_twice():\n    assert CHECK\n", "sum_.twice(2) == 4 and sum_.twice.__doc__ == 'Doubles.'", "callable(sum_.twice)",
		},
		"node": script("node --test", "const { it } = require('node:test');\n"), "jest": script("jest", ""), "mocha": script("mocha", ""),
		"vitest": {
			files{"package.json": `{"type": "module", "scripts": {"test": "vitest run"}}`, ".gitignore": "node_modules\n", "sum.ts": "export {};\n"},
			"sum.ts", "export const twice = <N extends number>(n: N): number => n * 2;\nexport class A {\n  unused(): number {\n    return 0;\n  }\n}\n",
			"sum.test.ts", "import { expect, it } from 'vitest';\nimport * as sum from './sum';\nit('twice', () => expect(CHECK).toBe(true));\n",
			"sum.twice(2) === 4", "typeof sum.twice === 'function'",
		},
	}
}

func TestTestsMustReachTheChangedCodeSlow(t *testing.T) {
	toolchain.Slow(t)
	isolate(t)
	for runner, c := range reachProjects() {
		t.Run(runner, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, c.base)
			if c.base["package.json"] != "" {
				p.installPackages(false)
			} else {
				toolchain.Need(t, runner)
			}
			base := p.snapshot()
			judge := func(check string, kind referee.Kind) referee.Judgement {
				p.write(files{c.source: c.code, c.testFile: strings.ReplaceAll(c.test, "CHECK", check)})
				return p.judge(referee.Claim{Base: base, Head: p.snapshot(), Kind: kind})
			}
			j := judge(c.calls, referee.Unit)
			want(t, "verdict", j.Verdict, referee.Verified)
			if warnings := fmt.Sprint(j.Warnings); len(j.Warnings) != 1 || !strings.Contains(warnings, "unused (lines ") {
				t.Errorf("want only the unused function named, got %s", warnings)
			}
			wantRejected(t, judge(c.onlyMentions, referee.Unit), false, "run none of the changed functions")
			want(t, "verdict of a check", judge(c.onlyMentions, referee.Whole).Verdict, referee.Unproven)
		})
	}
}

func TestAFileThatNoLongerParsesIsRejectedSlow(t *testing.T) {
	toolchain.Slow(t)
	toolchain.Need(t, "python3")
	isolate(t)
	for name, versions := range map[string][2]string{
		"tool.py": {"print(1)\n", "def f(:\n"}, "tool.js": {"f(1)\n", "f((\n"}, "tool.tsx": {"const a = <b />;\n", "const a = <b>;\n"},
		"tool.go": {"package a\n", "package a\nfunc {\n"}, "data.json": {"{}\n", "{\"a\": \n"},
	} {
		p := newProject(t, files{name: versions[0]})
		good := p.snapshot()
		p.write(files{name: versions[1]})
		broken := p.snapshot()
		wantRejected(t, p.judge(referee.Claim{Base: good, Head: broken}), false, name+": this file does not parse")
		p.write(files{name: "\n" + versions[1]})
		want(t, "verdict on "+name+", which never parsed", p.judge(referee.Claim{Base: broken, Head: p.snapshot()}).Verdict, referee.Unproven)
	}
}
