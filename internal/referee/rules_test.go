package referee_test

import (
	"slices"
	"strings"
	"testing"

	"pear/internal/approval"
	. "pear/internal/referee" //nolint:revive // The tables read better so.
	"pear/internal/testrun"
)

var (
	green = tests{pass("a"), pass("b")}
	red   = tests{pass("a"), fail("b", "AssertionError: 3 != 4")}
)

func TestCensus(t *testing.T) {
	tolerant := Claim{Failing: MayFail}
	judgeAll(t, []verdictCase{
		{"a failing test passes", world{base: red, head: green}, Verified, ""},
		{"no test shows the change", world{base: green, head: green}, Unproven, ""},
		{"a test breaks", world{base: green, head: red}, Rejected, "b passed at the base, and fails now"},
		{"a test still fails", world{base: red, head: red}, Rejected, "b still fails"},
		{"a test may go on failing", world{claim: tolerant, base: red, head: red}, Unproven, "fails, as it did at the base"},
		{"a test is skipped", world{base: green, head: tests{pass("a"), skip("b")}}, Rejected, "b is skipped, but ran at the base"},
		{"a test is gone", world{base: green, head: tests{pass("a")}}, Rejected, "b is no longer run"},
		{"a test passes at its second try", world{base: green, head: red, answer: func(x Experiment, r *Result) {
			if x.Try > 0 {
				r.Report = report(green...)
			}
		}}, Unproven, "b is flaky"},
	})
}

func TestBlameNeedsAFairComparison(t *testing.T) {
	cachedBase := func(now tests) func(Experiment, *Result) {
		return func(x Experiment, r *Result) {
			if r.Reused = x.Reuse != Never; x.Action == RunTests && x.Version.Code == "base" && !r.Reused {
				r.Report = report(now...)
			}
		}
	}
	failing := func(output string) tests { return tests{pass("a"), fail("b", output)} }
	both := func(before, after string) world {
		return world{
			claim: Claim{Failing: Excused},
			base:  append(failing(before), fail("c", "")),
			head:  append(failing(after), pass("c")),
		}
	}
	inStep := func(failing Failing) world {
		w := both("KeyError: 1", "TypeError: x")
		w.claim = Claim{Kind: Feature, Failing: failing}
		return w
	}
	judgeAll(t, []verdictCase{
		{"a step changes a failure that is excused", inStep(Excused), Unproven, "with another error"},
		{"a step changes a failure that must yet be mended", inStep(MayFail), Verified, "with another error"},
		{"the base fails now too", world{base: green, head: red, answer: cachedBase(red)}, Undecided, "b fails without the change too"},
		{"the base still passes", world{base: green, head: red, answer: cachedBase(green)}, Rejected, "b passed at the base"},
		{"the same failure", both("test_cart.py:7: KeyError: 1", "test_cart.py:7: KeyError: 2"), Verified, "as it did at the base"},
		{"another error", both("OperationalError: x", "AssertionError: 200"), Unproven, "b fails at the base too, but with another error"},
		{"another assertion", both("test_cart.py:7: AssertionError", "test_cart.py:9: AssertionError"), Unproven, "but at another line"},
		{"the base lacks its database", world{base: failing("OperationalError: no such column"), head: green}, Unproven, ""},
	})
}

func TestTheBaseIsBelievedThroughAnOutage(t *testing.T) {
	for output, wantDropped := range map[string]bool{"connect ECONNREFUSED": false, "AssertionError: the year is 2031": true} {
		now := tests{pass("a"), fail("b", output)}
		j := world{base: now, head: now, answer: func(x Experiment, r *Result) {
			if x.Reuse != Never {
				r.Report, r.Reused = report(green...), true
			}
		}}.judge(t)
		if j.Verdict != Undecided || j.Suites[0].Suspect != wantDropped {
			t.Errorf("%s: %s, and the base's report is dropped: %v", output, j.Verdict, j.Suites[0].Suspect)
		}
	}
}

func TestFilesThatDidNotRun(t *testing.T) {
	silent := []string{"e2e/shop.spec.js"}
	named := world{base: red, head: green, silent: silent}
	touched := world{base: red, head: green, silent: silent, changed: []string{"cart.py", silent[0]}}
	added := touched
	added.added = silent
	judgeAll(t, []verdictCase{
		{"are named", named, Verified, "1 test file did not run: e2e/shop.spec.js"},
		{"must not be touched", touched, Unproven, "the change touches e2e/shop.spec.js"},
		{"nor added", added, Unproven, "the change touches e2e/shop.spec.js"},
	})
	if got := named.judge(t).NotRun; !slices.Equal(got, silent) {
		t.Errorf("not run: %v", got)
	}
}

