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
	// Keeps names tests that pass before the change and after it. They show a criterion about what must stay as it is.
	Keeps []string `json:"keeps,omitempty"`
	// Namesakes, in a claim, are the IDs of older tests that have one of the names, and do not count.
	Namesakes []string `json:"namesakes,omitempty"`
}

// CriterionStatus says how far a criterion has been shown to hold.
type CriterionStatus string

// The statuses.
const (
	CriterionProven   CriterionStatus = "proven"   // its tests failed before, pass now, and run the changed code; or those that keep it pass
	CriterionUnproven CriterionStatus = "unproven" // for a stated reason
	CriterionOpen     CriterionStatus = "open"
	// CriterionBackground asks for nothing, by the test author's word. It is the one status that a claim may give.
	CriterionBackground CriterionStatus = "background"
)

// demanded reports whether a criterion has to be shown.
func (c Criterion) demanded() bool { return !c.Optional && c.Status != CriterionBackground }

func (c Criterion) onlyKept() bool { return len(c.Keeps) > 0 && len(c.Tests) == 0 }

// criteriaCheck names the findings about which tests show which criterion.
const criteriaCheck = "criteria"

// Admission is the fault of a step whose agent says that part of the task is missing.
func Admission(missing string) Finding {
	return Finding{Check: criteriaCheck, Message: "the agent says that it is not done: " + missing, Fix: "Do what is missing."}
}

// checkCriteria holds the author's word on each criterion against the report.
func checkCriteria(q *inquiry) (findings []Finding) {
	if q.waived() {
		return nil
	}
	for i, c := range q.Criteria {
		if problem, fix := q.criterionProblem(i+1, c); problem != "" {
			f := Finding{Check: criteriaCheck, Message: fmt.Sprintf("criterion %d, %q, %s", i+1, text.Line(c.Text, 200), problem), Fix: fix}
			if !q.demands.authors {
				f.cause = theTests
			}
			findings = append(findings, f)
		}
		if tests, _ := q.named(c); !q.demands.authors {
			for _, test := range filter(tests, failed) {
				findings = append(findings, about(test, "still fails", changeTheCode))
			}
		}
	}
	return findings
}

// criterionProblem says what is wrong with the tests that a criterion names, if anything.
func (q *inquiry) criterionProblem(number int, c Criterion) (problem, fix string) {
	tests, unknown := q.named(c)
	switch {
	case len(unknown) > 0 && every(unknown, q.namesUnrunSpec):
		return "", ""
	case len(unknown) > 0:
		return "names a test that did not run: " + text.Some(unknown), "Write that test, or name it as the runner reports it, one to a line."
	case c.Reason != "", !c.demanded():
		return "", ""
	case c.onlyKept() && q.demands.authors && slices.ContainsFunc(tests, failed):
		return "is said to hold already, but its test fails: " + text.Some(namesOf(filter(tests, failed))),
			fmt.Sprintf("Mend the test. If it is meant to fail until the task is done, name it with `COVERS %d: test name`.", number)
	case c.onlyKept():
		return "", ""
	case len(tests) == 0:
		return "has no test", fmt.Sprintf("Write one, and name it with `COVERS %d: test name`. If no test can show it, say `UNTESTABLE %[1]d: the reason`.", number)
	case q.wantsFailures() && !slices.ContainsFunc(tests, failed):
		return "has only tests that pass already: " + text.Some(namesOf(tests)),
			fmt.Sprintf("Name a test that fails until it holds. If it holds already and must go on holding, name the test with `KEEPS %d: test name`.", number)
	}
	return "", ""
}

// wantsFailures reports whether each criterion needs a test that fails.
// Tests that pass will do only for code that works already.
func (q *inquiry) wantsFailures() bool {
	if !q.demands.authors || q.demands.needs == newTest {
		return false
	}
	return !q.idle() || slices.ContainsFunc(q.Criteria, func(c Criterion) bool {
		tests, _ := q.named(c)
		return slices.ContainsFunc(tests, failed)
	})
}

// names finds the head's tests by name.
func (q *inquiry) names() *testrun.Names {
	if q.known.names == nil {
		q.known.names = q.runs().head.Names()
	}
	return q.known.names
}

// named returns the tests that ran under a criterion's names, and the names under which none did.
func (q *inquiry) named(c Criterion) (tests []testrun.Test, unknown []string) {
	for _, name := range slices.Concat(c.Tests, c.Keeps) {
		found := filter(q.names().Named(name), func(test testrun.Test) bool { return !skipped(test) && !slices.Contains(c.Namesakes, test.ID) })
		if len(found) == 0 {
			unknown = append(unknown, name)
		}
		tests = append(tests, found...)
	}
	return tests, unknown
}

// gradedCriteria says where each of the claim's criteria stands.
func (q *inquiry) gradedCriteria() (criteria []Criterion) {
	for i, claimed := range q.Criteria {
		tests, unknown := q.named(claimed)
		c := Criterion{Text: claimed.Text, Status: CriterionOpen, Tests: append([]string{}, namesOf(tests)...), Optional: claimed.Optional}
		problem, _ := q.criterionProblem(i+1, claimed)
		if claimed.Status == CriterionBackground {
			c.Status = CriterionBackground
		} else if !q.demands.authors && problem == "" && !slices.ContainsFunc(tests, failed) {
			c.Status, c.Reason = q.grade(tests, claimed)
			if len(unknown) > 0 {
				c.Status, c.Reason = CriterionUnproven, "its browser tests could not run here"
			}
		}
		criteria = append(criteria, c)
	}
	return criteria
}

// grade says whether a criterion's passing tests prove it, and if not, why.
func (q *inquiry) grade(tests []testrun.Test, claimed Criterion) (CriterionStatus, string) {
	p := q.proofSoFar()
	proving := filter(tests, func(test testrun.Test) bool { return slices.Contains(p.tests, test) })
	switch {
	case len(tests) == 0:
		return CriterionUnproven, cmp.Or(claimed.Reason, "the plan does not demand it")
	case claimed.onlyKept() && claimed.Reason == "":
		return CriterionProven, ""
	case len(proving) == 0 && slices.ContainsFunc(tests, func(test testrun.Test) bool { return slices.Contains(p.byChance, test) }):
		return CriterionUnproven, "its tests are flaky"
	case len(proving) == 0:
		return CriterionUnproven, cmp.Or(claimed.Reason, "its tests passed before the task")
	case q.missed(proving):
		return CriterionUnproven, "its tests run none of the changed functions"
	}
	return CriterionProven, ""
}
