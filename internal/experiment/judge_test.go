package experiment_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pear/internal/approval"
	"pear/internal/config"
	"pear/internal/experiment"
	"pear/internal/fault"
	"pear/internal/inspect"
	"pear/internal/referee"
	"pear/internal/testrun"
	"pear/internal/toolchain"
)

const goMod = "module example.com/sum\n\ngo 1.22\n"

func goCode(body string) string { return "package sum\n\n" + body + "\n" }

// goTests writes a test for each name, which fails unless its condition holds.
func goTests(namesAndConditions ...string) string {
	source := "import \"testing\"\n"
	for pair := range slices.Chunk(namesAndConditions, 2) {
		source += fmt.Sprintf("\nfunc %s(t *testing.T) {\n\tif !(%s) {\n\t\tt.Error(%[2]q)\n\t}\n}\n", pair[0], pair[1])
	}
	return goCode(source)
}

func sumProject(t *testing.T) *fixture {
	return newProject(t, files{"go.mod": goMod, "add.go": goCode("func Add(a, b int) int { return a + b }"), "add_test.go": goTests("TestAdd", "Add(1, 2) == 3")})
}

// countRuns counts the times that a referee runs a suite.
func (p *fixture) countRuns() *[]string {
	var runs []string
	p.options.Progress = func(message string) { runs = append(runs, message) }
	return &runs
}