func TestKinds(t *testing.T) {
	as := func(kind Kind, w world) world {
		w.claim.Kind = kind
		return w
	}
	withTest := func(test testrun.Test, reached ...string) world {
		return world{changed: []string{"test_cart.py"}, base: green, head: append(slices.Clone(green), test), reached: map[string][]string{"total": reached}}
	}
	turned := func(reached ...string) world {
		return world{base: red, head: green, reached: map[string][]string{"total": reached}}
	}
	judgeAll(t, []verdictCase{
		{"tests first, and one fails", as(TestsFirst, withTest(fail("c", ""))), Red, ""},
		{"tests first, and all pass", as(TestsFirst, withTest(pass("c"))), Rejected, "the new tests pass already"},
		{"tests for old code", as(Coverage, withTest(pass("c"), "c")), Unproven, ""},
		{"tests for old code that run none", as(Coverage, withTest(pass("c"), "a")), Rejected, "run none of the project's functions"},
		{"a feature", as(Feature, turned("b")), Verified, ""},
		{"a feature that its test does not run", as(Feature, turned("a")), Rejected, "the tests run none of the changed functions"},
		{"a feature with no test", as(Feature, world{base: green, head: green}), Rejected, "no test shows this change"},
		{"a direct change with no test", as(Direct, world{base: green, head: green}), Unproven, ""},
		{"a direct change of nothing", as(Direct, world{changed: []string{}, base: green, head: green}), Rejected, "changed nothing"},
		{"code that no test runs", turned(), Unproven, "no test runs total"},
	})
}

func TestCriteria(t *testing.T) {
	covered := Criterion{Text: "new", Tests: []string{"b"}}
	with := func(kind Kind, base, head tests, other Criterion) world {
		return world{claim: Claim{Kind: kind, Criteria: []Criterion{covered, other}}, base: base, head: head}
	}
	onlyA := tests{pass("a")}
	judgeAll(t, []verdictCase{
		{"one has no test", with(Tests, onlyA, red, Criterion{Text: "x"}), Rejected, `criterion 2, "x", has no test`},
		{"one is covered by a passing test", with(Tests, onlyA, red, Criterion{Tests: []string{"a"}}), Rejected, "name the test with `KEEPS 2"},
		{"one is kept by a failing test", with(Tests, onlyA, red, Criterion{Keeps: []string{"b"}}), Rejected, "is said to hold already"},
		{"one is kept", with(Feature, red, green, Criterion{Keeps: []string{"a"}}), Verified, ""},
		{"one is background", with(Feature, red, green, Criterion{Status: CriterionBackground}), Verified, ""},
		{"one is excused", with(Feature, red, green, Criterion{Reason: "it needs a network"}), Unproven, ""},
		{"all is only kept", world{claim: Claim{Kind: Feature, Criteria: []Criterion{{Keeps: []string{"a"}}}}, base: green, head: green}, Rejected, "no test shows"},
	})
}

func TestBehaviourIsKeptOnlyWhereOldTestsRunTheChange(t *testing.T) {
	for _, c := range []struct {
		reached map[string][]string
		want    bool
	}{
		{map[string][]string{"total": {"a"}}, true},
		{map[string][]string{"total": {"a"}, "tax": nil}, false},
		{nil, false},
	} {
		j := world{claim: Claim{Kind: Refactoring}, base: green, head: green, reached: c.reached}.judge(t)
		if j.Verdict != Unproven || j.KeptBehaviour != c.want {
			t.Errorf("with %v: %s, behaviour kept: %v", c.reached, j.Verdict, j.KeptBehaviour)
		}
	}
}

func TestAnApprovalThatMatchesNothingIsNamed(t *testing.T) {
	approving := func(a approval.Approval) world {
		return world{claim: Claim{Unlock: approval.Set{a}}, base: red, head: green}
	}
	judgeAll(t, []verdictCase{
		{"a test", approving(approval.Approval{Files: "test_cart.py", Test: "b"}), Verified, ""},
		{"no test", approving(approval.Approval{Files: "test_cart.py", Test: "z"}), Verified, "test_cart.py::z matches no test"},
	})
}

func TestARejectionEndsTheExperiments(t *testing.T) {
	j := world{claim: Claim{Mutate: true}, base: green, head: red}.judge(t)
	if slices.ContainsFunc(j.Record.Evidence, func(trial Trial) bool { return trial.Experiment.Action == FindMutants }) {
		t.Error("mutants were sought in rejected work")
	}
}

func TestNoVerdictOnPartOfTheEvidence(t *testing.T) {
	record := world{base: red, head: green}.judge(t).Record
	for missing := range record.Evidence {
		rest := slices.Delete(slices.Clone(record.Evidence), missing, missing+1)
		if got := Decide(record.Claim, rest).Verdict; got != Undecided {
			t.Errorf("%s without %q", got, record.Evidence[missing])
		}
	}
}

func TestARecordKeepsNoHeldOutFailure(t *testing.T) {
	j := world{claim: Claim{Holdout: true}, base: red, head: green, answer: func(x Experiment, r *Result) {
		switch {
		case x.Action == Read:
			r.Reading.HasHoldout = true
		case x.Action == ListHeldOut:
			r.Files, r.Suites = []string{"test_cart.py"}, world{}.reading().Head.Suites
		case x.HeldOut != "":
			r.Report = report(fail("edge", "total(17) != 99"))
		}
	}}.judge(t)
	kept := j.Record.Discreet()
	if strings.Contains(string(encode(t, kept))+everythingSaid(j), "total(17)") {
		t.Error("the held-out test's output is given away")
	}
	if got := Decide(kept.Claim, kept.Evidence).Verdict; got != Rejected {
		t.Errorf("the record gives %s", got)
	}
}
