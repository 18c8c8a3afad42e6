package referee

import (
	"cmp"
	"fmt"
	"slices"

	"pear/internal/testrun"
	"pear/internal/text"
)

// Criterion is one thing that a task must achieve. In a claim it holds what the
// test author said of it, and in a judgement what Pear found.
type Criterion struct {
	Text   string          `json:"text"`
	Status CriterionStatus `json:"status"`
	Tests  []string        `json:"tests"`            // by name
	Reason string          `json:"reason,omitempty"` // why no test proves it
	// Optional marks one that the plan does not demand, or had ticked already.
	Optional bool `json:"optional,omitempty"`
	// Namesakes, in a claim, are the IDs of older tests that have one of the names, and do not count.
	Namesakes []string `json:"namesakes,omitempty"`
}

// CriterionStatus says how far a criterion has been shown to hold.
type CriterionStatus string

// The statuses.
const (
	CriterionProven   CriterionStatus = "proven"   // its tests failed before, pass now, and run the changed code
	CriterionUnproven CriterionStatus = "unproven" // for a stated reason
	CriterionOpen     CriterionStatus = "open"
)

// criteriaCheck names the findings about which tests show which criterion.
const criteriaCheck = "criteria"

// checkCriteria holds the author's word on each criterion against the report.
func checkCriteria(e *evidence, j *Judgement) {
	if len(e.Criteria) == 0 || len(j.Findings) > 0 {
		return
	}
	// Tests that pass already will do only for a task that is done already.
	doneAlready := kinds[e.Kind].authors && e.idle() && !slices.ContainsFunc(e.Criteria, func(c Criterion) bool {
		tests, _ := e.named(c)
		return slices.ContainsFunc(tests, failed)
	})
	proof := e.proof(j)
	for i, claimed := range e.Criteria {
		tests, unknown := e.named(claimed)
		c := Criterion{Text: claimed.Text, Status: CriterionOpen, Tests: append([]string{}, names(tests)...), Optional: claimed.Optional}
		var problem, fix string
		switch excused := claimed.Reason != "" || claimed.Optional; {
		case len(unknown) > 0:
			problem, fix = "names a test that did not run: "+text.Some(unknown), "Write that test, or name it as the runner reports it, one to a line."
		case len(tests) == 0 && !excused:
			problem, fix = "has no test", fmt.Sprintf("Write one, and name it with `COVERS %d: test name`. If no test can show it, say `UNTESTABLE %[1]d: the reason`.", i+1)
		case !kinds[e.Kind].authors:
			c.Status, c.Reason = e.grade(tests, proof, claimed)
		case !slices.ContainsFunc(tests, failed) && !excused && !doneAlready && kinds[e.Kind].needs != newTest:
			problem = "has only tests that pass already: " + text.Some(c.Tests)
			fix = fmt.Sprintf("Name a test that fails until it holds. If it holds already, say `UNTESTABLE %d: it holds already`.", i+1)
		}
		j.Criteria = append(j.Criteria, c)
		if problem != "" {
			j.Unshown = !kinds[e.Kind].authors
			j.reject(Finding{Check: criteriaCheck, Message: fmt.Sprintf("criterion %d, %q, %s", i+1, text.Line(c.Text, 200), problem), Fix: fix})
		}
		for _, test := range tests {
			if failed(test) && kinds[e.Kind].authors && !slices.Contains(j.Red, test.ID) {
				j.Red = append(j.Red, test.ID) // It may be one of the user's own.
			} else if failed(test) && !kinds[e.Kind].authors {
				j.reject(about(test, "still fails", "Change the code, not the test, until it passes."))
			}
		}
	}
}

// named returns the tests that ran under a criterion's names, and the names under which none did.
func (e *evidence) named(c Criterion) (tests []testrun.Test, unknown []string) {
	for _, name := range c.Tests {
		found := slices.DeleteFunc(e.head.Named(name), func(test testrun.Test) bool {
			return test.Status == testrun.Skipped || slices.Contains(c.Namesakes, test.ID)
		})
		if tests = append(tests, found...); len(found) == 0 {
			unknown = append(unknown, name)
		}
	}
	return tests, unknown
}

// grade says whether a criterion's passing tests prove it, and if not, why.
func (e *evidence) grade(tests, proof []testrun.Test, claimed Criterion) (CriterionStatus, string) {
	proving := slices.DeleteFunc(slices.Clone(tests), func(test testrun.Test) bool { return !slices.Contains(proof, test) })
	switch {
	case len(tests) == 0:
		return CriterionUnproven, cmp.Or(claimed.Reason, "the plan does not demand it")
	case len(proving) == 0 && slices.ContainsFunc(tests, e.byChance):
		return CriterionUnproven, "its tests are flaky"
	case len(proving) == 0:
		return CriterionUnproven, cmp.Or(claimed.Reason, "its tests passed before the task")
	case e.missed(proving):
		return CriterionUnproven, "its tests run none of the changed functions"
	}
	return CriterionProven, ""
}

func failed(test testrun.Test) bool { return test.Status == testrun.Failed }

// Admission is the fault of a step whose agent says that part of the task is missing.
func Admission(missing string) Finding {
	return Finding{Check: criteriaCheck, Message: "the agent says that it is not done: " + missing, Fix: "Do what is missing."}
}

// Incomplete reports whether all that is wrong is that something is still to be added.
func (j Judgement) Incomplete() bool {
	return len(j.Findings) > 0 && !slices.ContainsFunc(j.Findings, func(f Finding) bool { return f.Check != criteriaCheck })
}
