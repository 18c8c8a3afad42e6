package referee

import (
	"context"
	"slices"

	"pear/internal/project"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workspace"
)

// idle reports whether the change is to nothing but Pear's documents.
func (e *evidence) idle() bool {
	return !slices.ContainsFunc(e.changes, func(c workspace.Change) bool { return !slices.Contains(e.Documents, c.Path) })
}

// turned lists the tests that pass now, and failed or did not exist without the work.
func (e *evidence) turned(j *Judgement) []testrun.Test {
	ids := map[string]bool{}
	for _, id := range e.SeenRed {
		ids[id] = true
	}
	if !e.idle() { // With no change, a test that is fixed shows only that the machine was mended.
		for _, id := range j.Fixed {
			ids[id] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(e.head.Tests), func(test testrun.Test) bool {
		return kinds[e.Kind].authors || test.Status != testrun.Passed || !ids[test.ID]
	})
}

// byChance reports whether a test was seen both to fail and to pass on the base's code.
func (e *evidence) byChance(test testrun.Test) bool {
	return e.RedOn == e.Base && e.idle() && slices.Contains(e.SeenRed, test.ID) || slices.Contains(e.passedAtBase, test.ID)
}

// proof lists the tests that turned green because of the work.
func (e *evidence) proof(j *Judgement) []testrun.Test {
	return slices.DeleteFunc(e.turned(j), e.byChance)
}

// proven reports whether a test shows the change.
func (e *evidence) proven(j *Judgement) bool {
	proof := e.proof(j)
	return len(proof) > 0 && !e.missed(proof)
}

// rerunOnBase runs the tests that turned green on the base once more, where no
// changed function can explain why they did. New settings may have brought
// packages, which the base would now have too.
func (t *trial) rerunOnBase(ctx context.Context) error {
	if !t.reach.whole() || len(t.reach.functions) > 0 || t.idle() || slices.ContainsFunc(workspace.Paths(t.changes), project.IsSetting) {
		return nil
	}
	before := t.base.ByID()
	for _, head := range t.headBySuite {
		job, turned := testrun.Job{Suite: head.suite}, map[string]bool{}
		for _, test := range head.Tests {
			turned[test.ID] = test.Status == testrun.Passed && (before[test.ID].Status == testrun.Failed || t.RedOn == t.Base && slices.Contains(t.SeenRed, test.ID))
			if turned[test.ID] && !slices.Contains(job.Files, test.File) {
				job.Files = append(job.Files, test.File)
			}
		}
		if len(job.Files) == 0 {
			continue
		}
		t.progress("Running the tests that turned green without the change, to rule out chance")
		again, err := t.run(ctx, t.Base, nil, job)
		if err != nil {
			return err
		}
		for _, test := range again.Tests {
			if test.Status == testrun.Passed && turned[test.ID] {
				t.passedAtBase = append(t.passedAtBase, test.ID)
			}
		}
	}
	return nil
}

// checkStep comes last: it adds the step's own faults, and demands that work which breaks nothing also did something.
func checkStep(e *evidence, j *Judgement) {
	if j.Findings = slices.Concat(e.Faults, j.Findings); len(j.Findings) > 0 {
		return
	}
	turned, proof := e.turned(j), e.proof(j)
	for _, test := range slices.DeleteFunc(slices.Clone(turned), func(test testrun.Test) bool { return !e.byChance(test) || len(proof) == 0 }) {
		j.warn(about(test, "is flaky: it passes without the change too, so it proves nothing", ""))
	}
	switch {
	case e.proven(j), e.idle() && e.shownAlready(j):
	case len(proof) > 0 && kinds[e.Kind].reach:
		j.unshown(Finding{
			Check: "reach", Message: "the tests run none of the changed functions, so they prove nothing: " + e.reach.describeChanged(),
			Fix: "Write tests that call the code and check its results. If no test can run it, say so with UNTESTABLE.",
		})
	case len(proof) == 0 && len(turned) > 0 && kinds[e.Kind].proof:
		j.unshown(Fault("these tests failed and then passed on the same code, so they are flaky and prove nothing: "+text.Some(names(turned)), "Make their results depend on the code alone."))
	case kinds[e.Kind].change && !e.MadeAlready && e.idle():
		j.Unchanged = true
		j.reject(Fault("the step changed nothing that counts", "Do the task in the project's files. Words and ticked boxes finish nothing."))
	case kinds[e.Kind].proof:
		j.unshown(Fault("no test shows this change: none that failed before passes now", "Write a test that fails without it. If none can, the test author must say so with UNTESTABLE."))
	}
}

// shownAlready reports whether there is evidence that the task needs no change:
// the run of the tests for a checkpoint, and otherwise a named test for each criterion.
func (e *evidence) shownAlready(j *Judgement) bool {
	if e.Kind == Checkpoint {
		return j.Report.Count(testrun.Passed) > 0
	}
	untested := func(c Criterion) bool { return len(c.Tests) == 0 && !c.Optional }
	return len(e.SeenRed) == 0 && len(j.Criteria) > 0 && !slices.ContainsFunc(j.Criteria, untested)
}

// checkRemaining demands that work which makes one of the user's failing tests pass finishes the rest.
func checkRemaining(e *evidence, j *Judgement) {
	before := e.base.ByID()
	j.Mended = slices.ContainsFunc(e.head.Tests, func(test testrun.Test) bool {
		return test.Status == testrun.Passed && before[test.ID].Status == testrun.Failed
	})
	if e.Failing == AllOrNone && j.Mended && len(j.Findings) == 0 {
		for _, test := range e.head.Failing() {
			j.reject(about(test, "still fails", "Change the code, not the test, until it passes."))
		}
	}
}

func names(tests []testrun.Test) (names []string) {
	for _, test := range tests {
		if !slices.Contains(names, test.Name) {
			names = append(names, test.Name)
		}
	}
	return names
}
