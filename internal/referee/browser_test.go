package referee_test

import (
	"slices"
	"testing"

	"pear/internal/config"
	. "pear/internal/referee" //nolint:revive // The tables read better so.
	"pear/internal/testrun"
)

const spec = "e2e/cart.spec.js"

func inBrowser(status testrun.Status, refused string) testrun.Report {
	test := testrun.Test{ID: spec + "::pays", Name: "pays", File: spec, Status: status, Browser: true, Refused: refused}
	return testrun.Report{Tests: tests{test}, Runs: []testrun.Run{{Runner: "playwright"}}}
}

func omitted(machine bool) testrun.Report {
	return testrun.Report{Runs: []testrun.Run{{Runner: "playwright", Omitted: []testrun.Omission{{Reason: "it is so", Machine: machine}}}}}
}

// withBrowser gives a world a second suite, whose spec the change touches only if the claim is about it.
func withBrowser(w world, base, head testrun.Report) world {
	w.answer = func(x Experiment, r *Result) {
		switch {
		case x.Action == Read:
			r.Reading.Base.Suites = append(r.Reading.Base.Suites, config.Suite{Runner: "playwright"})
			r.Reading.Head.Suites = r.Reading.Base.Suites
		case x.Action == FindSpecs:
			r.Specs = []string{spec}
			if slices.Contains(x.Files, spec) || x.AndFailing && !base.Green() {
				r.Files = r.Specs
			}
		case x.Suite.Runner == "playwright" && x.Version.Code == "base":
			*r = Result{Report: base}
		case x.Suite.Runner == "playwright":
			*r = Result{Report: head}
		}
	}
	return w
}

func TestBrowserTests(t *testing.T) {
	passes, fails := inBrowser(testrun.Passed, ""), inBrowser(testrun.Failed, "")
	cutOff := inBrowser(testrun.Failed, "https://api.invalid")
	down := testrun.Report{Runs: []testrun.Run{{Runner: "playwright", Breaks: []testrun.Break{{Path: "e2e", Problem: "failed", Output: "no docker"}}}}}
	proved, unshown := world{base: red, head: green}, world{base: green, head: green}
	step, turn, mending, awaiting := proved, proved, unshown, unshown
	step.claim, turn.claim, mending.claim = Claim{Kind: Feature}, Claim{Interim: true}, Claim{Kind: Feature}
	awaiting.claim = Claim{Kind: Feature, MustPass: []string{spec + "::pays"}, SeenRed: []string{spec + "::pays"}}
	awaiting.reached = map[string][]string{"total": nil}
	judgeAll(t, []verdictCase{
		{"reject at the end", withBrowser(proved, passes, fails), Rejected, "pays passed at the base"},
		{"wait in a step that does not touch them", withBrowser(step, passes, fails), Verified, ""},
		{"and in the hook", withBrowser(turn, passes, fails), Verified, ""},
		{"run for a task that may mend them", withBrowser(mending, fails, passes), Verified, ""},
		{"prove code that no probe sees", withBrowser(awaiting, fails, passes), Verified, "unless a browser test does"},
		{"leave the rest to be judged", withBrowser(proved, omitted(false), omitted(false)), Verified, "did not run, as it is so"},
		{"prove nothing by running at last", withBrowser(unshown, omitted(true), passes), Unproven, ""},
		{"may not be sent elsewhere", withBrowser(proved, passes, omitted(false)), Rejected, "is no longer run"},
		{"blame no change for the machine", withBrowser(proved, passes, omitted(true)), Unproven, "cannot run now"},
		{"nor an implementer", withBrowser(awaiting, fails, omitted(true)), Undecided, "cannot run now"},
		{"hold nothing back if their server never starts", withBrowser(proved, down, down), Verified, "no docker"},
		{"unless it did before", withBrowser(proved, passes, down), Rejected, "no docker"},
		{"are left out if they need another server", withBrowser(proved, cutOff, cutOff), Verified, "their page calls"},
		{"but not if they passed without it", withBrowser(proved, passes, cutOff), Rejected, "pays passed at the base"},
	})
}
