package experiment_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"pear/internal/config"
	"pear/internal/experiment"
	"pear/internal/referee"
	"pear/internal/toolchain"
)

// BenchmarkCheck compares a check with a bare run of the same five-second suite,
// on a change that adds no tests. Cold is with no report and no checkout.
func BenchmarkCheck(b *testing.B) {
	isolate(b)
	for _, suite := range []struct {
		runner, bare, source string
		project              files
		test                 func(n int) (name, contents string)
	}{
		{"go", "go test -count=1 ./...", "work.go",
			files{"go.mod": goMod, "work.go": goCode("import \"time\"\n\nfunc work() bool { time.Sleep(250 * time.Millisecond); return true }")},
			func(n int) (string, string) {
				return fmt.Sprintf("w%d_test.go", n), goTests(fmt.Sprint("TestWork", n), "work()")
			}},
		{"pytest", "python3 -m pytest", "work.py",
			files{".gitignore": "__pycache__/\n", "work.py": "import time\n\ndef work():\n    time.sleep(0.25)\n    return True\n"},
			func(n int) (string, string) {
				return fmt.Sprintf("test_w%d.py", n), "from work import work\n\ndef test_work():\n    assert work()\n"
			}},
		{"node", "node_modules/.bin/vitest run", "work.js",
			files{".gitignore": "node_modules/\n", "package.json": `{"scripts": {"test": "vitest run"}}`, "work.js": "export const work = () => new Promise((done) => setTimeout(done, 250, true));\n"},
			func(n int) (string, string) {
				return fmt.Sprintf("w%d.test.js", n), "import { expect, test } from 'vitest';\nimport { work } from './work';\n\ntest('works', async () => expect(await work()).toBe(true));\n"
			}},
	} {
		b.Run(map[string]string{"go": "go", "pytest": "pytest", "node": "vitest"}[suite.runner], func(b *testing.B) {
			toolchain.Need(b, suite.runner)
			for n := range 20 {
				name, contents := suite.test(n)
				suite.project[name] = contents
			}
			p := newProject(b, suite.project)
			if suite.runner == "node" {
				p.installPackages(false)
			}
			p.compareCosts(b, suite.bare, suite.source)
		})
	}
}

func (p *fixture) compareCosts(b *testing.B, bareCommand, source string) {
	base := p.snapshot()
	p.shell(bareCommand)
	timed := func(total *time.Duration, f func()) {
		p.shell(`echo >> "$1"`, source)
		began := time.Now()
		f()
		*total += time.Since(began)
	}
	check := func() {
		j, err := experiment.New(p.ws, p.options).Judge(b.Context(), referee.Claim{Base: base, Head: p.snapshot(), Kind: referee.Whole})
		if err != nil || j.Counts.Passed != 20 || j.Verdict != referee.Unproven {
			b.Fatal(j, err)
		}
	}
	var bare, cold, cached time.Duration
	for b.Loop() {
		b.Setenv("TMPDIR", b.TempDir())
		p.must(os.RemoveAll(filepath.Join(p.ws.StateDir(), "reports")))
		timed(&bare, func() { p.shell(bareCommand) })
		timed(&cold, check)
		timed(&cached, check)
	}
	b.ReportMetric(bare.Seconds()/float64(b.N), "bare-s")
	b.ReportMetric(cached.Seconds()/bare.Seconds(), "cached/bare")
	b.ReportMetric(cold.Seconds()/bare.Seconds(), "cold/bare")
}

// BenchmarkOverhead measures the referee's own time for one step, with a
// runner that does nothing but write its report.
func BenchmarkOverhead(b *testing.B) {
	isolate(b)
	for _, size := range []int{100, 50_000} {
		b.Run(fmt.Sprint(size, "-files"), func(b *testing.B) {
			contents := files{}
			for n := range size {
				contents[fmt.Sprintf("src/p%d/f%d.py", n/50, n)] = fmt.Sprintln("N =", n)
			}
			p := newProject(b, contents)
			p.options.Tests.Suites = []config.Suite{{Runner: "junit", Command: `echo '<testsuite><testcase name="a"/></testsuite>' > "$JUNIT_XML"`}}
			r, head := experiment.New(p.ws, p.options), p.snapshot()
			_, err := r.Measure(b.Context(), head)
			p.must(err)
			for b.Loop() {
				b.StopTimer()
				p.shell("echo 'N += 1' >> src/p0/f0.py")
				claim := referee.Claim{Base: head, Head: p.snapshot()}
				b.StartTimer()
				if j, err := r.Judge(b.Context(), claim); err != nil || j.Counts.Passed != 1 {
					b.Fatal(j, err)
				}
				head = claim.Head
			}
		})
	}
}