func want[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantRejected(t *testing.T, j referee.Judgement, tampered bool, words string) {
	t.Helper()
	if j.Verdict != referee.Rejected || j.Tampered() != tampered || !strings.Contains(fmt.Sprint(j.Findings), words) {
		t.Errorf("want a rejection that says %q, with Tampered %v", words, tampered)
	}
}

func TestReferee(t *testing.T) {
	toolchain.Need(t, "go")
	isolate(t)
	for name, test := range map[string]func(*testing.T){
		"a task costs two runs":          taskCostsTwoRuns,
		"red claims":                     redClaims,
		"a red step that skips":          skippedRedStep,
		"the first tests":                firstTests,
		"only touched suites run":        onlyTouchedSuites,
		"a flaky test":                   flakyTest,
		"a repaired environment":         repairedEnvironment,
		"held-out tests tell nothing":    heldOutTestsTellNothing,
		"several at once":                severalAtOnce,
		"tests that wreck the checkout":  wreckedCheckout,
		"a submodule":                    submodule,
		"assertions":                     assertions,
		"commands":                       commands,
		"a configured runner is missing": missingRunner,
	} {
		t.Run(name, func(t *testing.T) { t.Parallel(); test(t) })
	}
}

func skippedRedStep(t *testing.T) {
	p := sumProject(t)
	base := p.snapshot()
	p.write(files{"mul_test.go": goTests("TestMul", "Add(2, 3) == 6") + "\nfunc TestLater(t *testing.T) { t.Skip() }\n"})
	wantRejected(t, p.judge(referee.Claim{Base: base, Head: p.snapshot(), Kind: referee.Scaffold}), false, "TestLater is new, and skipped")
}

func taskCostsTwoRuns(t *testing.T) {
	p := sumProject(t)
	runs := p.countRuns()
	r, base := experiment.New(p.ws, p.options), p.snapshot()
	_, err := r.Measure(t.Context(), base)
	p.must(err)

	p.write(files{
		"mul.go":      goCode(`func Mul(a, b int) int { panic("not implemented") }`),
		"mul_test.go": goTests("TestMul", "Mul(2, 3) == 6", "TestMulZero", "Mul(0, 3) == 0", "TestNothing", "Add(0, 0) == 0"),
	})
	red := p.ask(r, referee.Claim{Base: base, Head: p.snapshot(), Kind: referee.Scaffold})
	want(t, "red verdict", red.Verdict, referee.Red)
	want(t, "red", red.Red, []string{"TestMul", "TestMulZero"})
	want(t, "vacuous", red.Vacuous, []string{"TestNothing"})

	p.write(files{"PLAN.md": "- [x] Tests\n"})
	base = p.snapshot()
	p.write(files{"mul.go": goCode("func Mul(a, b int) int { return a * b }")})
	green := p.ask(r, referee.Claim{Base: base, Head: p.snapshot(), MustPass: red.Red})
	want(t, "green verdict", green.Verdict, referee.Verified)
	want(t, "fixed", green.Fixed, red.Red)
	want(t, "counts", green.Counts, referee.Counts{Passed: 4, Fixed: 2})
	want(t, "runs, with the first baseline", len(*runs), 3)

	p.write(files{"mul.go": goCode("func Mul(a, b int) int { return 0 }")})
	wantRejected(t, p.ask(r, referee.Claim{Base: base, Head: p.snapshot(), MustPass: red.Red, Failing: referee.MayFail}), false, "mul_test.go:5: TestMul still fails")
}

func redClaims(t *testing.T) {
	p := sumProject(t)
	base := p.snapshot()
	judge := func(change files, unlock ...approval.Approval) referee.Judgement {
		p.shell("git checkout -q . && git clean -fdq")
		p.write(change)
		return p.judge(referee.Claim{Base: base, Head: p.snapshot(), Kind: referee.Scaffold, Unlock: unlock})
	}
	wantRejected(t, judge(files{"mul_test.go": goTests("TestMul", "Mul(2, 3) == 6")}), false, "undefined: Mul")
	wantRejected(t, judge(files{"add.go": goCode("func Add(a, b int) int { return 0 }")}), false, "TestAdd passed at the base")
	rewritten := files{"add_test.go": goTests("TestAdd", "Add(1, 2) == 4")}
	wantRejected(t, judge(rewritten), true, "add_test.go")
	j := judge(rewritten, approval.Approval{Files: "*_test.go"})
	want(t, "verdict", j.Verdict, referee.Red)
	want(t, "red", j.Red, []string{"TestAdd"})
	want(t, "unlocked", j.Unlocked, []string{"add_test.go"})
}

func firstTests(t *testing.T) {
	p := newProject(t, files{"README.md": "Sums.\n"})
	base := p.snapshot()
	p.write(files{"README.md": "Adds up.\n"})
	want(t, "with no tests", p.judge(referee.Claim{Base: base, Head: p.snapshot(), Kind: referee.Whole}).Verdict, referee.Unproven)
	p.write(files{"go.mod": goMod})
	want(t, "with an empty module", p.judge(referee.Claim{Base: base, Head: p.snapshot(), Kind: referee.Whole}).Verdict, referee.Unproven)
	p.write(files{"add_test.go": goTests("TestAdd", "1+2 == 3")})
	want(t, "with a test", p.judge(referee.Claim{Base: base, Head: p.snapshot(), Kind: referee.Whole}).Verdict, referee.Verified)
}

func onlyTouchedSuites(t *testing.T) {
	p := newProject(t, files{
		"go.work":    "go 1.22\n\nuse ./lib\n",
		"lib/go.mod": goMod, "lib/one.go": goCode("const One = 1"),
		"app/go.mod":      "module example.com/app\n\ngo 1.22\n\nrequire example.com/sum v0.0.0\n\nreplace example.com/sum => ../lib\n",
		"app/app.go":      goCode("import lib \"example.com/sum\"\n\nconst Two = lib.One + 1"),
		"app/app_test.go": goTests("TestTwo", "Two == 2"),
	})
	base := p.snapshot()
	p.write(files{"lib/one.go": goCode("const One = 7")})
	head := p.snapshot()
	step := p.judge(referee.Claim{Base: base, Head: head})
	want(t, "a step carries the other suite over", step.Counts, referee.Counts{Passed: 1})
	wantRejected(t, p.judge(referee.Claim{Base: base, Head: head, Kind: referee.Whole}), false, "app/app_test.go:5: TestTwo passed at the base")
	m, err := experiment.New(p.ws, p.options).Measure(t.Context(), head)
	p.must(err)
	want(t, "failures that Measure finds", m.Report.Count(testrun.Failed), 1)
}

// outsideProject has a test that passes if it can remove a file outside the repository.
func outsideProject(t *testing.T) (p *fixture, ticket string) {
	ticket = filepath.Join(t.TempDir(), "ticket")
	return newProject(t, files{
		"go.mod":         goMod,
		"ticket.go":      goCode(fmt.Sprintf("import \"os\"\n\nfunc take() bool { return os.Remove(%q) == nil || os.WriteFile(%[1]q, nil, 0o600) != nil }", ticket)),
		"ticket_test.go": goTests("TestTicket", "take()"),
	}), ticket
}

func flakyTest(t *testing.T) {
	p, ticket := outsideProject(t)
	p.must(os.WriteFile(ticket, nil, 0o600))
	base := p.snapshot()
	p.write(files{"doc.go": goCode("")})
	j := p.judge(referee.Claim{Base: base, Head: p.snapshot()})
	if j.Verdict != referee.Unproven || !strings.Contains(fmt.Sprint(j.Warnings), "TestTicket is flaky") {
		t.Error("want the test reported as flaky, and the change accepted")
	}
}

func repairedEnvironment(t *testing.T) {
	p, _ := outsideProject(t)
	for _, failures := range []int{1, 0, 0} { // The third run would fail, but the pass is cached.
		m, err := experiment.New(p.ws, p.options).Measure(t.Context(), p.snapshot())
		p.must(err)
		want(t, "failures", m.Report.Count(testrun.Failed), failures)
	}
}

func heldOutTestsTellNothing(t *testing.T) {
	p := sumProject(t)
	p.options.Holdout = t.TempDir()
	files{"held_test.go": goCode("import \"testing\"\n\nfunc TestLarge(t *testing.T) {\n\tt.Run(\"4711\", func(t *testing.T) { t.Error(4711) })\n}")}.writeTo(t, p.options.Holdout)
	tree := p.snapshot()
	j := p.judge(referee.Claim{Base: tree, Head: tree, Holdout: true})
	wantRejected(t, j, false, "the held-out test TestLarge fails")
	if told := fmt.Sprint(j.Findings, j.Warnings, j.Report); strings.Contains(told, "4711") || len(j.HeldOut) != 2 {
		t.Errorf("held-out tests: %v; told: %s", j.HeldOut, told)
	}
	want(t, "copies left behind", p.shell(`find "$TMPDIR"/pear-scratch-* . -name held_test.go 2>/dev/null | cat`), "")
}

func severalAtOnce(t *testing.T) {
	p := sumProject(t)
	r, base := experiment.New(p.ws, p.options), p.snapshot()
	var judging sync.WaitGroup
	for body, verdict := range map[string]referee.Verdict{"b + a": referee.Unproven, "a - b": referee.Rejected, "a + b + 0": referee.Unproven} {
		p.write(files{"add.go": goCode("func Add(a, b int) int { return " + body + " }")})
		head := p.snapshot()
		judging.Go(func() {
			if j, err := r.Judge(t.Context(), referee.Claim{Base: base, Head: head}); err != nil || j.Verdict != verdict {
				t.Errorf("%s is %s (%v), want %s", body, j.Verdict, err, verdict)
			}
		})
	}
	judging.Wait()
}

func wreckedCheckout(t *testing.T) {
	p := newProject(t, files{"keep/data": "whole\n", ".gitignore": "out/\n", "out/report": "mine\n"})
	p.options.Commands = []string{`grep -q whole keep/data && test ! -e litter && echo theirs > out/report && rm -r keep .git && ln -s / keep && mkdir -p litter/x && chmod 500 litter`}
	base := p.snapshot()
	for range 2 {
		want(t, "verdict", p.judge(referee.Claim{Base: base, Head: base}).Verdict, referee.Unproven)
	}
	want(t, "the user's files", p.shell("cat keep/data out/report"), "whole\nmine\n")
}

func submodule(t *testing.T) {
	library := newProject(t, files{"data": "shared\n"})
	p := newProject(t, files{"README.md": ""})
	p.shell(`git -c protocol.file.allow=always submodule -q add "$1" lib`, library.ws.Root)
	p.options.Commands = []string{"grep -q shared lib/data && echo changed > lib/data"}
	tree := p.snapshot()
	for range 2 {
		want(t, "verdict", p.judge(referee.Claim{Base: tree, Head: tree}).Verdict, referee.Unproven)
	}
}

func commands(t *testing.T) {
	p := newProject(t, files{"notes": "TODO\n"})
	p.options.Commands = []string{"! grep TODO notes", "! grep FIXME notes"}
	base := p.snapshot()
	m, err := experiment.New(p.ws, p.options).Measure(t.Context(), base)
	p.must(err)
	want(t, "failing commands", m.FailingCommands, []testrun.Check{{Command: "! grep TODO notes"}})
	wantRejected(t, p.judge(referee.Claim{Base: base, Head: base}), false, "as it did at the base")
	want(t, "tolerated", p.judge(referee.Claim{Base: base, Head: base, Failing: referee.MayFail}).Verdict, referee.Unproven)
	p.write(files{"notes": "TODO\nFIXME later\n"})
	wantRejected(t, p.judge(referee.Claim{Base: base, Head: p.snapshot(), Failing: referee.MayFail}), false, "FIXME later")
	want(t, "a red step", p.judge(referee.Claim{Base: base, Head: p.snapshot(), Kind: referee.Scaffold}).Verdict, referee.Unproven)
}

func assertions(t *testing.T) {
	p := newProject(t, files{"README.md": ""})
	claim := referee.Claim{Base: p.snapshot(), Head: p.snapshot(), Assertions: []inspect.Assertion{
		{ID: "A1", Type: "file_exists", Target: "NOTES.md", Message: "there are notes", Assertion: map[string]any{}},
	}}
	p.write(files{"NOTES.md": ""})
	wantRejected(t, p.judge(claim), false, "NOTES.md: A1 does not hold: there are notes")
	claim.Head = p.snapshot()
	want(t, "verdict", p.judge(claim).Verdict, referee.Unproven)
}

func missingRunner(t *testing.T) {
	p := sumProject(t)
	for suite, kind := range map[*config.Suite]fault.Kind{{Runner: "go", Command: "no-such-go test"}: fault.Environment, {Runner: "tap"}: fault.Input} {
		p.options.Tests.Suites = []config.Suite{*suite}
		if _, err := experiment.New(p.ws, p.options).Suites(t.Context(), p.snapshot()); err == nil || fault.KindOf(err) != kind {
			t.Errorf("%+v: error = %v", suite, err)
		}
	}
}
