package referee

import (
	"slices"

	"pear/internal/project"
	"pear/internal/referee/locked"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workspace"
)

// proof is the tests that show a change.
type proof struct {
	fixed    []string       // see Judgement.Fixed
	tests    []testrun.Test // turned green because of the work
	byChance []testrun.Test // turned green, but were also seen to pass without it
	missed   bool           // tests were seen to run none of the changed functions
}

func (p *proof) holds() bool { return len(p.tests) > 0 && !p.missed }

// proof runs what is needed to tell which tests show the change.
func (q *inquiry) proof() *proof {
	if q.known.proof == nil {
		q.known.proof = q.proofFrom(q.runOnOldCode(), q.passingAtBaseNow())
	}
	return q.known.proof
}

// proofSoFar is proof if that is known, and otherwise goes by the base's report alone.
func (q *inquiry) proofSoFar() *proof {
	if q.known.proof != nil {
		return q.known.proof
	}
	return q.proofFrom(nil, nil)
}

// proofFrom takes a run of the new tests on the old code, if there was one, and the tests that passed there at a second try.
func (q *inquiry) proofFrom(old *tests, passesAtBase map[string]bool) *proof {
	all := q.runs().head.Tests
	p := &proof{fixed: idsOf(filter(all, func(test testrun.Test) bool { return passed(test) && q.needsTheChange(test, old) }))}
	if len(p.fixed) == 0 {
		p.fixed = idsOf(filter(all, func(test testrun.Test) bool { return passed(test) && q.loadsOnlyWithTheChange(test, old) }))
	}
	if q.demands.authors {
		return p
	}
	seenRed, fixed, idle := setOf(q.SeenRed), setOf(p.fixed), q.idle()
	for _, test := range all {
		switch {
		case !passed(test):
		case !seenRed[test.ID] && (idle || !fixed[test.ID]): // With no change, a test that is fixed shows only that the machine was mended.
		case passesAtBase[test.ID], idle && seenRed[test.ID] && q.RedOn == q.Base:
			p.byChance = append(p.byChance, test)
		default:
			p.tests = append(p.tests, test)
		}
	}
	p.missed = q.missed(p.tests)
	return p
}

// needsTheChange reports whether a test that passes now does not pass without the change.
func (q *inquiry) needsTheChange(test testrun.Test, old *tests) bool {
	was, edit := q.census().before.get(test.ID), q.edits().of(test)
	if edit != nil && edit.Reading == locked.Same && passed(was) {
		return false // If it fails on the old code, that is for a name alone.
	}
	if old != nil {
		if result, ran := old.find(test.ID); ran && !result.Unreached {
			return failed(result) && !q.baseCouldNotRun(test, result)
		}
		if edit != nil && broken(old.Report, test.File) {
			return true
		}
	}
	return (q.census().isNew(test) || failed(was)) && !q.baseCouldNotRun(test, was)
}

// loadsOnlyWithTheChange reports a test of a changed file that does not even load with the old code. It serves for want of a better witness.
func (q *inquiry) loadsOnlyWithTheChange(test testrun.Test, old *tests) bool {
	if old == nil || len(q.edits().list) > 0 {
		return false
	}
	return q.changed(test.File) && broken(old.Report, test.File) && !broken(q.runs().head.Report, test.File)
}

// passingAtBaseNow runs the tests that turned green on the base once more, where no changed function can
// explain why they did. New settings may have brought packages, which the base would now have too.
func (q *inquiry) passingAtBaseNow() map[string]bool {
	r := q.runs()
	if !q.demands.proof || len(q.Doubts) > 0 || !r.reach.whole() || len(r.reach.functions) > 0 {
		return nil
	}
	if q.idle() || slices.ContainsFunc(workspace.Paths(q.change().Files), project.IsSetting) {
		return nil
	}
	passing := map[string]bool{}
	for _, s := range r.suites {
		turned := filter(s.Report.Tests, func(test testrun.Test) bool {
			seenRedThere := q.RedOn == q.Base && slices.Contains(q.SeenRed, test.ID)
			return passed(test) && (seenRedThere || r.base.status(test.ID) == testrun.Failed)
		})
		if len(turned) == 0 {
			continue
		}
		again := index(q.run(Experiment{
			Action: RunTests, Why: "Running the tests that turned green without the change, to rule out chance",
			Version: Version{Code: q.Base}, Suite: s.Suite, Files: filesOf(turned),
		}).Report)
		for _, test := range turned {
			passing[test.ID] = again.status(test.ID) == testrun.Passed
		}
	}
	return passing
}

// checkProof demands that work which breaks nothing also did something.
func checkProof(q *inquiry) (findings []Finding) {
	if q.demands.authors || len(q.Faults) > 0 {
		return nil
	}
	p := &proof{}
	if !q.waived() {
		p = q.proof()
	}
	if len(p.tests) > 0 {
		for _, test := range p.byChance {
			findings = append(findings, about(test, "is flaky: it passes without the change too, so it proves nothing", "").as(warning))
		}
	}
	var f Finding
	switch {
	case p.holds(), q.idle() && q.shownAlready():
		return findings
	case len(p.tests) > 0 && q.demands.reach:
		f = Finding{
			Check: "reach", Message: "the tests run none of the changed functions, so they prove nothing: " + q.runs().reach.describe(),
			Fix: "Write tests that call the code and check its results. If no test can run it, say so with UNTESTABLE.",
		}.by(theTests)
	case len(p.tests) == 0 && len(p.byChance) > 0 && q.demands.proof:
		message := "these tests failed and then passed on the same code, so they are flaky and prove nothing: " + text.Some(namesOf(p.byChance))
		f = Fault(message, "Make their results depend on the code alone, not on time, order or random values.").by(theTests)
	case q.demands.change && !q.MadeAlready && q.idle():
		f = Fault("the step changed nothing that counts", "Do the task in the project's files. An answer or a ticked box alone does not finish a task.").by(nothingDone)
	case q.demands.proof:
		f = Fault("no test shows this change: none that failed before passes now", "Write a test that fails without it. If none can, the test author must say so with UNTESTABLE.").by(theTests)
	default:
		return findings
	}
	return append(findings, f)
}

// shownAlready reports whether there is evidence that the task needs no change:
// the run of the tests for a checkpoint, and otherwise a named test for each criterion.
func (q *inquiry) shownAlready() bool {
	if q.Kind == Checkpoint {
		return slices.ContainsFunc(q.runs().head.Tests, passed)
	}
	tested := func(c Criterion) bool { return len(c.Tests)+len(c.Keeps) > 0 || !c.demanded() }
	return len(q.SeenRed) == 0 && len(q.Criteria) > 0 && every(q.Criteria, tested)
}

// keepsBehaviour reports whether the old tests, unchanged, run all the changed code and pass as before.
// With no changed function, they must have run with new settings, as in an upgrade.
func (q *inquiry) keepsBehaviour() bool {
	if q.known.proof == nil {
		return false
	}
	r := q.runs()
	kept := func(e *edit) bool { return e.Reading == locked.Same }
	if !r.reach.whole() || !every(q.edits().list, kept) || !slices.ContainsFunc(r.head.Tests, passed) || len(q.newPassing()) > 0 {
		return false
	}
	if len(r.reach.functions) == 0 {
		return slices.ContainsFunc(q.sources(), func(path string) bool { return project.IsSetting(path) || project.RoleOf(path) == project.Generated })
	}
	return every(r.reach.functions, func(f watchedFunction) bool { return len(f.places) > 0 })
}
