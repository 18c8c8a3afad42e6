package referee

import (
	"slices"

	"pear/internal/project"
	"pear/internal/testrun"
	"pear/internal/text"
)

// This file is about the browser tests that cannot run here: their browser is missing, or their server is not the checkout's.

// omitCutOff takes out of both reports the old tests that fail on both sides, with their page kept from a server.
// Where such a test passes at the base, it does not need that server, and its failure counts.
func (q *inquiry) omitCutOff(s *suiteRun) {
	base := index(s.base)
	cutOff := filter(s.Report.Tests, func(test testrun.Test) bool {
		awaited := slices.Contains(q.MustPass, test.ID) || slices.Contains(q.SeenRed, test.ID)
		return test.Refused != "" && base.get(test.ID).Refused != "" && !awaited && !q.changed(test.File)
	})
	if len(cutOff) == 0 {
		return
	}
	ids := setOf(idsOf(cutOff))
	stays := func(test testrun.Test) bool { return !ids[test.ID] }
	s.base.Tests, s.Report.Tests = filter(s.base.Tests, stays), filter(s.Report.Tests, stays)
	s.Report.Runs = slices.Clone(s.Report.Runs)
	run := &s.Report.Runs[0]
	for _, test := range cutOff {
		run.Omitted = append(slices.Clip(run.Omitted), testrun.Omission{
			File: test.File, Test: test.ID,
			Reason: "their page calls " + test.Refused + ", which Pear did not start from the checkout",
			Fix:    "Have webServer start that server too, or mock it with page.route.",
		})
	}
}

const mendTheSuite = "Make the suite's command start the tests and finish within tests.timeout."

// omitIfNeverStarts leaves out a browser suite that reports no test on either side, as when its server needs what
// this machine lacks. Such a suite holds no change back. A spec that does not load still does.
func (s *suiteRun) omitIfNeverStarts() {
	breaks := s.Report.Breaks()
	inSpec := func(b testrun.Break) bool { return b.Problem == testrun.DidNotLoad }
	if len(breaks) == 0 || len(s.Report.Tests)+len(s.base.Tests) > 0 || slices.ContainsFunc(breaks, inSpec) {
		return
	}
	leftOutBefore := slices.ContainsFunc(s.base.Omissions(), func(o testrun.Omission) bool { return o.Fix == mendTheSuite })
	if len(s.base.Breaks()) == 0 && !leftOutBefore {
		return
	}
	reason := "they " + breaks[0].Problem + ", with the change and without: " + text.Line(breaks[0].Output, 200)
	run := s.Report.Runs[0]
	run.Breaks, run.Problem, run.Output, run.Unreadable, run.Hung = nil, "", "", false, false
	run.Omitted = []testrun.Omission{{Reason: reason, Fix: mendTheSuite, Machine: true}}
	s.Report.Runs = []testrun.Run{run}
	s.base.Runs = s.Report.Runs
}

// omittedAtBase reports a test that the base may well have, and could not run.
func (q *inquiry) omittedAtBase(test testrun.Test) bool {
	covers := func(o testrun.Omission) bool { return o.Covers(test.ID) }
	return slices.ContainsFunc(q.runs().suites, func(s *suiteRun) bool {
		return slices.Contains(s.Report.Tests, test) && test.Browser && slices.ContainsFunc(s.base.Omissions(), covers)
	})
}

// unrunnable picks the specs of which no test could run.
func (q *inquiry) unrunnable(specs []string) []string {
	head := q.runs().head
	heard := setOf(filesOf(head.Tests))
	return filter(specs, func(file string) bool {
		covers := func(o testrun.Omission) bool { return o.File == file || o.File == "" && o.Project == "" }
		return !heard[file] && slices.ContainsFunc(head.Omissions(), covers)
	})
}

// unrunSpecs lists the specs that the task has written or changed, and of which no test could run.
func (q *inquiry) unrunSpecs() []string {
	if len(q.runs().head.Omissions()) == 0 {
		return nil
	}
	specs := q.touchedSpecs().Specs
	return q.unrunnable(filter(q.change().SinceStart, func(file string) bool { return slices.Contains(specs, file) }))
}

// namesUnrunSpec reports whether a name, under which no test ran, is that of a browser test which could not.
func (q *inquiry) namesUnrunSpec(name string) bool {
	if len(q.runs().head.Omissions()) == 0 {
		return false
	}
	return len(q.unrunnable(q.run(specsOf(nil, []string{name})).Files)) > 0
}

// checkOmitted says which browser tests did not run, and why. The rest of the change is judged without them.
func checkOmitted(q *inquiry) (findings []Finding) {
	for _, s := range q.runs().suites {
		var reasons []testrun.Omission
		who := map[testrun.Omission][]string{}
		for _, o := range s.Report.Omissions() {
			reason := testrun.Omission{Reason: o.Reason, Fix: o.Fix}
			if _, known := who[reason]; !known {
				reasons = append(reasons, reason)
			}
			who[reason] = append(who[reason], subjectOf(o)...)
		}
		for _, o := range reasons {
			which := Describe(s.Suite)
			if some := slices.Compact(who[o]); len(some) > 0 {
				which = "some of " + which + " (" + text.Some(some) + ")"
			}
			findings = append(findings, Finding{Check: NotRunCheck, Message: which + " did not run, as " + o.Reason, Fix: o.Fix}.as(warning))
		}
		if ran := filter(s.heldBack, passed); len(ran) > 0 {
			message := "these browser tests passed at the base, and cannot run now: " + text.Some(namesOf(ran))
			findings = append(findings, Finding{Check: NotRunCheck, Message: message}.as(doubting))
		}
	}
	for _, file := range q.unrunSpecs() {
		if !q.changed(file) || !project.HoldsTests(file) { // Otherwise checkNotRun says so.
			findings = append(findings, Finding{Check: NotRunCheck, Path: file, Message: "the browser tests in " + file + " could not run here"}.as(doubting))
		}
	}
	return findings
}

func subjectOf(o testrun.Omission) []string {
	switch {
	case o.File != "":
		return []string{o.File}
	case o.Project != "":
		return []string{"project " + o.Project}
	}
	return nil
}

// checkAwaitedCanRun gives no verdict if the machine now keeps a browser test from running that the step was to turn green.
func checkAwaitedCanRun(q *inquiry) []Finding {
	head := q.runs().head
	for _, o := range filter(head.Omissions(), func(o testrun.Omission) bool { return o.Machine }) {
		for _, id := range q.MustPass {
			isSpec := func(file string) bool { return testrun.InFile(id, file) }
			if !head.has(id) && o.Covers(id) && slices.ContainsFunc(q.touchedSpecs().Specs, isSpec) {
				return []Finding{Finding{Check: "machine", Message: "the task's browser tests cannot run now, as " + o.Reason, Fix: o.Fix}.as(undeciding)}
			}
		}
	}
	return nil
}
